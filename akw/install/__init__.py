"""Setting akw up, and connecting it to hosts."""
