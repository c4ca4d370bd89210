"""Markdown as Obsidian reads it: pages, properties, links and escapes. It knows nothing of the vault."""
