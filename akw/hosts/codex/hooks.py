"""Codex's hook payloads."""

from __future__ import annotations

import os

from akw.hosts import file_end, payloads, tool_calls
from akw.hosts.codex import tools
from akw.hosts.event import END, INTERRUPT, RECORD, SUBAGENT_START, Entry, Event
from akw.hosts.payloads import text
from akw.hosts.tool_calls import Result
from akw.hosts.tool_use import REFUSAL_MARK, ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = ("PreToolUse", "PreCompact", "PostCompact", "SubagentStop", "PermissionRequest")
_NEAR_BYTES = 131_072
_FAR_BYTES = 4_000_000  # A command's item holds its output.

TAIL_MARKS = (
    '"declined"',
    '"failed"}',  # With no exit code after it.
    REFUSAL_MARK,
    "rejected by user",
    "aborted by user",
    '"Plan"',
    '"verified_answer"',
    '{\\"answers\\"',
    '"thread_rolled_back"',
)

answer = payloads.additional_context
refuse = payloads.denial


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = payloads.working_folder(payload)
    is_subagent = bool(payload.get("agent_id"))
    entries: list[Entry] = []
    if name == "PostToolUse":
        command = text(payload.get("tool_input"), "command")
        call_id = text(payload, "tool_use_id")
        entries = tools.entries(text(payload, "tool_name"), command, call_id, cwd, _result(payload))
    elif (is_subagent and kind != SUBAGENT_START) or name in _UNUSED_EVENTS:
        return None
    elif name in ("UserPromptSubmit", "Stop"):
        entries = _message_entries(name, payload)
    elif name == "Interrupt":
        entries = [Entry(INTERRUPT, "interrupted")]
    elif kind == RECORD:
        raise payloads.unknown_event(name)
    turn_id = "" if is_subagent else text(payload, "turn_id")  # A subagent's work joins the turn that started it.
    event = payloads.event_with(kind, "codex", payload, entries, folder=session_folder(payload), turn_id=turn_id)
    if event is None and name == "Stop":
        # A turn that ends with a plan may have no reply, and the plan is in the rollout's tail.
        event = Event(RECORD, "codex", payloads.session_id(payload), folder=cwd, turn_id=turn_id)
    if event and not is_subagent:
        _add_from_rollout(event, name, text(payload, "transcript_path"))
    return event


def session_folder(payload: dict[str, Any]) -> str:
    """A command's event has the command's own folder as `cwd`. The rollout has the turn's, or else the session's."""
    cwd = payloads.working_folder(payload)
    if payload.get("tool_name") != tools.SHELL:
        return cwd
    rollout = text(payload, "transcript_path")
    rows = file_end.rows_with(file_end.last(rollout, _NEAR_BYTES), '"turn_context"')
    rows = rows or file_end.rows_with(file_end.read(rollout, 0, _NEAR_BYTES), '"session_meta"')[::-1]
    return next(filter(None, (text(_payload_of(row), "cwd") for row in rows)), cwd)


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    command = text(payload.get("tool_input"), "command")
    return tools.use(text(payload, "tool_name"), command, payloads.working_folder(payload))


def _message_entries(name: str, payload: dict[str, Any]) -> list[Entry]:
    from akw.hosts.codex import messages  # A tool call's event has no use for it.

    if name == "UserPromptSubmit":
        return messages.prompt_entries(payloads.message(payload, "prompt"))
    return _slow_commands(payload) + messages.reply_entries(payloads.message(payload, "last_assistant_message"))


def _add_from_rollout(event: Event, name: str, rollout: str) -> None:
    event.transcript = rollout
    if name in ("SessionStart", "UserPromptSubmit"):
        event.attended = not _is_scripted(rollout)
    elif name == "Stop" or event.kind == END:
        from akw.hosts.codex import threads

        event.title = threads.name_of(rollout, event.group_id)


def _result(payload: dict[str, Any]) -> Result:
    """How a call ended. The payload has only its output, and the rollout has the exit code by now."""
    output = text(payload, "tool_response")
    call_id = text(payload, "tool_use_id")
    for count in (_NEAR_BYTES, _FAR_BYTES):
        for row in file_end.rows_with(file_end.last(text(payload, "transcript_path"), count), call_id):
            item = _payload_of(row).get("item")
            if isinstance(item, dict) and item.get("id") == call_id:
                return tools.item_result(item, output)
            if _payload_of(row).get("call_id") == call_id and "exit_code" in _payload_of(row):
                return tools.item_result(_payload_of(row), output)
    if payload.get("tool_name") == tools.PATCH or output.startswith(("Exit code: ", "Chunk ID: ", '{"output"')):
        return tools.output_result(output)
    return tools.item_result({}, output)


def _slow_commands(payload: dict[str, Any]) -> list[Entry]:
    """The turn's commands that ended after their call had returned. They fire a hook only if the agent polls them."""
    end = file_end.last(text(payload, "transcript_path"), _FAR_BYTES)
    slow_calls = {text(_payload_of(row), "call_id") for row in file_end.rows_with(end, "Process running with session")}
    if not slow_calls:
        return []
    entries = []
    for row in reversed(file_end.rows_with(end, '"CommandExecution"')):
        item = _payload_of(row).get("item")
        is_of_turn = text(_payload_of(row), "turn_id") == text(payload, "turn_id")
        if is_of_turn and isinstance(item, dict) and text(item, "id") in slow_calls:
            result = tools.item_result(item, text(item, "aggregated_output"))
            entries += tool_calls.command(tools.command_line(item.get("command")), text(item, "id"), result)
    return entries


def _is_scripted(rollout: str) -> bool:
    """Whether a program runs the session. The latest turn tells best, since a person may resume a script's thread."""
    from akw.hosts.codex import threads

    for row in file_end.rows_with(file_end.last(rollout, _NEAR_BYTES), '"turn_trigger"'):
        is_scripted = threads.is_scripted_turn(_payload_of(row))
        if is_scripted is not None:
            return is_scripted
    if headers := file_end.rows_with(file_end.read(rollout, 0, _NEAR_BYTES), '"session_meta"'):
        return threads.is_script(_payload_of(headers[-1]))
    from akw.hosts import process

    program, *arguments = process.host_arguments() or [""]
    return os.path.basename(program).startswith("codex") and "exec" in arguments


def _payload_of(row: dict[str, Any]) -> dict[str, Any]:
    payload = row.get("payload")
    return payload if isinstance(payload, dict) else {}
