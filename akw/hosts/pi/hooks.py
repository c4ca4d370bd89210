"""The payloads that akw's extension, `hooks/pi.js`, sends from pi, which has no hooks of its own."""

from __future__ import annotations

from akw.hosts import payloads
from akw.hosts.event import COMPACTION, RECORD, Entry, Event
from akw.hosts.payloads import mappings, text
from akw.hosts.pi import messages, tools
from akw.hosts.tool_calls import REFUSED
from akw.hosts.tool_use import ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TAIL_MARKS = ('"type":"branch_summary"',)

answer = payloads.additional_context
refuse = payloads.denial
session_folder = payloads.working_folder


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = payloads.working_folder(payload)
    message = _message(payload)
    entries: list[Entry] = []
    if name == "UserPromptSubmit":
        entries = messages.prompt_entries(message, payload.get("origin"))
    elif name == "Stop":
        entries = messages.reply_entries(message)
    elif name == "UserShell":
        entries = [entry for each in mappings(payload, "messages") for entry in messages.shell_entries(each)]
    elif name == "PostCompact":
        entries = [Entry(COMPACTION, text(payload, "compact_summary"))]
    elif name == "PostToolUse":
        tool = text(payload, "tool_name")
        entries = tools.entries(tool, payload.get("tool_input"), message, text(payload, "tool_use_id"), cwd)
    elif kind == RECORD:
        raise payloads.unknown_event(name)
    event = payloads.event_with(kind, "pi", payload, entries, folder=cwd, turn_id=text(payload, "turn_id"))
    if event:
        event.title = text(payload, "title")
        event.attended = payload.get("has_ui") is not False
        event.transcript = text(payload, "transcript_path")
    return event


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    tool = text(payload, "tool_name")
    message = _message(payload)
    if message.get("isError") and (tool not in tools.SHELLS or tools.result_of(message).outcome == REFUSED):
        return None
    return tools.use(tool, payload.get("tool_input"), payloads.working_folder(payload))


def _message(payload: dict[str, Any]) -> dict[str, Any]:
    """The message that the event is about, in pi's own form: a prompt, a reply or a tool's result."""
    message = payload.get("message")
    return message if isinstance(message, dict) else {}
