"""The places and forms that several hosts' setups have in common."""

import os
from typing import Any

from akw.hosts.contract import PersonaFormat

MARKDOWN_PERSONA = PersonaFormat(".md")


def shared_skills_folder() -> str:
    """The skills folder that belongs to no one host."""
    return os.path.expanduser("~/.agents/skills")


def mcp_entry(command: list[str]) -> dict[str, Any]:
    return {"command": command[0], "args": command[1:]}
