"""Claude Code."""

from __future__ import annotations

import os
import re

from akw.base import locations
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

LABEL = "Claude Code"
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
AGENT_VARIABLES = ("CLAUDECODE",)
APPROVAL = ""
SANDBOX_HINT = 'If Claude Code\'s sandbox is on, add "{data}" to `sandbox.filesystem.allowWrite` in its settings.'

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

answer = payloads.additional_context


def folder() -> str:
    return locations.from_variable("CLAUDE_CONFIG_DIR", "~/.claude")


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def parse(payload: dict[str, Any]) -> Event | None:
    kind = payloads.kind_of(payload)
    entries = _entries(text(payload, "hook_event_name"), payload) if kind == RECORD else []
    # `cwd` follows the agent's `cd`; the project folder stays put.
    project_folder = os.environ.get("CLAUDE_PROJECT_DIR") or text(payload, "cwd") or os.getcwd()
    parsed = payloads.event_with(
        kind, "claude", payload, entries, folder=project_folder, turn_id=text(payload, "prompt_id")
    )
    if parsed:
        parsed.process, parsed.attended = _process(), os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
    return parsed


def _entries(name: str, payload: dict[str, Any]) -> list[Entry]:
    if name in ("PostToolUse", "PostToolUseFailure"):
        tool, call = text(payload, "tool_name"), text(payload, "tool_use_id")
        return tool_entries(tool, payload.get("tool_input"), call, failed=name == "PostToolUseFailure")
    if name in _UNUSED_EVENTS or payload.get("agent_id"):
        return []
    if name == "UserPromptSubmit":
        said = PROMPT, human_text(payloads.message(payload, "prompt"))
    elif name == "Stop":
        said = REPLY, payloads.message(payload, "last_assistant_message")
    elif name == "StopFailure":
        said = ERROR, text(payload, "last_assistant_message") or text(payload, "error") or "unknown"
    elif name == "Interrupt":
        said = INTERRUPT, "interrupted"
    elif name == "PostCompact":
        said = COMPACTION, summary_text(text(payload, "compact_summary"))
    else:
        raise payloads.unknown_event(name)
    return [Entry(*said)]


def tool_entries(tool: str, arguments: object, call_id: str, *, failed: bool) -> list[Entry]:
    """The command that a tool call ran, or the file that it changed. Its output is never kept."""
    if tool in ("Bash", "PowerShell") and (command := text(arguments, "command")):
        return [Entry(FAILED_COMMAND if failed else COMMAND, command, call_id)]
    if tool in ("Write", "Edit", "MultiEdit", "NotebookEdit") and not failed:
        path = text(arguments, "file_path") or text(arguments, "notebook_path")
        return [Entry(FILE, path, call_id)] if path else []
    return []


def human_text(prompt: str) -> str:
    """What the person wrote, or "" for a prompt that the harness made."""
    if prompt.lstrip().startswith(_HARNESS_PROMPTS):
        return ""
    if "</system-reminder>" in prompt or "</ide_" in prompt or "-hook>" in prompt:
        prompt = re.sub(r"(?s)<(system-reminder|ide_\w+|[a-z-]{1,30}-hook)>.*?(?:</\1>|\Z)", "", prompt).strip()
    return re.sub(r"</?pasted_content\b[^<>\n]{0,80}>", "", prompt) if "<pasted_content" in prompt else prompt


def summary_text(summary: str) -> str:
    """A compaction summary without the model's working notes before it."""
    return summary.rpartition("</analysis>")[2].replace("<summary>", "").replace("</summary>", "")


def _process() -> str:
    pid = os.environ.get("CLAUDE_PID", "")
    if not pid.isdecimal():
        return ""
    from akw.hosts import process

    return process.identify(int(pid))
