"""Where OpenCode keeps its plugins, MCP servers, skills and personas."""

import os
from typing import Any

from akw.base import files, locations
from akw.hosts import conventions
from akw.hosts.contract import JsonDialect, PersonaFormat
from akw.hosts.opencode import persona

APPROVAL = ""
SANDBOX_HINT = ""
NEEDS_MCP = False
MCP_SECTION = "mcp"
JSON_DIALECT = JsonDialect(comments=True, trailing_commas=True)
PERSONA_FORMAT = PersonaFormat(".md", persona.render)

skills_folder = conventions.shared_skills_folder


def folder() -> str:
    return os.path.join(locations.from_variable("XDG_CONFIG_HOME", "~/.config"), "opencode")


def hooks_file() -> str:
    return os.path.join(folder(), "plugins", "akw.js")


def mcp_file() -> str:
    """OpenCode merges both files. This is the one that names akw already, else one that is there."""
    paths = [os.path.join(folder(), name) for name in ("opencode.json", "opencode.jsonc")]
    present = list(filter(os.path.isfile, paths))
    with_akw = [path for path in present if '"akw"' in files.read_text(path)]
    return (with_akw or present or paths)[0]


def mcp_entry(command: list[str]) -> dict[str, Any]:
    return {"type": "local", "command": command}


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def writable_folders() -> list[str]:
    return []
