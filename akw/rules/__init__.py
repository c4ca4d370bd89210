"""Rules: curated pages that act when an agent calls a tool."""
