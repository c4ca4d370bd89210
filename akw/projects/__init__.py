"""Projects: the registry, and the pages by which other machines know them."""
