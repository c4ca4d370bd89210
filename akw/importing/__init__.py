"""Bringing past history in."""
