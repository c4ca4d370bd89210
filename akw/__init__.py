"""akw: a file-first memory for coding agents."""

__version__ = "0.3.0"
