"""Where Qwen Code keeps its settings, MCP servers, skills and personas."""

import os

from akw.base import locations
from akw.hosts import conventions
from akw.hosts.contract import JsonDialect, PersonaFormat
from akw.hosts.qwen import persona

APPROVAL = ""
SANDBOX_HINT = ""
NEEDS_MCP = False
MCP_SECTION = "mcpServers"
JSON_DIALECT = JsonDialect(comments=True, byte_order_mark=False)
PERSONA_FORMAT = PersonaFormat(".md", persona.render)

mcp_entry = conventions.mcp_entry
skills_folder = conventions.shared_skills_folder


def folder() -> str:
    return locations.from_variable("QWEN_HOME", "~/.qwen")


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


mcp_file = hooks_file


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def writable_folders() -> list[str]:
    return []
