"""Where OpenCode keeps its plugins, MCP servers, skills and personas."""

import os
from typing import Any

from akw.base import locations
from akw.hosts import conventions

APPROVAL = ""
SANDBOX_HINT = ""
NEEDS_MCP = False
MCP_SECTION = "mcp"
PERSONA_FORMAT = conventions.MARKDOWN_PERSONA

skills_folder = conventions.shared_skills_folder


def folder() -> str:
    return os.path.join(locations.from_variable("XDG_CONFIG_HOME", "~/.config"), "opencode")


def hooks_file() -> str:
    return os.path.join(folder(), "plugins", "akw.js")


def mcp_file() -> str:
    return os.path.join(folder(), "opencode.json")


def mcp_entry(command: list[str]) -> dict[str, Any]:
    return {"type": "local", "command": command}


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def writable_folders() -> list[str]:
    return []
