"""Where Codex keeps its hooks, MCP servers, skills and personas."""

import json
import os
import re

from akw.base import files, locations
from akw.hosts import conventions, personas
from akw.hosts.contract import Persona, PersonaFormat


def _persona_as_toml(persona: Persona) -> str:
    values = {"name": persona.name, "description": persona.description, "developer_instructions": persona.instructions}
    if {"Edit", "Write", "Bash"} <= personas.withheld_tools(persona):
        values["sandbox_mode"] = "read-only"  # Codex has no list of tools for an agent.
    return "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())


APPROVAL = "Start Codex and approve akw's hooks on its review screen (/hooks). Until then it skips them silently."
SANDBOX_HINT = (
    "Codex's sandbox keeps the data folder read-only. Use akw's MCP tools instead, or add {folders} to "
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


def writable_folders() -> list[str]:
    import tomllib  # Every command in Codex's shell loads this module.

    try:
        return list(map(str, tomllib.loads(files.read_text(mcp_file()))["sandbox_workspace_write"]["writable_roots"]))
    except (OSError, ValueError, LookupError, TypeError):  # It has none, or has them in another form.
        return []


def approved(places: list[tuple[str, int, int]]) -> list[tuple[str, int, int]]:
    """Codex keeps each approval in its config.toml, under `FILE:event_name:ENTRY:HANDLER`."""
    import tomllib  # Every command in Codex's shell loads this module.

    try:
        states = tomllib.loads(files.read_text(mcp_file()))["hooks"]["state"]
        trusted = [key.rsplit(":", 3) for key, state in states.items() if state.get("trusted_hash")]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # It has none, or has them in another form.
        return []
    own_file = os.path.realpath(hooks_file())
    known = [place for file, *place in trusted if os.path.realpath(file) == own_file]
    return [place for place in places if [_snake_case(place[0]), str(place[1]), str(place[2])] in known]


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
