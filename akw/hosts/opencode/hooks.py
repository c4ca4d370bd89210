"""The payloads that akw's plugin, `hooks/opencode.js`, sends from OpenCode, which has no hooks of its own."""

from __future__ import annotations

import os
import re

from akw.hosts import payloads
from akw.hosts.event import COMMAND, COMPACTION, FAILED_COMMAND, FILE, INTERRUPT, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import keyword, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TAIL_MARKS = ()

answer = payloads.additional_context


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = payloads.working_folder(payload)
    entries: list[Entry] = []
    if name == "UserPromptSubmit":
        entries = [Entry(PROMPT, human_text(payload.get("parts")))]
    elif name == "Stop":
        entries = [Entry(REPLY, payloads.message(payload, "last_assistant_message"))]
    elif name == "Interrupt":
        entries = [Entry(INTERRUPT, "interrupted")]
    elif name == "PostCompact":
        entries = [Entry(COMPACTION, text(payload, "compact_summary"))]
    elif name == "PostToolUse":
        tool = text(payload, "tool_name")
        call_id = text(payload, "tool_use_id")
        entries = tool_entries(tool, payload.get("tool_input"), call_id, cwd, failed=bool(payload.get("exit_code")))
    elif kind == RECORD:
        raise payloads.unknown_event(name)
    return payloads.event_with(kind, "opencode", payload, entries, folder=cwd, turn_id=text(payload, "turn_id"))


def tool_entries(tool: str, arguments: object, call_id: str, cwd: str, *, failed: bool) -> list[Entry]:
    """The command that a tool call ran, or the files that it changed."""
    if tool == "bash":
        return [Entry(FAILED_COMMAND if failed else COMMAND, text(arguments, "command"), call_id)]
    if failed:
        return []
    paths = []
    if tool in ("write", "edit", "multiedit"):
        paths = [text(arguments, "filePath")]
    elif tool in ("patch", "apply_patch"):
        paths = payloads.patched_files(text(arguments, "patchText"))
    return [Entry(FILE, os.path.normpath(os.path.join(cwd, path)), call_id) for path in paths if path]


def human_text(parts: object) -> str:
    """What the person wrote, from the parts of a message."""
    if not isinstance(parts, list):
        return ""
    written = [part for part in parts if keyword(part) == "text" and not part.get("synthetic")]
    prompt = "\n\n".join(text(part, "text") for part in written).strip()
    # `opencode run` puts quotes around an argument with spaces.
    if " " in prompt and re.fullmatch(r'"(?:[^"\\]|\\.)*+"', prompt, re.DOTALL):
        return prompt[1:-1].replace('\\"', '"')
    return prompt
