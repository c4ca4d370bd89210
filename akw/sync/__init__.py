"""Keeping the data in other places: other machines through git, and backups."""
