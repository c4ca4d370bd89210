"""Claude Code."""

from __future__ import annotations

import os
import re

from akw.hosts import event, payloads
from akw.hosts.event import Entry, Event
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LABEL = "Claude Code"
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
AGENT_VARIABLES = ("CLAUDECODE",)

_UNUSED_EVENTS = (
    "PreToolUse",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "UserPromptExpansion",
    "Notification",
    "PermissionRequest",
)
_HARNESS_PROMPTS = ("<task-notification>", "<local-command-", "<bash-input>", "<bash-stdout>", "[Request interrupted")

answer = payloads.additional_context


def folder() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"))


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    if name == "SessionStart":
        kind = event.COMPACTED if payload.get("source") == "compact" else event.START
    else:
        kind = event.END if name == "SessionEnd" else event.RECORD
    entries = _entries(name, payload) if kind == event.RECORD else []
    if kind == event.RECORD and not entries:
        return None
    return Event(
        kind,
        "claude",
        payloads.session_id(payload),
        # `cwd` follows the agent's `cd`; the project folder stays put.
        folder=os.environ.get("CLAUDE_PROJECT_DIR") or text(payload, "cwd") or os.getcwd(),
        turn_id=text(payload, "prompt_id"),
        entries=entries,
        process=_process(),
        attended=os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0",
    )


def _entries(name: str, payload: dict[str, Any]) -> list[Entry]:
    if name in ("PostToolUse", "PostToolUseFailure"):
        tool, call = text(payload, "tool_name"), text(payload, "tool_use_id")
        return tool_entries(tool, payload.get("tool_input"), call, failed=name == "PostToolUseFailure")
    if name in _UNUSED_EVENTS or payload.get("agent_id"):
        return []
    if name == "UserPromptSubmit":
        said = event.PROMPT, human_text(payloads.message(payload, "prompt"))
    elif name == "Stop":
        said = event.REPLY, payloads.message(payload, "last_assistant_message")
    elif name == "StopFailure":
        said = event.ERROR, text(payload, "last_assistant_message") or text(payload, "error") or "unknown"
    elif name == "Interrupt":
        said = event.INTERRUPT, "interrupted"
    elif name == "PostCompact":
        said = event.COMPACTION, summary_text(text(payload, "compact_summary"))
    else:
        raise payloads.unknown_event(name)
    return [(*said, "")] if said[1].strip() else []


def tool_entries(tool: str, arguments: object, call_id: str, *, failed: bool) -> list[Entry]:
    """The command that a tool call ran, or the file that it changed. Its output is never kept."""
    if tool in ("Bash", "PowerShell") and (command := text(arguments, "command")):
        return [(event.FAILED_COMMAND if failed else event.COMMAND, command, call_id)]
    if tool in ("Write", "Edit", "MultiEdit", "NotebookEdit") and not failed:
        path = text(arguments, "file_path") or text(arguments, "notebook_path")
        return [(event.FILE, path, call_id)] if path else []
    return []


def human_text(prompt: str) -> str:
    """What the person wrote, or "" for a prompt that the harness made."""
    if prompt.lstrip().startswith(_HARNESS_PROMPTS):
        return ""
    return re.sub(r"</?pasted_content\b[^<>\n]{0,80}>", "", prompt) if "<pasted_content" in prompt else prompt


def summary_text(summary: str) -> str:
    """A compaction summary without the model's working notes before it."""
    return summary.rpartition("</analysis>")[2].replace("<summary>", "").replace("</summary>", "")


def _process() -> str:
    pid = os.environ.get("CLAUDE_PID", "")
    if not pid.isdecimal():
        return ""
    from akw.base import processes

    return processes.identify(int(pid))
