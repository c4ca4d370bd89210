"""Where Qwen Code keeps its settings, MCP servers, skills and personas."""

import os

from akw.base import locations


def folder() -> str:
    return locations.from_variable("QWEN_HOME", "~/.qwen")


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")
