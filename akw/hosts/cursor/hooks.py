"""Cursor's hook payloads. It runs the hooks in Claude Code's settings, with events and fields of its own.

akw did not ask for these events, so one that is unknown or incomplete is passed over, and is no failure.
"""

from __future__ import annotations

import json
import os
import re
import time

from akw import hosts
from akw.hosts import file_end, payloads
from akw.hosts.cursor import tools
from akw.hosts.cursor.tools import ToolCall
from akw.hosts.event import ERROR, FILE, INTERRUPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import text
from akw.hosts.tool_calls import INTERRUPTED, REFUSED, Result
from akw.hosts.tool_use import ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_COMMON_NAMES = {
    "sessionStart": "SessionStart",
    "sessionEnd": "SessionEnd",
    "beforeSubmitPrompt": "UserPromptSubmit",
    "beforeShellExecution": "PreToolUse",
    "preToolUse": "PreToolUse",
    "postToolUse": "PostToolUse",
    "postToolUseFailure": "PostToolUseFailure",
    "stop": "Stop",
    "subagentStop": "SubagentStop",
}
_WORK_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "afterShellExecution", "afterFileEdit")
_SUBAGENT_TRANSCRIPT = r"([^/\\]+)[/\\]subagents[/\\][^/\\]+$"
_REPLY_BYTES = 2_000_000
_FRESH_SECONDS = 60

TAIL_MARKS = ()


def in_common_form(payload: dict[str, Any]) -> dict[str, Any] | None:
    """The payload with the names that other hosts use, which is how the rest of this module takes it.

    None for an event outside any conversation, and for a subagent's words.
    """
    own_name = text(payload, "hook_event_name")
    name = _COMMON_NAMES.get(own_name, own_name)
    conversation = text(payload, "conversation_id") or text(payload, "session_id")
    if not conversation:
        return None
    common = payload | {"hook_event_name": name, "session_id": conversation}
    if own_name in ("beforeShellExecution", "afterShellExecution"):
        common |= {"tool_name": "Shell", "tool_input": {"command": payload.get("command")}}
    parent = _parent(payload)
    if parent in ("", conversation):
        return common
    if name not in (*_WORK_EVENTS, "SubagentStop"):
        return None
    return common | {"session_id": parent, "agent_id": conversation, "generation_id": ""}


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload) if name.startswith("Session") else RECORD
    generation = text(payload, "generation_id")
    # The command line may repeat the conversation's id here, which tells no turn from another.
    turn_id = "" if generation == payload["session_id"] or name == "SubagentStop" else generation
    folder = session_folder(payload)
    event = payloads.event_with(kind, "cursor", payload, _entries(payload, folder), folder=folder, turn_id=turn_id)
    if event and name in ("SessionStart", "UserPromptSubmit"):
        event.attended = not _is_scripted()
    return event


def answer(payload: dict[str, Any], context: str, notice: str = "") -> str:
    """Cursor shows the person a hook's words only when it refuses something, so `notice` is left out."""
    return json.dumps({"additional_context": context}, ensure_ascii=False)


def refuse(reason: str) -> str:
    return json.dumps({"permission": "deny", "user_message": reason, "agent_message": reason}, ensure_ascii=False)


def session_folder(payload: dict[str, Any]) -> str:
    """The workspace's first folder. The hook's own is that of the settings file, and tells nothing."""
    roots = payload.get("workspace_roots")
    first = roots[0] if isinstance(roots, list) and roots else None
    if isinstance(first, str) and first:
        return re.sub(r"^/(?=[A-Za-z]:)", "", first)  # Windows gives `/c:/shop`.
    return text(payload, "cwd") or hosts.named("cursor").project_folder() or os.path.expanduser("~")


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    if text(payload, "failure_type") == "permission_denied":
        return None
    return _call(payload).use(text(payload, "cwd") or session_folder(payload))


def _parent(payload: dict[str, Any]) -> str:
    """The id of the conversation that a subagent works for, where its event tells."""
    in_path = re.search(_SUBAGENT_TRANSCRIPT, text(payload, "transcript_path"))
    return text(payload, "parent_conversation_id") or (in_path[1] if in_path else "")


def _call(payload: dict[str, Any]) -> ToolCall:
    return ToolCall(text(payload, "tool_name"), payload.get("tool_input"), text(payload, "tool_use_id"))


def _entries(payload: dict[str, Any], folder: str) -> list[Entry]:
    name = text(payload, "hook_event_name")
    if name in ("PostToolUse", "PostToolUseFailure", "afterShellExecution"):
        call = _call(payload)
        return call.entries(_result(call, payload), folder)
    if name == "afterFileEdit":
        return _files([payload.get("file_path")], folder)
    if name == "SubagentStop":
        return _files(payload.get("modified_files"), folder)
    if name == "afterAgentResponse":
        return [Entry(REPLY, text(payload, "text").strip())]
    if name == "Stop":
        return [_ending(payload)]
    if name == "UserPromptSubmit":
        from akw.hosts.cursor import messages  # A tool call's event has no use for it.

        return messages.prompt_entries(text(payload, "prompt"))
    return []


def _result(call: ToolCall, payload: dict[str, Any]) -> Result:
    name = text(payload, "hook_event_name")
    if name == "afterShellExecution":
        return call.result(payload)
    if name == "PostToolUse":
        return call.result(payload.get("tool_output"))
    if text(payload, "failure_type") == "permission_denied":
        return Result(REFUSED)
    if payload.get("is_interrupt") is True or text(payload, "failure_type") == "timeout":
        return Result(INTERRUPTED)
    return call.failure(text(payload, "error_message"))


def _files(paths: object, folder: str) -> list[Entry]:
    named = [path for path in paths if path and isinstance(path, str)] if isinstance(paths, list) else []
    return [Entry(FILE, os.path.normpath(os.path.join(folder, path))) for path in named]


def _ending(payload: dict[str, Any]) -> Entry:
    """How a turn ended. The event has no reply, so that is read from the transcript."""
    status = text(payload, "status")
    if status == "aborted":
        return Entry(INTERRUPT, "interrupted")
    if status == "error":
        return Entry(ERROR, text(payload, "error_message") or "unknown")
    return Entry(REPLY, _last_reply(text(payload, "transcript_path")))


def _last_reply(transcript: str) -> str:
    """The agent's last words since the last prompt, or ""."""
    from akw.hosts.cursor import messages, plain_text

    if not file_end.size(transcript) or time.time() - os.path.getmtime(transcript) > _FRESH_SECONDS:
        return ""  # Cursor has yet to write this turn, so the last reply is an earlier turn's.
    end = file_end.last(transcript, _REPLY_BYTES).decode("utf-8-sig", "replace")
    rows = plain_text.rows(end) if transcript.endswith(".txt") else end.split("\n")
    for row in map(tools.fields, reversed(rows)):
        message = messages.message_in(row)
        if row.get("role") == "user" and messages.typed_in(payloads.content_of(message)):
            break
        if row.get("role") == "assistant" and (reply := messages.reply_in(message)):
            return reply
    return ""


def _is_scripted() -> bool:
    """Whether the host was started as `cursor-agent -p`. Neither its payloads nor its variables tell."""
    from akw.hosts import process

    arguments = process.host_arguments()
    return any("cursor-agent" in word for word in arguments) and ("-p" in arguments or "--print" in arguments)
