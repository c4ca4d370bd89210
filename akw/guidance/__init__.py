"""A project's guidance: the curated pages that a briefing gives and an export writes."""
