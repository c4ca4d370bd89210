"""A persona as one of Qwen Code's subagents."""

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
    return personas.as_markdown(properties, personas.without_inputs(persona.instructions))
