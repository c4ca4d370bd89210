"""Obsidian's Markdown as HTML. Nothing in it becomes script, a link that runs code, or a remote fetch."""
