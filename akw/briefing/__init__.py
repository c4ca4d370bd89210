"""The briefing: what a session is told when it starts, and the pages that a prompt recalls."""
