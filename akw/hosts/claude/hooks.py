"""Claude Code's hook payloads."""

from __future__ import annotations

import json
import os
import re

from akw import hosts
from akw.hosts import payloads
from akw.hosts.claude import tools
from akw.hosts.event import COMPACTION, END, ERROR, INTERRUPT, PEER, PROMPT, RECORD, REPLY, SUBAGENT_START, Entry, Event
from akw.hosts.payloads import text
from akw.hosts.tool_use import REFUSAL_MARK, ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = (
    "PreToolUse",
    "PreCompact",
    "PostToolBatch",
    "SubagentStop",
    "UserPromptExpansion",
    "Notification",
    "PermissionRequest",
)
_HARNESS_PROMPTS = (
    tools.TASK_NOTICE,
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted",
    "Stop hook feedback:",
)
_PEER_OPENING = "Another Claude session sent a message"
_HARNESS_BLOCK = r"(?s)<(system-reminder|ide_\w+|[a-z-]{1,30}-hook)>.*?(?:(</\1>)|\Z)"
_PASTE_TAG = r"</?pasted_content\b[^<>\n]{0,80}>"
_IMAGE_NOTE = r"(?m)^\[Image: (?:source:|original) [^\n]*\]$"
_TITLE_BYTES = 262_144  # The host repeats a session's title near the end of its transcript.

TAIL_MARKS = (
    tools.USER_REFUSED,
    tools.TASK_NOTICE,
    REFUSAL_MARK,
    '"toolDenialKind"',
    "Permission to use ",
    '"pr-link"',
    '__AskUserQuestion"',
    # Older clients send no event for an interruption, or for a message that is typed during a turn.
    "[Request interrupted",
    '"remove"',
    '"queued_command"',
)

answer = payloads.additional_context
refuse = payloads.denial


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = SUBAGENT_START if name == "SubagentStart" else payloads.kind_of(payload)
    entries = _entries(payload) if kind == RECORD else []
    folder = session_folder(payload)
    event = payloads.event_with(kind, "claude", payload, entries, folder=folder, turn_id=text(payload, "prompt_id"))
    if event is None:
        return None
    event.process = _host_process()
    is_unattended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    event.attended = not (is_unattended or is_script(os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")))
    event.transcript = text(payload, "transcript_path")
    if name == "Stop" or kind == END:
        event.title = _title_in(event.transcript)
    return event


def session_folder(payload: dict[str, Any]) -> str:
    # `cwd` follows the agent's `cd`; the project folder stays put.
    return hosts.named("claude").project_folder() or payloads.working_folder(payload)


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    return tools.use(text(payload, "tool_name"), payload.get("tool_input"), payloads.working_folder(payload))


def is_script(entrypoint: str) -> bool:
    """Whether a program started the session: with `claude -p`, through an SDK, or in a CI job."""
    return entrypoint.startswith("sdk") or entrypoint in ("mcp", "claude-code-github-action")


def shell_call(payload: dict[str, Any]) -> tuple[str, str]:
    line = text(payload.get("tool_input"), "command") if payload.get("tool_name") == "Bash" else ""
    return line, payloads.working_folder(payload)


def ask(line: str, reason: str) -> str:
    decision = {"hookEventName": "PreToolUse", "permissionDecision": "ask", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": decision})


def _entries(payload: dict[str, Any]) -> list[Entry]:
    name = text(payload, "hook_event_name")
    if name in ("PostToolUse", "PostToolUseFailure"):
        return _tool_entries(payload, failed=name == "PostToolUseFailure")
    is_subagent = bool(payload.get("agent_id"))
    if is_subagent or name in _UNUSED_EVENTS:
        return []
    if name == "UserPromptSubmit":
        return prompt_entries(payloads.message(payload, "prompt"))
    if name == "Stop":
        return [Entry(REPLY, payloads.message(payload, "last_assistant_message"))]
    if name == "StopFailure":
        return [Entry(ERROR, text(payload, "last_assistant_message") or text(payload, "error") or "unknown")]
    if name == "Interrupt":
        return [Entry(INTERRUPT, "interrupted")]
    if name == "PostCompact":
        return [Entry(COMPACTION, summary_text(text(payload, "compact_summary")))]
    raise payloads.unknown_event(name)


def _tool_entries(payload: dict[str, Any], *, failed: bool) -> list[Entry]:
    response = payload.get("tool_response")
    if failed:
        result = tools.error(text(payload, "error"), payload)
    else:
        streams = filter(None, [text(response, "stdout"), text(response, "stderr"), tools.text_of(response)])
        result = tools.success("\n".join(streams), response)
    call_id = text(payload, "tool_use_id")
    return tools.entries(text(payload, "tool_name"), payload.get("tool_input"), call_id, result, response)


def prompt_entries(prompt: str) -> list[Entry]:
    """Who said what in a message in the user's role. One that the harness made has no entries."""
    from akw.hosts import speakers  # A tool call's event has no use for it.

    if prompt.lstrip().startswith(_HARNESS_PROMPTS):
        return []
    # The plain tests spare most prompts the time that it takes to compile a pattern.
    if "</system-reminder>" in prompt or "</ide_" in prompt or "-hook>" in prompt:
        prompt = re.sub(_HARNESS_BLOCK, lambda block: "" if block[2] else block[0], prompt).strip()
    if "<pasted_content" in prompt:
        prompt = re.sub(_PASTE_TAG, "", prompt)
    if "[Image: " in prompt:
        prompt = re.sub(_IMAGE_NOTE, "", prompt)
    if prompt.startswith(_PEER_OPENING):
        return peer_entries(prompt)
    return speakers.entries_in(prompt)


def peer_entries(message: str) -> list[Entry]:
    """A message that is known to be another agent's, without the harness's words around it."""
    from akw.hosts import speakers

    entries = speakers.entries_in(message)
    return [entry for entry in entries if entry.kind == PEER] or [
        Entry(PEER, entry.text) for entry in entries if entry.kind == PROMPT
    ]


def summary_text(summary: str) -> str:
    """A compaction summary without the model's working notes before it."""
    return summary.rpartition("</analysis>")[2].replace("<summary>", "").replace("</summary>", "")


def _title_in(transcript: str) -> str:
    """The name that the person gave the session, or else the one that the host did."""
    from akw.hosts import file_end

    end = file_end.last(transcript, _TITLE_BYTES)
    for key in ("customTitle", "aiTitle"):
        for row in file_end.rows_with(end, f'"{key}"'):
            if text(row, key):
                return text(row, key)
    return ""


def _host_process() -> str:
    pid = os.environ.get("CLAUDE_PID", "")
    if not pid.isdecimal():
        return ""
    from akw.hosts import process

    return process.identify(int(pid))
