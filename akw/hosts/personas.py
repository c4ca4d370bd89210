"""What the hosts' persona files have in common: properties above Markdown, and limits on tools.

A persona's page names tools as Claude Code does. The other hosts' names for them are understood too.
"""

import math
import re
from collections.abc import Mapping

from akw.hosts.contract import Persona

_OTHER_NAMES = {
    "Read": ("read_file", "read_many_files"),
    "Grep": ("grep_search", "search_file_content"),
    "Glob": ("ls", "list", "list_directory"),
    "Edit": ("multiedit", "replace", "patch"),
    "Write": ("write_file",),
    "Bash": ("shell", "run_shell_command"),
    "WebFetch": ("web_fetch",),
    "WebSearch": ("web_search", "google_web_search"),
    "Agent": ("task",),
}
_LISTED_TOOL = r"([\w*.:-]+)(\([^)]*\))?"  # Such as `Read` or `Bash(git diff *)`.


def as_markdown(properties: Mapping[str, object], body: str) -> str:
    """A persona's file. A property that is None is left out."""
    import yaml  # Every command in an agent's shell loads this module.

    given = {key: value for key, value in properties.items() if value is not None}
    return f"---\n{yaml.safe_dump(given, sort_keys=False, allow_unicode=True, width=math.inf)}---\n{body}\n"


def plain_name(persona: Persona) -> str:
    """The persona's name in lower-case ASCII letters, digits and hyphens, for a host that takes no other."""
    if persona.name.isascii() and (words := re.findall(r"[a-z0-9_]+", persona.name.lower())):
        return "-".join(words)
    return "-".join(re.findall(r"[a-z0-9_]+", persona.name.lower().encode("punycode").decode())) or "persona"


def without_inputs(instructions: str) -> str:
    """Escape each `${NAME}`, for a host that takes it for an input of the persona and will not run without that."""
    return re.sub(r"\$(?=\{\w+\})", r"$\\", instructions)


def withheld_tools(persona: Persona) -> set[str]:
    """The common tools that the page's `tools` and `disallowedTools` keep from the persona, by Claude Code's names."""
    tools = persona.properties.get("tools")
    refused = [name for name, scope in _listed(persona.properties.get("disallowedTools")) if not scope]
    if isinstance(tools, dict):  # OpenCode's form, such as `bash: false`.
        return _known([*refused, *(name for name, is_on in tools.items() if str(is_on).lower() == "false")])
    allowed = [name for name, _ in _listed(tools)]
    if not allowed or "*" in allowed:
        return _known(refused)
    return _known(refused) | (set(_OTHER_NAMES) - _known(allowed))


def allowed_tools(persona: Persona, names: Mapping[str, tuple[str, ...]]) -> list[str] | None:
    """The host's tools that the persona may use, or None for all. `names` has the host's names for each common tool."""
    withheld = withheld_tools(persona)
    if not withheld:
        return None
    return [name for tool, own_names in names.items() if tool not in withheld for name in own_names]


def matching(persona: Persona, key: str, pattern: str) -> str | None:
    """A property's text, if it has the form that the host accepts."""
    value = persona.properties.get(key)
    return value if isinstance(value, str) and re.fullmatch(pattern, value) else None


def number(persona: Persona, key: str) -> float | None:
    text = matching(persona, key, r"[0-9]{1,3}(\.[0-9]{1,3})?")
    return float(text) if text else None


def whole_number(persona: Persona, key: str) -> int | None:
    text = matching(persona, key, r"[1-9][0-9]{0,8}")
    return int(text) if text else None


def _listed(value: object) -> list[tuple[str, str]]:
    """The tools in a list or in one line of text: each one's name, and what it is narrowed to."""
    text = " ".join(map(str, value)) if isinstance(value, list) else str(value or "")
    return [] if text == "null" else re.findall(_LISTED_TOOL, text)


def _known(names: list[str]) -> set[str]:
    lowered = {name.lower() for name in names}
    return {tool for tool, others in _OTHER_NAMES.items() if not lowered.isdisjoint([tool.lower(), *others])}
