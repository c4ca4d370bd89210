"""Review: agents propose claims, and the curator decides on them in one inbox."""
