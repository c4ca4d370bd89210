"""Where Copilot CLI keeps its hooks, MCP servers, skills and personas."""

from akw.base import locations


def folder() -> str:
    return locations.from_variable("COPILOT_HOME", "~/.copilot")
