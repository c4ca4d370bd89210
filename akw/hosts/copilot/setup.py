"""Where Copilot CLI keeps its hooks, MCP servers, skills and personas."""

import os
from typing import Any

from akw.base import locations
from akw.hosts import conventions
from akw.hosts.contract import JsonDialect, PersonaFormat
from akw.hosts.copilot import persona

APPROVAL = ""
SANDBOX_HINT = ""
NEEDS_MCP = False
MCP_SECTION = "mcpServers"
JSON_DIALECT = JsonDialect(comments=True)
PERSONA_FORMAT = PersonaFormat(".agent.md", persona.render)


def folder() -> str:
    return locations.from_variable("COPILOT_HOME", "~/.copilot")


def hooks_file() -> str:
    return os.path.join(folder(), "hooks", "akw.json")


def mcp_file() -> str:
    return os.path.join(folder(), "mcp-config.json")


def mcp_entry(command: list[str]) -> dict[str, Any]:
    return {"type": "local", **conventions.mcp_entry(command), "tools": ["*"]}


def skills_folder() -> str:
    """With a home of its own, the host no longer reads the shared folder."""
    return os.path.join(folder(), "skills") if os.environ.get("COPILOT_HOME") else conventions.shared_skills_folder()


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def writable_folders() -> list[str]:
    return []
