"""Where Codex keeps its hooks, MCP servers, skills and personas."""

import json
import os

from akw.base import locations
from akw.hosts import conventions
from akw.hosts.contract import Persona, PersonaFormat


def _persona_as_toml(persona: Persona) -> str:
    values = {"name": persona.name, "description": persona.description, "developer_instructions": persona.instructions}
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())


APPROVAL = "Start Codex and approve akw's hooks on its review screen (/hooks). Until then it skips them silently."
SANDBOX_HINT = (
    "Codex's sandbox keeps the data folder read-only. Use akw's MCP tools instead, or add \"{data}\" to "
    "`writable_roots` under [sandbox_workspace_write] in Codex's config.toml."
)
NEEDS_MCP = True  # Its sandbox keeps the agent's shell from writing the vault.
MCP_SECTION = "mcp_servers"
PERSONA_FORMAT = PersonaFormat(".toml", _persona_as_toml)

mcp_entry = conventions.mcp_entry
skills_folder = conventions.shared_skills_folder


def folder() -> str:
    return locations.from_variable("CODEX_HOME", "~/.codex")


def hooks_file() -> str:
    return os.path.join(folder(), "hooks.json")


def mcp_file() -> str:
    return os.path.join(folder(), "config.toml")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")
