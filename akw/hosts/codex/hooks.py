"""Codex's hook payloads."""

from __future__ import annotations

import os

from akw.hosts import payloads
from akw.hosts.event import COMMAND, FILE, INTERRUPT, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = ("PreToolUse", "PreCompact", "PostCompact", "SubagentStart", "SubagentStop", "PermissionRequest")

TAIL_MARKS = ()

answer = payloads.additional_context


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = payloads.working_folder(payload)
    is_subagent = bool(payload.get("agent_id"))
    entries: list[Entry] = []
    if name == "PostToolUse":
        command = text(payload.get("tool_input"), "command")
        entries = tool_entries(text(payload, "tool_name"), command, text(payload, "tool_use_id"), cwd)
    elif is_subagent or name in _UNUSED_EVENTS:
        return None
    elif name == "UserPromptSubmit":
        entries = [Entry(PROMPT, human_text(payloads.message(payload, "prompt")))]
    elif name == "Stop":
        entries = [Entry(REPLY, payloads.message(payload, "last_assistant_message"))]
    elif name == "Interrupt":
        entries = [Entry(INTERRUPT, "interrupted")]
    elif kind == RECORD:
        raise payloads.unknown_event(name)
    turn_id = "" if is_subagent else text(payload, "turn_id")  # A subagent's work joins the turn that started it.
    return payloads.event_with(kind, "codex", payload, entries, folder=cwd, turn_id=turn_id)


def tool_entries(tool: str, command: str, call_id: str, cwd: str) -> list[Entry]:
    """The command that a tool call ran, or the files that its patch changed."""
    if tool == "apply_patch" or command.startswith("apply_patch"):
        paths = payloads.patched_files(command)
        return [Entry(FILE, os.path.normpath(os.path.join(cwd, path)), call_id) for path in paths]
    return [Entry(COMMAND, command, call_id)] if tool == "Bash" else []


def human_text(prompt: str) -> str:
    """What the person wrote, or "" for a prompt that the harness made."""
    if prompt.startswith("# Context from my IDE"):  # The editor extension puts this before the request.
        return prompt.partition("## My request for Codex:")[2].strip()
    if prompt.lstrip().startswith(("<subagent_notification>", "<hook_prompt")):
        return ""
    return prompt
