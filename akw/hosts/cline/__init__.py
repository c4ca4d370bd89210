"""Cline: its editor extension and its CLI."""
