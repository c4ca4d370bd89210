"""Codex's tools: what a call and its result mean."""

from __future__ import annotations

import json
import os
import re

from akw.hosts import payloads, tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import ToolUse, is_refusal, patch_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELL = "Bash"
PATCH = "apply_patch"

_EXIT_LINE = r"(?m)^(?:Exit code: |Process exited with code )(-?\d{1,9})$"
_RUNNING_LINE = r"(?m)^Process running with session ID (\d+)$"
_REFUSAL = r"rejected by user|Rejected\(|\brejected: |blocked by (?:policy|\w+ hook)|approval policy is"
_FAILURE = r"(?:\w+ )?(?:verification )?(?:failed|error)\b|execution error"
_STOPPED = ("aborted", "command timed out")
_PATCH_IN_SHELL = r"""\s*(?:cd\s+["']?([^"'\n&]+?)["']?\s*&&\s*)?apply_?patch\b"""
_TIMED_OUT = 124
_HEAD_CHARS = 400


def entries(tool: str, command: str, call_id: str, cwd: str, result: Result) -> list[Entry]:
    """The command that a call ran, or the files that its patch changed."""
    if is_patch(tool, command):
        paths = [os.path.normpath(os.path.join(cwd, path)) for path in payloads.patched_files(command)]
        return tool_calls.edit(paths, call_id, result)
    return tool_calls.command(command, call_id, result) if tool == SHELL else []


def use(tool: str, command: str, folder: str) -> ToolUse | None:
    """What a call does, for rules. Codex also takes a patch that is written as a shell command."""
    if tool == PATCH:
        return ToolUse(folder, writes=patch_writes(command))
    if tool != SHELL:
        return None
    patching = re.match(_PATCH_IN_SHELL, command) if "*** Begin Patch" in command else None
    if not patching:
        return ToolUse(folder, command=command)
    writes = {os.path.join(patching[1] or "", path): new for path, new in patch_writes(command).items()}
    return ToolUse(folder, command=command, writes=writes)


def command_line(command: object) -> str:
    """A command as one would type it, whether it is given as text or as words, and without its `bash -lc`."""
    if isinstance(command, str):
        return command
    if not isinstance(command, list):
        return ""
    words = [str(word) for word in command]
    if len(words) == 3 and words[1] in ("-lc", "-c", "-Command"):
        return words[2]
    if words[:1] == [PATCH]:
        return "\n".join(words)
    import shlex  # Few commands need it, and hooks load this module.

    return shlex.join(words)


def is_patch(tool: str, command: str) -> bool:
    return tool == PATCH or command.startswith(PATCH)


def item_result(item: dict[str, Any], output: str) -> Result:
    """How a command or a patch ended, from the rollout's item for it."""
    status = keyword(item, "status")
    exit_code = item.get("exit_code")
    if status == "declined":
        return Result(REFUSED)
    if status in ("interrupted", "aborted", "cancelled"):
        return Result(INTERRUPTED, output)
    if keyword(item) == "filechange":
        return Result(FAILED if status == "failed" else SUCCEEDED)
    if status == "failed" and exit_code is None:
        # Where nobody can be asked for approval, the command fails without having run.
        return Result(FAILED, output) if output else Result(REFUSED)
    return _exited(exit_code, output)


def output_result(output: str) -> Result:
    """How a call ended, from the text that the model got. Only the lines above the command's own output tell."""
    if output.startswith("{") and (wrapped := _object_in(output)):
        details = wrapped.get("metadata")
        return _exited(details.get("exit_code") if isinstance(details, dict) else None, text(wrapped, "output"))
    if is_refusal(output):
        return Result(REFUSED)
    head, has_body, body = output.partition("Output:\n")
    head = head[:_HEAD_CHARS]
    if exit_line := re.search(_EXIT_LINE, head):
        return _exited(int(exit_line[1]), body if has_body else output)
    if head.startswith(_STOPPED) or "aborted by user" in head:
        return Result(INTERRUPTED)
    if re.search(_REFUSAL, head):
        return Result(REFUSED)
    return Result(FAILED if re.match(_FAILURE, head) else UNKNOWN, output)


def running_process(output: str) -> str:
    """The number under which a command goes on after its call has returned, or ""."""
    line = re.search(_RUNNING_LINE, output[:_HEAD_CHARS].partition("Output:\n")[0])
    return line[1] if line else ""


def answers(questions: list[dict[str, Any]], output: str, call_id: str) -> list[Entry]:
    """The person's answers to a call of `request_user_input`. One that was asked for as a secret is left out."""
    given = _object_in(output).get("answers")
    pairs = []
    for question in questions:
        answer = given.get(text(question, "id")) if isinstance(given, dict) else None
        choices = answer.get("answers") if isinstance(answer, dict) else None
        if isinstance(choices, list) and not question.get("isSecret"):
            lines = [str(choice).removeprefix("user_note: ") for choice in choices]
            pairs.append((text(question, "question"), "\n".join(lines)))
    return tool_calls.answers(pairs, call_id)


def _exited(exit_code: object, output: str) -> Result:
    if exit_code == _TIMED_OUT and output.startswith(_STOPPED):
        return Result(INTERRUPTED, output)
    return tool_calls.exited(exit_code, output)


def _object_in(output: str) -> dict[str, Any]:
    try:
        value = json.loads(output, strict=False)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
