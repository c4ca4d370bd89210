"""Why a transcript gave no turn."""

import re

from akw.hosts import json_lines

EMPTY = "it is empty"

_OF_A_SUBAGENT = re.compile(
    r'"isSidechain":\s*true|"(?:kind|thread_source)":\s*"subagent"|"source":\s*\{\s*"subagent"|"parentID":\s*"ses'
)


def reason(path: str, *, has_steps: bool) -> str:
    """The reason to give the person, or "" for a subagent's file, which is not meant to give any."""
    try:
        head = json_lines.head(path)
    except OSError:
        return "it can no longer be read"
    if _OF_A_SUBAGENT.search(head):
        return ""
    if not head.strip():
        return EMPTY
    if has_steps:
        return "it holds only slash commands and the host's own notices"
    return "it holds no message, or none in a form that akw knows"
