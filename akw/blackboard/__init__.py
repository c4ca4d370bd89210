"""The blackboard, a map of a codebase, and the model loop of `akw analyze` that fills it."""
