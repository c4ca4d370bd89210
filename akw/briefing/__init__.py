"""The briefing: what a session is told when it starts."""
