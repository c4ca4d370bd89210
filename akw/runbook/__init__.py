"""Runbooks: checking them, compiling them into skills, and keeping the state of a run."""
