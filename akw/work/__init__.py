"""Work that outlives a session: plans, their tasks and ledgers, and the handoff."""
