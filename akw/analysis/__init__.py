"""The map of a codebase: its blackboard, and the loop in which a model fills it."""
