"""OpenCode. It has no hooks, so the plugin `hooks/opencode.js` sends these payloads."""

from __future__ import annotations

import os
import re

from akw.base import locations
from akw.hosts import payloads
from akw.hosts.event import COMMAND, COMPACTION, FAILED_COMMAND, FILE, INTERRUPT, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import keyword, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LABEL = "OpenCode"
SESSION_VARIABLE = "OPENCODE_SESSION_ID"
AGENT_VARIABLES = ("OPENCODE",)
APPROVAL = SANDBOX_HINT = ""

answer = payloads.additional_context


def folder() -> str:
    return os.path.join(locations.from_variable("XDG_CONFIG_HOME", "~/.config"), "opencode")


def hooks_file() -> str:
    return os.path.join(folder(), "plugins", "akw.js")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def parse(payload: dict[str, Any]) -> Event | None:
    name, kind = text(payload, "hook_event_name"), payloads.kind_of(payload)
    cwd = text(payload, "cwd") or os.getcwd()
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
        tool, call = text(payload, "tool_name"), text(payload, "tool_use_id")
        entries = tool_entries(tool, payload.get("tool_input"), call, cwd, failed=bool(payload.get("exit_code")))
    elif kind == RECORD:
        raise payloads.unknown_event(name)
    return payloads.event_with(kind, "opencode", payload, entries, folder=cwd, turn_id=text(payload, "turn_id"))


def tool_entries(tool: str, arguments: object, call_id: str, cwd: str, *, failed: bool) -> list[Entry]:
    if tool == "bash":
        return [Entry(FAILED_COMMAND if failed else COMMAND, text(arguments, "command"), call_id)]
    paths = [text(arguments, "filePath")] if tool in ("write", "edit", "multiedit") else []
    if tool in ("patch", "apply_patch"):
        paths = payloads.patched_files(text(arguments, "patchText"))
    return [Entry(FILE, os.path.normpath(os.path.join(cwd, path)), call_id) for path in paths if path and not failed]


def human_text(parts: object) -> str:
    """The parts of a message that the person wrote. `opencode run` puts quotes around an argument with spaces."""
    written = (
        [part for part in parts if keyword(part) == "text" and not part.get("synthetic")]
        if isinstance(parts, list)
        else []
    )
    prompt = "\n\n".join(text(part, "text") for part in written).strip()
    is_quoted = " " in prompt and re.fullmatch(r'"(?:[^"\\]|\\.)*+"', prompt, re.DOTALL)
    return prompt[1:-1].replace('\\"', '"') if is_quoted else prompt
