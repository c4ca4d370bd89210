"""OpenCode's tools: what a call's state means. The plugin and the history give it in the same shape."""

from __future__ import annotations

import os

from akw.hosts import payloads, tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import RULE_TAG, ToolUse, added, is_refusal, patch_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_EDITORS = ("write", "edit", "multiedit")
_PATCHERS = ("patch", "apply_patch")
_NOTE_TAGS = ("<akw-error>", RULE_TAG)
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
    if tool in _EDITORS:
        paths = [text(arguments, "filePath")]
    elif tool in _PATCHERS:
        paths = payloads.patched_files(text(arguments, "patchText"))
    else:
        return tool_calls.reason(call_id, result)
    return tool_calls.edit([os.path.normpath(os.path.join(cwd, path)) for path in paths if path], call_id, result)


def use(tool: str, arguments: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    if tool == "bash":
        own_folder = os.path.normpath(os.path.join(folder, text(arguments, "workdir")))
        return ToolUse(own_folder, command=text(arguments, "command"))
    if tool in _PATCHERS:
        return ToolUse(folder, writes=patch_writes(text(arguments, "patchText")))
    path = text(arguments, "filePath")
    if tool == "read" and path:
        return ToolUse(folder, reads=[path])
    if tool not in _EDITORS or not path:
        return None
    listed = arguments.get("edits") if isinstance(arguments, dict) else None
    edits = listed if isinstance(listed, list) else [arguments]
    edited = "\n".join(added(text(edit, "oldString"), text(edit, "newString")) for edit in edits)
    return ToolUse(folder, writes={path: text(arguments, "content") or edited})


def _result(tool: str, state: dict[str, Any], details: dict[str, Any]) -> Result:
    if state.get("status") == "error":
        error = text(state, "error").removeprefix("Error: ")
        if is_refusal(error):
            return Result(REFUSED)
        if error.startswith(_REFUSED):
            return Result(REFUSED, reason=error.partition(_FEEDBACK)[2])
        was_stopped = details.get("interrupted") is True or error == "Tool execution aborted"
        return Result(INTERRUPTED if was_stopped else FAILED, error)
    if state.get("status") in ("pending", "running"):
        return Result(UNKNOWN)
    output = text(state, "output")
    if tool != "bash":
        return Result(SUCCEEDED, output)
    output = _without_notes(output)
    exit_code = details.get("exit")
    if exit_code is None and any(note in output[-_NOTE_CHARS:] for note in _STOPPED):
        return Result(INTERRUPTED, output)
    return tool_calls.exited(exit_code, output)


def _without_notes(output: str) -> str:
    """A command's own output. What the plugin added for the model is saved as a part of it."""
    for tag in _NOTE_TAGS:
        while output.endswith(tag.replace("<", "</")):
            output = output.rpartition(tag)[0].rstrip()
    return output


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
