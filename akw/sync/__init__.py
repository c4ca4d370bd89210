"""Sharing the vault between machines through git."""
