"""Setting akw up, connecting it to hosts, and checking that it works."""
