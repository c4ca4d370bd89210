"""Bringing past history in, and taking what is unwanted out for good."""
