"""Copilot CLI's tools: what a call and its result mean. Its hooks give some of them Claude Code's names."""

from __future__ import annotations

import json
import os
import re

from akw.hosts import payloads, tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import ToolUse, added, is_refusal, patch_writes

SHELLS = ("bash", "powershell", "Bash")
QUESTION = "ask_user"
PLAN = "exit_plan_mode"

_EDITORS = ("create", "edit", "str_replace", "insert", "str_replace_editor", "apply_patch", "Write", "Edit")
_READERS = ("view", "Read")
_OWN_FILE = r"[/\\]session-state[/\\][0-9a-f-]{36}[/\\]"
_DENIED = (
    "The user rejected",
    "The tool call required approval",
    "Permission to run this tool was denied",
    "Permission denied and could not request",
    "Denied by ",
)
_EXIT_LINE = r"<(?:exited|(?:\w+ )*shellId: \S+ (?:completed|exited)) with exit code (-?\d{1,10})>"
_RUNNING_LINE = r"<command (?:with \w+: \S+ (?:is still running|moved to)|started in)"
_ANSWER_LABEL = r"User (?:responded|selected):\s*"
_FEEDBACK_LABEL = "User feedback:"
_FEEDBACK_FOOTER = "\n\nPlease update the plan"


def arguments_of(given: object) -> object:
    """A call's arguments. Some versions give them as JSON text, and a patch is plain text."""
    if not isinstance(given, str) or not given.startswith("{"):
        return given
    try:
        return json.loads(given)
    except (ValueError, RecursionError):
        return given


def entries(tool: str, arguments: object, call_id: str, folder: str, result: Result) -> list[Entry]:
    """What is kept of a call."""
    if tool in SHELLS:
        return tool_calls.command(text(arguments, "command"), call_id, result)
    if _is_edit(tool, arguments):
        named = payloads.patched_files(_patch_in(arguments)) or [_path_in(arguments)]
        paths = [os.path.normpath(os.path.join(folder, path)) for path in named if path]
        return tool_calls.edit([path for path in paths if not re.search(_OWN_FILE, path)], call_id, result)
    if tool == QUESTION and (label := re.match(_ANSWER_LABEL, result.output)):
        question = text(arguments, "question") or text(arguments, "message")
        return tool_calls.answers([(question, result.output[label.end() :])], call_id)
    if tool == PLAN and result.outcome != FAILED:
        is_approved = result.output.startswith("Plan approved")
        feedback = result.output.partition(_FEEDBACK_LABEL)[2].partition(_FEEDBACK_FOOTER)[0]
        verdict = Result(SUCCEEDED if is_approved else REFUSED, reason=result.reason or feedback)
        return tool_calls.plan(text(arguments, "summary") or text(arguments, "plan"), call_id, verdict)
    return tool_calls.reason(call_id, result)


def use(tool: str, arguments: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    path = _path_in(arguments)
    if tool in SHELLS:
        return ToolUse(folder, command=text(arguments, "command"))
    if not _is_edit(tool, arguments):
        return ToolUse(folder, reads=[path]) if path and tool in (*_READERS, *_EDITORS) else None
    if patch := _patch_in(arguments):
        return ToolUse(folder, writes=patch_writes(patch))
    edited = added(text(arguments, "old_str"), text(arguments, "new_str"))
    return ToolUse(folder, writes={path: text(arguments, "file_text") or edited}) if path else None


def success(tool: str, output: str) -> Result:
    """The result of a call that ran. The host counts a command as a success whatever its exit code."""
    if tool not in SHELLS:
        return Result(SUCCEEDED, output)
    printed, _, last_line = output.rstrip().rpartition("\n")
    if exit_line := re.search(rf"{_EXIT_LINE}\Z", last_line):
        return tool_calls.exited(int(exit_line[1]), f"{printed}\n{last_line[: exit_line.start()]}")
    return Result(UNKNOWN if re.match(_RUNNING_LINE, last_line) else SUCCEEDED, output)


def error(message: str, code: str = "") -> Result:
    """The result of a call that the host called a failure."""
    if is_refusal(message):
        return Result(REFUSED)
    if code in ("denied", "rejected") or message.startswith(_DENIED):
        is_by_user = message.startswith("The user")
        return Result(REFUSED, reason=message.partition(_FEEDBACK_LABEL)[2] if is_by_user else "")
    if code in ("aborted", "cancelled", "timeout"):
        return Result(INTERRUPTED)
    ran = success(SHELLS[0], message)
    return ran if ran.outcome == FAILED else Result(FAILED, message)


def _is_edit(tool: str, arguments: object) -> bool:
    """Older versions have one tool that both shows and changes files."""
    return tool in _EDITORS and text(arguments, "command") != "view"


def _path_in(arguments: object) -> str:
    return text(arguments, "path") or text(arguments, "file_path")


def _patch_in(arguments: object) -> str:
    return arguments if isinstance(arguments, str) else text(arguments, "input") or text(arguments, "patch")
