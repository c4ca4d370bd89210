"""pi's prompt templates. A session holds a template's text in place of the command that the person typed."""

import functools
import os
import re

from akw.hosts import instruction_files
from akw.hosts.file_search import matching
from akw.hosts.pi import setup

_PROPERTIES = re.compile(r"(?s)\A---\r?\n.*?\n---[^\n]*")
_PLACEHOLDER = re.compile(r"\$(?:\d+|@|ARGUMENTS|\{[^{}\n]*\})")
_TELLING_CHARS = 20  # A person may well type the words of a shorter template.


def command_for(said: str, project_folder: str) -> str:
    """The command that gives this text, such as `/review cart.py`, or "" if no template that is here now does."""
    for folder in (os.path.join(project_folder, ".pi", "prompts"), setup.personas_folder()):
        for name, parts in _templates_in(folder).items():
            arguments = _arguments(said, parts)
            if arguments is not None:
                return " ".join([f"/{name}", *dict.fromkeys(filter(None, arguments))])
    return ""


@functools.lru_cache(maxsize=64)
def _templates_in(folder: str) -> dict[str, list[str]]:
    """By its name, the fixed parts of each template, between which its arguments go."""
    found = {}
    for path in matching(folder, "*.md"):
        body = _PROPERTIES.sub("", instruction_files.text_of(path)).replace("\r\n", "\n")
        parts = _PLACEHOLDER.split(body.strip())
        if sum(map(len, parts)) >= _TELLING_CHARS:
            found[os.path.basename(path).removesuffix(".md")] = parts
    return found


def _arguments(said: str, parts: list[str]) -> list[str] | None:
    """What stands between a template's parts in a text, or None if the text is not of that template."""
    if len(parts) == 1:
        return [] if said == parts[0] else None
    first, *middle, last = parts
    if not (said.startswith(first) and said[len(first) :].endswith(last)):
        return None
    rest = said[len(first) :].removesuffix(last)
    arguments = []
    for part in filter(None, middle):
        argument, found, rest = rest.partition(part)
        if not found:
            return None
        arguments.append(argument.strip())
    return [*arguments, rest.strip()]
