"""OpenCode's tools: what a call's state means. The plugin and the history give it in the same shape."""

from __future__ import annotations

import os

from akw.hosts import payloads, tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REFUSED = ("The user rejected permission", "The user has specified a rule", "The user dismissed")
_FEEDBACK = "with the following feedback:"
_STOPPED = ("User aborted the command", "terminated command after exceeding timeout")
_NOTE_CHARS = 500  # The shell's own note closes the output.


def entries(tool: str, state: dict[str, Any], call_id: str, cwd: str) -> list[Entry]:
    """What is kept of a call."""
    arguments = state.get("input")
    metadata = state.get("metadata")
    details = metadata if isinstance(metadata, dict) else {}
    result = _result(tool, state, details)
    if tool == "bash":
        return tool_calls.command(text(arguments, "command"), call_id, result)
    if tool == "question" and result.outcome == SUCCEEDED:
        return tool_calls.answers(_answers(arguments, details.get("answers")), call_id)
    if tool in ("write", "edit", "multiedit"):
        paths = [text(arguments, "filePath")]
    elif tool in ("patch", "apply_patch"):
        paths = payloads.patched_files(text(arguments, "patchText"))
    else:
        return tool_calls.reason(call_id, result)
    return tool_calls.edit([os.path.normpath(os.path.join(cwd, path)) for path in paths if path], call_id, result)


def _result(tool: str, state: dict[str, Any], details: dict[str, Any]) -> Result:
    if state.get("status") == "error":
        error = text(state, "error").removeprefix("Error: ")
        if error.startswith(_REFUSED):
            return Result(REFUSED, reason=error.partition(_FEEDBACK)[2])
        was_stopped = details.get("interrupted") is True or error == "Tool execution aborted"
        return Result(INTERRUPTED if was_stopped else FAILED, error)
    if state.get("status") in ("pending", "running"):
        return Result(UNKNOWN)
    output = text(state, "output")
    if tool != "bash":
        return Result(SUCCEEDED, output)
    if output.endswith("</akw-error>"):  # The plugin's note is saved as a part of the output.
        output = output.rpartition("<akw-error>")[0].rstrip()
    exit_code = details.get("exit")
    if exit_code is None and any(note in output[-_NOTE_CHARS:] for note in _STOPPED):
        return Result(INTERRUPTED, output)
    return tool_calls.exited(exit_code, output)


def _answers(arguments: object, given: object) -> list[tuple[str, str]]:
    """Each question with the choices that the person made or typed."""
    questions = arguments.get("questions") if isinstance(arguments, dict) else None
    if not isinstance(questions, list) or not isinstance(given, list):
        return []
    return [
        (text(question, "question"), ", ".join(map(str, choices)))
        for question, choices in zip(questions, given, strict=False)
        if isinstance(choices, list)
    ]
