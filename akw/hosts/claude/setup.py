"""Where Claude Code keeps its settings, MCP servers, skills and personas."""

import os

from akw.base import locations
from akw.hosts import conventions

APPROVAL = ""
SANDBOX_HINT = 'If Claude Code\'s sandbox is on, add "{data}" to `sandbox.filesystem.allowWrite` in its settings.'
NEEDS_MCP = False
MCP_SECTION = "mcpServers"
PERSONA_FORMAT = conventions.MARKDOWN_PERSONA

mcp_entry = conventions.mcp_entry


def folder() -> str:
    return locations.from_variable("CLAUDE_CONFIG_DIR", "~/.claude")


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


def mcp_file() -> str:
    """The file is in the home folder, unless the configuration folder was moved."""
    parent = folder() if os.environ.get("CLAUDE_CONFIG_DIR") else os.path.expanduser("~")
    return os.path.join(parent, ".claude.json")


def skills_folder() -> str:
    """Claude Code does not read the folder that the other hosts share."""
    return os.path.join(folder(), "skills")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")
