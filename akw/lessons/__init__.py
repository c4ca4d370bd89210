"""Lessons: what the user said that may be meant to last. They are found with no model."""
