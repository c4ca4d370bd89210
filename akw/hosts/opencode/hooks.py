"""The payloads that akw's plugin, `hooks/opencode.js`, sends from OpenCode, which has no hooks of its own."""

from __future__ import annotations

import re

from akw.hosts import payloads
from akw.hosts.event import COMPACTION, INTERRUPT, RECORD, REPLY, UNDONE, Entry, Event
from akw.hosts.opencode import tools
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_use import ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_DEFAULT_TITLES = ("New session - ", "Child session - ")

TAIL_MARKS = ()

answer = payloads.additional_context
refuse = payloads.denial
session_folder = payloads.working_folder


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = payloads.working_folder(payload)
    entries: list[Entry] = []
    if name == "UserPromptSubmit":
        entries = prompt_entries(payload.get("parts"))
    elif name == "Stop":
        entries = [Entry(REPLY, payloads.message(payload, "last_assistant_message"))]
    elif name == "Interrupt":
        entries = [Entry(INTERRUPT, "interrupted")]
    elif name == "PostCompact":
        entries = [Entry(COMPACTION, text(payload, "compact_summary"))]
    elif name == "Undo":
        entries = [Entry(UNDONE, "rolled back")]
    elif name == "PostToolUse":
        entries = tools.entries(text(payload, "tool_name"), _state(payload), text(payload, "tool_use_id"), cwd)
    elif kind == RECORD:
        raise payloads.unknown_event(name)
    event = payloads.event_with(kind, "opencode", payload, entries, folder=cwd, turn_id=text(payload, "turn_id"))
    if event:
        event.title = title_in(payload)
        event.attended = payload.get("is_run") is not True
    return event


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    state = _state(payload)
    if state.get("status") == "error":
        return None
    return tools.use(text(payload, "tool_name"), state.get("input"), payloads.working_folder(payload))


def title_in(session: dict[str, Any]) -> str:
    """A session's title, unless it is the one that every session starts with."""
    title = text(session, "title")
    return "" if title.startswith(_DEFAULT_TITLES) else title


def prompt_entries(parts: object) -> list[Entry]:
    """Who said what in a message in the user's role. A part that the model is not sent is a plugin's notice."""
    from akw.hosts import speakers  # A tool call's event has no use for it.

    prompt = "\n\n".join(text(part, "text") for part in written_parts(parts) if not part.get("ignored")).strip()
    if is_quoted(prompt):
        prompt = prompt[1:-1].replace('\\"', '"')
    return speakers.entries_in(prompt)


def is_quoted(prompt: str) -> bool:
    """Whether a prompt has the quotes that `opencode run` puts around an argument with spaces."""
    return " " in prompt and re.fullmatch(r'"(?:[^"\\]|\\.)*+"', prompt, re.DOTALL) is not None


def written_parts(parts: object) -> list[dict[str, Any]]:
    """The text parts of a message that OpenCode did not add itself."""
    listed = parts if isinstance(parts, list) else []
    return [part for part in listed if is_text(part) and not part.get("synthetic")]


def is_text(part: object) -> bool:
    return keyword(part) in ("text", "") and bool(text(part, "text"))


def _state(payload: dict[str, Any]) -> dict[str, Any]:
    """A call's state. Before the call, and from the plugin of an earlier release, little but its input is sent."""
    state = payload.get("state")
    if isinstance(state, dict):
        return state
    return {"status": "completed", "input": payload.get("tool_input"), "metadata": {"exit": payload.get("exit_code")}}
