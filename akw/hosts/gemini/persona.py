"""A persona as one of Gemini CLI's agents. It skips a link, and a file with a property or a tool that it lacks."""

from akw.hosts import personas
from akw.hosts.contract import Persona

_TOOLS = {
    "Read": ("read_file",),
    "Grep": ("grep_search",),
    "Glob": ("glob", "list_directory"),
    "Edit": ("replace",),
    "Write": ("write_file",),
    "Bash": ("run_shell_command",),
    "WebFetch": ("web_fetch",),
    "WebSearch": ("google_web_search",),
}


def render(persona: Persona) -> str:
    properties = {
        "name": personas.plain_name(persona),
        "description": persona.description,
        "tools": personas.allowed_tools(persona, _TOOLS),
        "model": personas.matching(persona, "model", r"gemini-\S+"),
        "temperature": personas.number(persona, "temperature"),
        "max_turns": personas.whole_number(persona, "max_turns"),
        "timeout_mins": personas.whole_number(persona, "timeout_mins"),
    }
    return personas.as_markdown(properties, personas.without_inputs(persona.instructions))
