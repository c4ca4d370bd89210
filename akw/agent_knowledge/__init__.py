"""Bringing over the data of agent-knowledge, the tool that akw replaces."""
