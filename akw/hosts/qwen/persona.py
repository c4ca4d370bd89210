"""A persona as one of Qwen Code's subagents."""

import re

from akw.hosts import personas
from akw.hosts.contract import Persona

_TOOLS = {
    "Read": ("read_file",),
    "Grep": ("grep_search",),
    "Glob": ("glob", "list_directory"),
    "Edit": ("edit",),
    "Write": ("write_file",),
    "Bash": ("run_shell_command",),
    "WebFetch": ("web_fetch",),
}
_RESERVED_NAMES = ("self", "system", "user", "model", "tool", "config", "default", "main")


def render(persona: Persona) -> str:
    name = personas.plain_name(persona).strip("_-")
    properties = {
        "name": f"{name}-persona" if name in _RESERVED_NAMES or len(name) < 2 else name,
        "description": persona.description,
        "tools": personas.allowed_tools(persona, _TOOLS),
        "model": personas.matching(persona, "model", r"qwen\S+"),
    }
    # Qwen Code takes `${NAME}` for an input of the subagent, and will not run one that lacks it.
    return personas.as_markdown(properties, re.sub(r"\$(?=\{\w+\})", r"$\\", persona.instructions))
