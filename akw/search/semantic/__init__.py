"""Ranking by meaning, with an optional embedding model."""
