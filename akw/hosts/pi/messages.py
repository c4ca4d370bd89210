"""Who said what in pi's messages. The extension and the history give them in the same shape."""

from __future__ import annotations

import re

from akw.hosts import tool_calls
from akw.hosts.event import ATTACHED, ERROR, INTERRUPT, PROMPT, REPLY, Entry
from akw.hosts.payloads import content_of, keyword, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SKILL = r'(?s)<skill name="([^"\n]+)" location="[^"\n]*">\n.*?\n</skill>(?:\n\n|\Z)'
_FILE = r'(?s)<file name="([^"\n]+)">(?:\n.*?\n|[^<]*)</file>\n?'
_ABORTED = r"(?i)(?:request|(?:the |this )?operation) (?:was )?aborted"


def prompt_entries(message: dict[str, Any], origin: object) -> list[Entry]:
    """Who said what in a message in the user's role.

    `origin` is what akw's extension saw: what was `typed` before a template took its place, and the `source`.
    """
    from akw.hosts import speakers  # A tool call's event has no use for it.

    said = text(origin, "typed") or content_of(message)
    if text(origin, "source") == "extension":
        return [Entry(ATTACHED, said)]
    files = []
    while file := re.match(_FILE, said):
        files.append(Entry(ATTACHED, file[1]))
        said = said[file.end() :]
    if skill := re.match(_SKILL, said):
        return [Entry(PROMPT, f"/skill:{skill[1]} {said[skill.end() :]}".strip()), *files]
    return speakers.entries_in(said) + files


def reply_entries(message: dict[str, Any]) -> list[Entry]:
    """What the model said, and what cut it short."""
    entries = [Entry(REPLY, content_of(message))]
    ending = keyword(message, "stopReason")
    error = text(message, "errorMessage")
    if ending == "aborted" or (ending == "error" and re.match(_ABORTED, error)):
        entries.append(Entry(INTERRUPT, "interrupted"))
    elif ending == "error":
        entries.append(Entry(ERROR, error))
    return entries


def shell_entries(message: dict[str, Any]) -> list[Entry]:
    """A command that the person ran with `!`. One run with `!!` is kept from the model, and so from akw."""
    if message.get("excludeFromContext"):
        return []
    result = tool_calls.exited(message.get("exitCode"), text(message, "output"))
    if message.get("cancelled"):
        result.outcome = tool_calls.INTERRUPTED
    return tool_calls.command(text(message, "command"), f"shell-{message.get('timestamp', '')}", result)
