"""The vault: markdown pages that open in Obsidian, and the one path by which akw changes them."""
