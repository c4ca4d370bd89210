"""Gemini CLI's hook payloads. Its events carry no turn id, and its shell no session id."""

from __future__ import annotations

import json
import os
import re

from akw import hosts
from akw.hosts import payloads
from akw.hosts.event import COMMAND, FAILED_COMMAND, FILE, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_UNUSED_EVENTS = ("PreCompress", "BeforeTool", "BeforeModel", "AfterModel", "BeforeToolSelection", "Notification")

TAIL_MARKS = ()

answer = payloads.additional_context


def parse(payload: dict[str, Any]) -> Event | None:
    name = text(payload, "hook_event_name")
    kind = payloads.kind_of(payload)
    cwd = hosts.named("gemini").project_folder() or payloads.working_folder(payload)
    entries: list[Entry] = []
    if name == "BeforeAgent":
        entries = [Entry(PROMPT, human_text(payloads.message(payload, "prompt")))]
    elif name == "AfterAgent":
        reply = payloads.message(payload, "prompt_response")
        entries = [Entry(REPLY, "" if reply == "[no response text]" else reply)]
    elif name == "AfterTool":
        response = payload.get("tool_response")
        failed = isinstance(response, dict) and bool(response.get("error"))
        entries = tool_entries(text(payload, "tool_name"), payload.get("tool_input"), cwd, failed=failed)
    elif kind == RECORD and name not in _UNUSED_EVENTS:
        raise payloads.unknown_event(name)
    return payloads.event_with(kind, "gemini", payload, entries, folder=cwd)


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


def tool_entries(tool: str, arguments: object, cwd: str, *, failed: bool) -> list[Entry]:
    """The command that a tool call ran, or the file that it changed."""
    if tool == "run_shell_command":
        return [Entry(FAILED_COMMAND if failed else COMMAND, text(arguments, "command"))]
    path = text(arguments, "file_path")
    if tool in ("write_file", "replace") and path and not failed:
        return [Entry(FILE, os.path.normpath(os.path.join(cwd, path)))]
    return []


def human_text(prompt: str) -> str:
    """What the person wrote. The prompt also holds what hooks added, and the files that `@name` pulled in."""
    prompt = prompt.partition("--- Content from referenced files ---")[0]
    return re.sub(r"(?s)<(hook|session)_context>.*?(?:</\1_context>|\Z)", "", prompt).strip()
