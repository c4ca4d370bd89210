"""Codex."""

from __future__ import annotations

import os

from akw.base import locations
from akw.hosts import payloads
from akw.hosts.event import COMMAND, FILE, INTERRUPT, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LABEL = "Codex"
SESSION_VARIABLE = "CODEX_THREAD_ID"
AGENT_VARIABLES = ("CODEX_SESSION_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
APPROVAL = "Start Codex and approve akw's hooks on its review screen (/hooks). Until then it skips them silently."
SANDBOX_HINT = (
    "Codex's sandbox keeps the data folder read-only. Use akw's MCP tools instead, or add \"{data}\" to "
    "`writable_roots` under [sandbox_workspace_write] in Codex's config.toml."
)

_UNUSED_EVENTS = ("PreToolUse", "PreCompact", "PostCompact", "SubagentStart", "SubagentStop", "PermissionRequest")

answer = payloads.additional_context


def folder() -> str:
    return locations.from_variable("CODEX_HOME", "~/.codex")


def hooks_file() -> str:
    return os.path.join(folder(), "hooks.json")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def parse(payload: dict[str, Any]) -> Event | None:
    name, cwd = text(payload, "hook_event_name"), text(payload, "cwd") or os.getcwd()
    kind = payloads.kind_of(payload)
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
    if tool == "apply_patch" or command.startswith("apply_patch"):
        paths = payloads.patched_files(command)
        return [Entry(FILE, os.path.normpath(os.path.join(cwd, path)), call_id) for path in paths]
    return [Entry(COMMAND, command, call_id)] if tool == "Bash" else []


def human_text(prompt: str) -> str:
    """The editor extension puts its own context before the request."""
    if prompt.startswith("# Context from my IDE"):
        return prompt.partition("## My request for Codex:")[2].strip()
    return "" if prompt.lstrip().startswith(("<subagent_notification>", "<hook_prompt")) else prompt
