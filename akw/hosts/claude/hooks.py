"""Claude Code's hook payloads."""

from __future__ import annotations

import json
import os
import re

from akw import hosts
from akw.hosts import payloads
from akw.hosts.event import (
    COMMAND,
    COMPACTION,
    ERROR,
    FAILED_COMMAND,
    FILE,
    INTERRUPT,
    PROMPT,
    RECORD,
    REPLY,
    Entry,
    Event,
)
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = (
    "PreToolUse",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "UserPromptExpansion",
    "Notification",
    "PermissionRequest",
)
_HARNESS_PROMPTS = (
    "<task-notification>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted",
)
_HARNESS_BLOCK = r"(?s)<(system-reminder|ide_\w+|[a-z-]{1,30}-hook)>.*?(?:</\1>|\Z)"
_PASTE_TAG = r"</?pasted_content\b[^<>\n]{0,80}>"

answer = payloads.additional_context


def parse(payload: dict[str, Any]) -> Event | None:
    kind = payloads.kind_of(payload)
    entries = _entries(payload) if kind == RECORD else []
    # `cwd` follows the agent's `cd`; the project folder stays put.
    folder = hosts.named("claude").project_folder() or payloads.working_folder(payload)
    event = payloads.event_with(kind, "claude", payload, entries, folder=folder, turn_id=text(payload, "prompt_id"))
    if event:
        event.process = _host_process()
        event.attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
    return event


def shell_call(payload: dict[str, Any]) -> tuple[str, str]:
    line = text(payload.get("tool_input"), "command") if payload.get("tool_name") == "Bash" else ""
    return line, payloads.working_folder(payload)


def ask(line: str, reason: str) -> str:
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": decision})


def _entries(payload: dict[str, Any]) -> list[Entry]:
    name = text(payload, "hook_event_name")
    if name in ("PostToolUse", "PostToolUseFailure"):
        tool = text(payload, "tool_name")
        call_id = text(payload, "tool_use_id")
        return tool_entries(tool, payload.get("tool_input"), call_id, failed=name == "PostToolUseFailure")
    is_subagent = bool(payload.get("agent_id"))
    if is_subagent or name in _UNUSED_EVENTS:
        return []
    if name == "UserPromptSubmit":
        return [Entry(PROMPT, human_text(payloads.message(payload, "prompt")))]
    if name == "Stop":
        return [Entry(REPLY, payloads.message(payload, "last_assistant_message"))]
    if name == "StopFailure":
        return [Entry(ERROR, text(payload, "last_assistant_message") or text(payload, "error") or "unknown")]
    if name == "Interrupt":
        return [Entry(INTERRUPT, "interrupted")]
    if name == "PostCompact":
        return [Entry(COMPACTION, summary_text(text(payload, "compact_summary")))]
    raise payloads.unknown_event(name)


def tool_entries(tool: str, arguments: object, call_id: str, *, failed: bool) -> list[Entry]:
    """The command that a tool call ran, or the file that it changed. Its output is never kept."""
    if tool in ("Bash", "PowerShell"):
        command = text(arguments, "command")
        kind = FAILED_COMMAND if failed else COMMAND
        return [Entry(kind, command, call_id)] if command else []
    if tool in ("Write", "Edit", "MultiEdit", "NotebookEdit") and not failed:
        path = text(arguments, "file_path") or text(arguments, "notebook_path")
        return [Entry(FILE, path, call_id)] if path else []
    return []


def human_text(prompt: str) -> str:
    """What the person wrote, or "" for a prompt that the harness made."""
    if prompt.lstrip().startswith(_HARNESS_PROMPTS):
        return ""
    # The plain tests spare most prompts the time that it takes to compile a pattern.
    if "</system-reminder>" in prompt or "</ide_" in prompt or "-hook>" in prompt:
        prompt = re.sub(_HARNESS_BLOCK, "", prompt).strip()
    if "<pasted_content" in prompt:
        prompt = re.sub(_PASTE_TAG, "", prompt)
    return prompt


def summary_text(summary: str) -> str:
    """A compaction summary without the model's working notes before it."""
    return summary.rpartition("</analysis>")[2].replace("<summary>", "").replace("</summary>", "")


def _host_process() -> str:
    pid = os.environ.get("CLAUDE_PID", "")
    if not pid.isdecimal():
        return ""
    from akw.hosts import process

    return process.identify(int(pid))
