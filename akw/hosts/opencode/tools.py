"""OpenCode's tools: what a call's state means. The plugin and the history give it in the same shape.

OpenCode 2 renamed `bash` to `shell` and `filePath` to `path`. It gives output as a list, and an error as an object.
"""

from __future__ import annotations

import os
import re

from akw.hosts import payloads, tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import RULE_TAG, ToolUse, added, is_refusal, patch_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELLS = ("bash", "shell")
_EDITORS = ("write", "edit", "multiedit")
_PATCHERS = ("patch", "apply_patch")
_NOTE_TAGS = ("<akw-error>", RULE_TAG)
_REFUSED = ("The user rejected permission", "The user has specified a rule", "The user dismissed", "The user declined")
_REFUSED_BY_HOST = ("Permission denied: ", "This non-interactive run cannot ask")
_ENDING = r"Exited with code \S+|Killed by \w+|Timed out before completion"
_FEEDBACK = "with the following feedback:"
_STOPPED = ("User aborted the command", "terminated command after exceeding timeout")
_NOTE_CHARS = 500  # The shell's own note closes the output.


def entries(tool: str, state: dict[str, Any], call_id: str, cwd: str) -> list[Entry]:
    """What is kept of a call."""
    arguments = state.get("input")
    metadata = state.get("metadata")
    details = metadata if isinstance(metadata, dict) else {}
    result = _result(tool, state, details)
    if tool in SHELLS:
        return tool_calls.command(text(arguments, "command"), call_id, result)
    if tool == "question" and result.outcome == SUCCEEDED:
        return tool_calls.answers(_answers(arguments, details.get("answers")), call_id)
    if tool in _EDITORS:
        paths = [_path(arguments)]
    elif tool in _PATCHERS:
        paths = payloads.patched_files(text(arguments, "patchText"))
    else:
        return tool_calls.reason(call_id, result)
    return tool_calls.edit([os.path.normpath(os.path.join(cwd, path)) for path in paths if path], call_id, result)


def use(tool: str, arguments: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    if tool in SHELLS:
        own_folder = os.path.normpath(os.path.join(folder, text(arguments, "workdir")))
        return ToolUse(own_folder, command=text(arguments, "command"))
    if tool in _PATCHERS:
        return ToolUse(folder, writes=patch_writes(text(arguments, "patchText")))
    path = _path(arguments)
    if tool == "read" and path:
        return ToolUse(folder, reads=[path])
    if tool not in _EDITORS or not path:
        return None
    listed = arguments.get("edits") if isinstance(arguments, dict) else None
    edits = listed if isinstance(listed, list) else [arguments]
    edited = "\n".join(added(text(edit, "oldString"), text(edit, "newString")) for edit in edits)
    return ToolUse(folder, writes={path: text(arguments, "content") or edited})


def output_of(state: dict[str, Any]) -> str:
    """What a tool printed, without the line in which OpenCode 2 says how a command ended."""
    content = state.get("content")
    if not isinstance(content, list):
        return text(state, "output")
    texts = [text(part, "text") for part in content]
    return "\n\n".join(each for each in texts if each and not re.fullmatch(_ENDING, each))


def _path(arguments: object) -> str:
    return text(arguments, "filePath") or text(arguments, "path")


def _result(tool: str, state: dict[str, Any], details: dict[str, Any]) -> Result:
    if state.get("status") == "error":
        return _failure(state, details)
    if state.get("status") in ("pending", "streaming", "running"):
        return Result(UNKNOWN)
    output = output_of(state)
    if tool not in SHELLS:
        return Result(SUCCEEDED, output)
    output = _without_notes(output)
    exit_code = details.get("exit")
    was_stopped = exit_code is None and any(note in output[-_NOTE_CHARS:] for note in _STOPPED)
    if was_stopped or details.get("timeout") is True:
        return Result(INTERRUPTED, output)
    if details.get("signal"):
        return Result(FAILED, output)
    return tool_calls.exited(exit_code, output)


def _failure(state: dict[str, Any], details: dict[str, Any]) -> Result:
    """The result of a call that gave an error in place of output."""
    error = (text(state, "error") or text(state.get("error"), "message")).removeprefix("Error: ")
    kind = text(state.get("error"), "type")
    if is_refusal(error):
        return Result(REFUSED)
    if error.startswith(_REFUSED):
        return Result(REFUSED, reason=error.partition(_FEEDBACK)[2])
    if kind == "permission.rejected":
        return Result(REFUSED, reason="" if error.startswith(_REFUSED_BY_HOST) else error)
    was_stopped = details.get("interrupted") is True or error == "Tool execution aborted"
    return Result(INTERRUPTED if was_stopped or kind in ("aborted", "tool.interrupted") else FAILED, error)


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
