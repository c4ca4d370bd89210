"""Reading the payload fields, and writing the output, that several hosts share."""

from __future__ import annotations

import json
import os
import re

from akw.base.errors import Invalid
from akw.hosts import event
from akw.hosts.event import Entry, Event

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def load(data: bytes) -> dict[str, Any]:
    """The JSON object in a hook's input. An error never quotes the input, which is not yet redacted."""
    if not data.strip():
        raise Invalid("The input was empty.")
    try:
        payload = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        raise Invalid("The input was not valid JSON.") from None
    if not isinstance(payload, dict):
        raise Invalid("The input was not a JSON object.")
    return payload


def text(values: object, key: str) -> str:
    """A string field, or "" where it is absent or of another type."""
    value = values.get(key) if isinstance(values, dict) else None
    return value if isinstance(value, str) else ""


def mappings(values: object, key: str) -> list[dict[str, Any]]:
    """The objects in a field that is a list, or [] where it is absent or of another type."""
    value = values.get(key) if isinstance(values, dict) else None
    if not isinstance(value, list):
        return []
    return [item for item in value if isinstance(item, dict)]


def content_of(message: object) -> str:
    """The words of a message whose content is a string or a list of parts, without its thinking, images and calls."""
    parts = [text(part, "text") for part in mappings(message, "content") if keyword(part) in ("text", "")]
    return text(message, "content") or "\n\n".join(filter(None, parts))


def keyword(values: object, key: str = "type") -> str:
    """A field that says what kind of thing this is, in lower case and however it was spelt."""
    word = text(values, key)
    if not word.isascii():
        import unicodedata

        word = unicodedata.normalize("NFKC", word)
    return word.strip(" .").lower()


def session_id(payload: dict[str, Any]) -> str:
    found = text(payload, "session_id")
    if not found:
        raise Invalid("The input has no session_id.")
    return found


def working_folder(payload: dict[str, Any]) -> str:
    return text(payload, "cwd") or os.getcwd()


def message(payload: dict[str, Any], key: str) -> str:
    """A prompt or a reply. One of an unexpected type is a failure, since skipping it would lose a turn unseen."""
    if not isinstance(payload.get(key), str | None):
        raise Invalid(f"The input's {key} is not text.")
    return text(payload, key)


def kind_of(payload: dict[str, Any]) -> str:
    """What the event does to its segment. Every host names the start and the end alike."""
    name = text(payload, "hook_event_name")
    if name == "SubagentStart" or (name == "SessionStart" and payload.get("agent_id")):
        return event.SUBAGENT_START  # A subagent that was compacted must not be given its parent's session.
    if name == "SessionStart":
        return event.COMPACTED if payload.get("source") in ("compact", "compress") else event.START
    return event.END if name == "SessionEnd" else event.RECORD


def event_with(
    kind: str, agent: str, payload: dict[str, Any], entries: list[Entry], *, folder: str, turn_id: str = ""
) -> Event | None:
    """The event that holds these entries, less the blank ones. None if that leaves nothing to record."""
    entries = [entry for entry in entries if entry.text.strip()]
    if kind == event.RECORD and not entries:
        return None
    return Event(kind, agent, session_id(payload), folder=folder, turn_id=turn_id, entries=entries)


def patched_files(patch: str) -> list[str]:
    """The paths in the patch format that Codex and OpenCode share."""
    paths = re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", patch)
    return [path.strip() for path in paths]


def unknown_event(name: str) -> Invalid:
    """The error for an event name that a host's module does not know."""
    return Invalid(f"The event {name[:40]!r} is unknown." if name else "The input names no event.")


def additional_context(payload: dict[str, Any], context: str, notice: str = "") -> str:
    """The hook output that hands `context` to the model, and shows `notice` to the person."""
    for_model = {"hookEventName": text(payload, "hook_event_name"), "additionalContext": context}
    output: dict[str, object] = {"hookSpecificOutput": for_model}
    if notice:
        output["systemMessage"] = notice
    return json.dumps(output, ensure_ascii=False)


def denial(reason: str) -> str:
    """The hook output that stops a tool call, and tells the model why."""
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": decision}, ensure_ascii=False)
