"""Copilot CLI's hook payloads, in the form that it sends for events named as Claude Code names them.

They carry no id of a turn or a call, and no reply. That is read from the end of the session's log.
"""

from __future__ import annotations

import json
import os
import time

from akw import hosts
from akw.base import locations
from akw.hosts import file_end, payloads
from akw.hosts.copilot import tools
from akw.hosts.event import END, RECORD, REPLY, SUBAGENT_START, Entry, Event
from akw.hosts.payloads import text
from akw.hosts.tool_calls import REFUSED, Result
from akw.hosts.tool_use import REFUSAL_MARK, ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = ("PreToolUse", "PreCompact", "SubagentStop", "ErrorOccurred", "Notification", "PermissionRequest")
_REPLY_BYTES = 2_000_000
_STOP_BYTES = 65_536
_LOOKS = 25
_PAUSE = 0.02

TAIL_MARKS = ('"denied', '"rejected"', REFUSAL_MARK, '"abort"', '"steering"', '"ask_user"', '"exit_plan_mode"')


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    folder = session_folder(payload)
    if not name and "agentName" in payload:  # This one event always comes in the host's own form.
        return Event(SUBAGENT_START, "copilot", text(payload, "sessionId"), folder=folder)
    session_id = text(payload, "parent_agent_id") or payloads.session_id(payload)
    log = text(payload, "transcript_path") or _log_of(session_id)
    if payload.get("parent_agent_id") and not os.path.exists(log):
        return None  # A subagent's subagent does not name the session.
    kind = payloads.kind_of(payload)
    entries = _entries(payload, folder, log) if kind == RECORD else []
    event = payloads.event_with(kind, "copilot", {"session_id": session_id}, entries, folder=folder)
    if event is None:
        return None
    event.transcript = log
    if name in ("SessionStart", "UserPromptSubmit"):
        event.attended = not _is_scripted()
    if kind == END:
        event.title = _given_name(log)
    return event


def answer(payload: dict[str, Any], context: str, notice: str = "") -> str:
    return json.dumps({"additionalContext": context}, ensure_ascii=False)


def refuse(reason: str) -> str:
    return json.dumps({"permissionDecision": "deny", "permissionDecisionReason": reason}, ensure_ascii=False)


def session_folder(payload: dict[str, Any]) -> str:
    return hosts.named("copilot").project_folder() or payloads.working_folder(payload)


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    if "error" in payload:
        return None
    arguments = tools.arguments_of(payload.get("tool_input"))
    return tools.use(text(payload, "tool_name"), arguments, payloads.working_folder(payload))


def _entries(payload: dict[str, Any], folder: str, log: str) -> list[Entry]:
    name = text(payload, "hook_event_name")
    if name in ("PostToolUse", "PostToolUseFailure"):
        tool = text(payload, "tool_name")
        result = _result_of(tool, payload)
        if result.outcome == REFUSED or tool in (tools.QUESTION, tools.PLAN):
            return []  # The log has these with their ids.
        return tools.entries(tool, tools.arguments_of(payload.get("tool_input")), "", folder, result)
    if payload.get("agent_id") or name in _UNUSED_EVENTS:
        return []
    if name == "UserPromptSubmit":
        from akw.hosts.copilot import messages  # A tool call's event has no use for it.

        return messages.prompt_entries(payloads.message(payload, "prompt"))
    if name == "Stop":
        return [Entry(REPLY, payloads.message(payload, "last_assistant_message") or _last_reply(log))]
    raise payloads.unknown_event(name)


def _result_of(tool: str, payload: dict[str, Any]) -> Result:
    if "error" in payload:
        return tools.error(text(payload, "error"))
    output = text(payload.get("tool_result"), "text_result_for_llm")
    outcome = text(payload.get("tool_result"), "result_type")
    return tools.success(tool, output) if outcome in ("", "success") else tools.error(output, outcome)


def _log_of(session_id: str) -> str:
    """Where a session's events are. Only the event at a turn's end names the file."""
    home = locations.from_variable("COPILOT_HOME", "~/.copilot")
    return os.path.join(home, "session-state", os.path.basename(session_id), "events.jsonl")


def _last_reply(log: str) -> str:
    """The agent's last words since the last message to it."""
    from akw.hosts.copilot import messages

    _wait_for_stop(log)
    for line in reversed(file_end.last(log, _REPLY_BYTES).split(b"\n")):
        for event in file_end.rows_with(line, '"type"'):
            if messages.is_from_subagent(event):
                continue
            if event.get("type") == "user.message":
                return ""
            if reply := messages.reply_in(event):
                return reply
    return ""


def _wait_for_stop(log: str) -> None:
    """Wait briefly until the log tells of this hook's start. The host writes it some time after the events."""
    for _ in range(_LOOKS):
        stops = file_end.rows_with(file_end.last(log, _STOP_BYTES), '"agentStop"')
        if stops and stops[0].get("type") == "hook.start":
            return
        time.sleep(_PAUSE)


def _given_name(log: str) -> str:
    from akw.hosts.copilot import workspace

    noted = workspace.beside(log)
    return workspace.title(noted) if noted.get("user_named") == "true" else ""


def _is_scripted() -> bool:
    """Whether the host was started as `copilot -p`. Neither its payloads nor its variables tell."""
    from akw.hosts import process

    arguments = process.host_arguments()
    is_copilot = any("copilot" in word for word in arguments[:2])
    return is_copilot and any(word.partition("=")[0] in ("-p", "--prompt") for word in arguments)
