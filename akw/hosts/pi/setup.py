"""Where pi keeps its extensions, MCP servers, skills and prompt templates."""

import os

from akw.base import locations
from akw.hosts import conventions

APPROVAL = ""
SANDBOX_HINT = ""
NEEDS_MCP = False
MCP_SECTION = "mcpServers"
PERSONA_FORMAT = conventions.MARKDOWN_PERSONA

mcp_entry = conventions.mcp_entry
skills_folder = conventions.shared_skills_folder


def folder() -> str:
    return locations.from_variable("PI_CODING_AGENT_DIR", "~/.pi/agent")


def hooks_file() -> str:
    return os.path.join(folder(), "extensions", "akw.js")


def mcp_file() -> str:
    return os.path.join(folder(), "mcp.json")


def personas_folder() -> str:
    """pi has no subagents, so a persona is a prompt template there."""
    return os.path.join(folder(), "prompts")


def writable_folders() -> list[str]:
    return []
