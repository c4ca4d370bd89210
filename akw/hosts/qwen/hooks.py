"""Qwen Code's hook payloads. They have Claude Code's events, and Gemini CLI's tools.

Its id for a prompt is not in the chat's messages, and comes again after a rewind, so turns are stored without it.
"""

from __future__ import annotations

import os
import re

from akw import hosts
from akw.hosts import file_end, payloads
from akw.hosts.event import COMPACTION, END, ERROR, INTERRUPT, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import text
from akw.hosts.qwen import tools
from akw.hosts.tool_calls import REFUSED
from akw.hosts.tool_use import REFUSAL_MARK, ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = (
    "PreToolUse",
    "PostToolBatch",
    "PreCompact",
    "SubagentStop",
    "UserPromptExpansion",
    "Notification",
    "PermissionRequest",
    "PermissionDenied",
)
_SCRIPT_OPTIONS = ("-p", "--prompt", "--input-format", "-o", "--output-format")
_RECENT_BYTES = 262_144  # The host repeats a session's title near the end of its chat.

TAIL_MARKS = (*tools.REFUSALS, tools.CANCELLED, REFUSAL_MARK, '"mid_turn_user_message"', '"rewind"')

refuse = payloads.denial


def answer(payload: dict[str, Any], context: str, notice: str = "") -> str:
    """The host turns `<` and `>` into `&lt;` and `&gt;`, so akw's tags and quotation marks are written without them."""
    context = re.sub(r"\[(/?akw-[a-z]+)\]", r"(\1)", context)  # Quoted text must not pass for a tag.
    context = re.sub(r"<(/?akw-[a-z]+)>", r"[\1]", context)
    return payloads.additional_context(payload, re.sub(r"(?m)^( *)>", r"\1|", context), notice)


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    folder = session_folder(payload)
    entries = _entries(payload, folder) if kind == RECORD else []
    if name in ("Stop", "StopFailure") and _is_last(payload):
        kind = END
    event = payloads.event_with(kind, "qwen", payload, entries, folder=folder)
    if event is None:
        return None
    event.transcript = text(payload, "transcript_path")
    if name in ("SessionStart", "UserPromptSubmit"):
        event.attended = not _is_scripted()
    if name == "Stop" or kind == END:
        event.title = _title_in(event.transcript)
    return event


def session_folder(payload: dict[str, Any]) -> str:
    return hosts.named("qwen").project_folder() or payloads.working_folder(payload)


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    tool = text(payload, "tool_name")
    if "error" in payload and tools.result_of(tool, "error", text(payload, "error")).exit_code is None:
        return None
    return tools.use(tool, payload.get("tool_input"), payloads.working_folder(payload))


def _entries(payload: dict[str, Any], folder: str) -> list[Entry]:
    name = text(payload, "hook_event_name")
    if name in ("PostToolUse", "PostToolUseFailure"):
        return _tool_entries(payload, folder, failed=name == "PostToolUseFailure")
    if payload.get("agent_id") or name in _UNUSED_EVENTS:
        return []
    if name == "UserPromptSubmit":
        return _prompt_entries(payload)
    if name == "Stop":
        reply = payloads.message(payload, "last_assistant_message")
        return [Entry(REPLY, "" if reply == "[no response text]" else reply)]
    if name == "StopFailure":
        return [Entry(ERROR, text(payload, "error_details") or text(payload, "error") or "unknown")]
    if name == "PostCompact":
        from akw.hosts.qwen import messages

        return [Entry(COMPACTION, messages.summary(text(payload, "compact_summary")))]
    raise payloads.unknown_event(name)


def _prompt_entries(payload: dict[str, Any]) -> list[Entry]:
    """The host sends this event with each tool's result too, along with whatever was typed meanwhile."""
    prompt = payloads.message(payload, "prompt")
    typed = text(payload, "submitted_prompt").strip()
    if not typed and (not prompt.strip() or _is_under_way(payload)):
        return []
    from akw.hosts.qwen import messages

    if messages.is_slash_command(typed):
        return [Entry(PROMPT, typed)]
    return messages.prompt_entries(prompt)  # What was typed has only a placeholder for a long paste.


def _is_under_way(payload: dict[str, Any]) -> bool:
    """Whether the model has already been asked about this prompt. The chat then tells what was typed since."""
    prompt_id = text(payload, "prompt_id")
    recent = file_end.last(text(payload, "transcript_path"), _RECENT_BYTES)
    return bool(prompt_id) and f'"{prompt_id}"'.encode() in recent


def _tool_entries(payload: dict[str, Any], folder: str, *, failed: bool) -> list[Entry]:
    tool = text(payload, "tool_name")
    is_stopped = payload.get("is_interrupt") is True
    if failed:
        result = tools.result_of(tool, "cancelled" if is_stopped else "error", text(payload, "error"))
    else:
        result = tools.result_of(tool, "success", text(payload.get("tool_response"), "llmContent"))
    if result.outcome == REFUSED:
        return []  # The chat has each refusal, with its id.
    call_id = text(payload, "tool_call_id") or text(payload, "tool_use_id")  # The chat has only the first.
    entries = tools.entries(tool, payload.get("tool_input"), call_id, folder, result)
    return [*entries, Entry(INTERRUPT, "interrupted")] if is_stopped and not payload.get("agent_id") else entries


def _title_in(chat: str) -> str:
    rows = file_end.rows_with(file_end.last(chat, _RECENT_BYTES), '"custom_title"')
    return next(filter(None, (text(row.get("systemPayload"), "customTitle") for row in rows)), "")


def _is_scripted() -> bool:
    """Whether the host was started as `qwen -p`, or by an SDK."""
    return not _host_options().isdisjoint(_SCRIPT_OPTIONS)


def _is_last(stop: dict[str, Any]) -> bool:
    """Whether a turn's end is that of a `qwen -p`, which sends no event when it exits."""
    tasks = stop.get("background_tasks")
    is_waiting = isinstance(tasks, list) and any(text(task, "status") == "running" for task in tasks)
    if is_waiting or stop.get("crons") or stop.get("agent_id"):
        return False
    options = _host_options()
    return not options.isdisjoint(("-p", "--prompt")) and "--input-format" not in options


def _host_options() -> set[str]:
    """The words that the host was started with, without their values. Neither its payloads nor its variables tell."""
    from akw.hosts import process

    arguments = process.host_arguments()
    is_qwen = any(os.path.basename(word) == "qwen" or "qwen-code" in word for word in arguments)
    return {word.partition("=")[0] for word in arguments} if is_qwen else set()
