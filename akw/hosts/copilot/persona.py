"""A persona as one of Copilot CLI's custom agents."""

from akw.hosts import personas
from akw.hosts.contract import Persona

_TOOLS = {
    "Read": ("view",),
    "Grep": ("grep",),
    "Glob": ("glob",),
    "Edit": ("edit",),
    "Write": ("create",),
    "Bash": ("execute",),
    "WebFetch": ("web_fetch",),
    "WebSearch": ("web_search",),
    "Agent": ("agent",),
}


def render(persona: Persona) -> str:
    properties = {
        "name": personas.plain_name(persona),
        "description": persona.description,
        "tools": personas.allowed_tools(persona, _TOOLS),
    }
    return personas.as_markdown(properties, persona.instructions)
