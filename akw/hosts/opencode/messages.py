"""OpenCode's messages. Those of version 2 are put into the form of version 1, so that one reader serves both."""

from collections.abc import Iterable
from typing import NamedTuple

from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.opencode import hooks
from akw.hosts.payloads import content_of, keyword, text


class Message(NamedTuple):
    info: Row
    parts: list[Row]
    is_run: bool | None = None
    """Whether `opencode run` sent this prompt. It is None in version 1, where the session tells."""


def from_export(saved: list[Row]) -> list[Message]:
    """The messages in an export of either version."""
    if any("type" in each for each in saved):
        return from_version_2(saved)
    return [Message(mapping(each, "info"), mappings(each, "parts")) for each in saved]


def from_version_2(saved: Iterable[Row]) -> list[Message]:
    """What the person and the agent said. The host's notices and the bodies of skills have types of their own."""
    messages = []
    for row in saved:
        kind = keyword(row)
        info = {"id": row.get("id"), "role": kind, "time": row.get("time")}
        if kind == "user":
            prompt = text(row, "text") or content_of(row)
            messages.append(Message(info, [{"text": prompt}], is_run=hooks.is_quoted(prompt)))
        elif kind == "assistant":
            parts = [_part(each) for each in mappings(row, "content")]
            if not parts and (reply := text(row, "content") or text(row, "text")):
                parts = [{"text": reply}]
            messages.append(Message(info | {"error": row.get("error")}, parts))
        elif kind == "compaction" and keyword(row, "status") in ("completed", ""):
            messages.append(Message(info | {"summary": True}, [{"text": text(row, "summary")}]))
        elif keyword(row, "outcome") == "interrupted" and messages and not messages[-1].info.get("error"):
            messages.append(Message(info | {"error": {"type": "aborted"}}, []))  # It came between two steps.
    return messages


def _part(content: Row) -> Row:
    if keyword(content) != "tool":
        return content
    return content | {"tool": content.get("name"), "callID": content.get("id")}
