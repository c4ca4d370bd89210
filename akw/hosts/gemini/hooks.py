"""Gemini CLI. Its events carry no turn id, and its shell no session id."""

from __future__ import annotations

import os
import re

from akw.base import locations
from akw.hosts import payloads
from akw.hosts.event import COMMAND, FAILED_COMMAND, FILE, PROMPT, RECORD, REPLY, Entry, Event
from akw.hosts.payloads import text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LABEL = "Gemini CLI"
SESSION_VARIABLE = "GEMINI_SESSION_ID"
AGENT_VARIABLES = ("GEMINI_CLI",)
APPROVAL = SANDBOX_HINT = ""

_UNUSED_EVENTS = ("PreCompress", "BeforeTool", "BeforeModel", "AfterModel", "BeforeToolSelection", "Notification")

answer = payloads.additional_context


def folder() -> str:
    return os.path.join(locations.from_variable("GEMINI_CLI_HOME", "~"), ".gemini")


def hooks_file() -> str:
    return os.path.join(folder(), "settings.json")


def personas_folder() -> str:
    return os.path.join(folder(), "agents")


def parse(payload: dict[str, Any]) -> Event | None:
    name, kind = text(payload, "hook_event_name"), payloads.kind_of(payload)
    cwd = os.environ.get("GEMINI_PROJECT_DIR") or text(payload, "cwd") or os.getcwd()
    entries: list[Entry] = []
    if name == "BeforeAgent":
        entries = [Entry(PROMPT, human_text(payloads.message(payload, "prompt")))]
    elif name == "AfterAgent":
        reply = payloads.message(payload, "prompt_response")
        entries = [Entry(REPLY, "" if reply == "[no response text]" else reply)]
    elif name == "AfterTool":
        failed = isinstance(response := payload.get("tool_response"), dict) and bool(response.get("error"))
        entries = tool_entries(text(payload, "tool_name"), payload.get("tool_input"), cwd, failed=failed)
    elif kind == RECORD and name not in _UNUSED_EVENTS:
        raise payloads.unknown_event(name)
    return payloads.event_with(kind, "gemini", payload, entries, folder=cwd)


def tool_entries(tool: str, arguments: object, cwd: str, *, failed: bool) -> list[Entry]:
    if tool == "run_shell_command":
        return [Entry(FAILED_COMMAND if failed else COMMAND, text(arguments, "command"))]
    if tool in ("write_file", "replace") and not failed and (path := text(arguments, "file_path")):
        return [Entry(FILE, os.path.normpath(os.path.join(cwd, path)))]
    return []


def human_text(prompt: str) -> str:
    """Without what hooks added, which comes back inside the prompt, or the files that `@name` pulled in."""
    prompt = prompt.partition("--- Content from referenced files ---")[0]
    return re.sub(r"(?s)<(hook|session)_context>.*?(?:</\1_context>|\Z)", "", prompt).strip()
