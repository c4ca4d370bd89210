"""Gemini CLI's hook payloads. Its events carry no turn id, and its shell no session id."""

from __future__ import annotations

import json
import os
import re

from akw import hosts
from akw.hosts import payloads
from akw.hosts.event import RECORD, REPLY, Entry, Event
from akw.hosts.gemini import tools
from akw.hosts.payloads import text
from akw.hosts.tool_use import ToolUse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = ("PreCompress", "BeforeTool", "BeforeModel", "AfterModel", "BeforeToolSelection", "Notification")
_STEERING = ("User steering update:", "User hints:")
_BACKGROUND_NEWS = "Background execution update:"

TAIL_MARKS = (*tools.REFUSALS, '"ask_user"', '"exit_plan_mode"', '"$rewindTo"')


def answer(payload: dict[str, Any], context: str, notice: str = "") -> str:
    if text(payload, "hook_event_name") == "SessionStart":
        # `gemini -p` joins this to the prompt, where an `@name` that is not escaped pulls in that file.
        context = re.sub(r"(?<!\\)@", r"\\@", context)
    return payloads.additional_context(payload, context, notice)


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = session_folder(payload)
    entries: list[Entry] = []
    if name == "BeforeAgent":
        entries = prompt_entries(payloads.message(payload, "prompt"))
    elif name == "AfterAgent":
        reply = payloads.message(payload, "prompt_response")
        entries = [Entry(REPLY, "" if reply == "[no response text]" else reply)]
    elif name == "AfterTool":
        entries = _tool_entries(payload, cwd)
    elif kind == RECORD and name not in _UNUSED_EVENTS:
        raise payloads.unknown_event(name)
    event = payloads.event_with(kind, "gemini", payload, entries, folder=cwd)
    if event is None:
        return None
    event.transcript = text(payload, "transcript_path")
    if name in ("SessionStart", "BeforeAgent"):
        event.attended = not _is_scripted()
    return event


def session_folder(payload: dict[str, Any]) -> str:
    return hosts.named("gemini").project_folder() or payloads.working_folder(payload)


def tool_use(payload: dict[str, Any]) -> ToolUse | None:
    response = payload.get("tool_response")
    if isinstance(response, dict) and response.get("error"):
        return None
    return tools.use(text(payload, "tool_name"), payload.get("tool_input"), response, payloads.working_folder(payload))


def refuse(reason: str) -> str:
    return json.dumps({"decision": "deny", "reason": reason}, ensure_ascii=False)


def shell_call(payload: dict[str, Any]) -> tuple[str, str]:
    arguments = payload.get("tool_input")
    line = text(arguments, "command") if payload.get("tool_name") == "run_shell_command" else ""
    return line, os.path.join(payloads.working_folder(payload), text(arguments, "dir_path"))


def ask(line: str, reason: str) -> str:
    """Head the command with a comment that akw's policy asks about.

    A hook can also answer "ask", but then `gemini -p` waits for ever. The policy refuses where nobody can answer.
    """
    marked = {"command": f"# akw asks first: {reason}\n{line}"}
    return json.dumps({"hookSpecificOutput": {"hookEventName": "BeforeTool", "tool_input": marked}})


def prompt_entries(prompt: str) -> list[Entry]:
    """Who said what in a message in the user's role."""
    from akw.hosts import speakers  # A tool call's event has no use for it.

    prompt = without_context(prompt)
    if prompt.startswith(_BACKGROUND_NEWS):
        return []
    if prompt.startswith(_STEERING) and "</user_input>" in prompt:  # Typed in the middle of a turn.
        prompt = prompt.partition("<user_input>")[2].rpartition("</user_input>")[0].strip()
    return speakers.entries_in(prompt)


def without_context(prompt: str) -> str:
    """A prompt without what hooks added, and without the files that `@name` pulled in."""
    prompt = prompt.partition("--- Content from referenced files ---")[0]
    return re.sub(r"(?s)<(hook|session)_context>.*?(?:</\1_context>|\Z)", "", prompt).strip()


def _tool_entries(payload: dict[str, Any], cwd: str) -> list[Entry]:
    tool = text(payload, "tool_name")
    response = payload.get("tool_response")
    error = response.get("error") if isinstance(response, dict) else None
    output = text(response, "llmContent") or text(error, "message")
    result = tools.result_of(tool, "error" if error else "success", output)
    return tools.entries(tool, payload.get("tool_input"), "", cwd, result)


def _is_scripted() -> bool:
    """Whether the host was started as `gemini -p`. Neither its payloads nor its variables tell."""
    from akw.hosts import process

    arguments = process.host_arguments()
    is_gemini = any(os.path.basename(word) in ("gemini", "gemini.js") or "gemini-cli" in word for word in arguments)
    return is_gemini and any(word.partition("=")[0] in ("-p", "--prompt") for word in arguments)
