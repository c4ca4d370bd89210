"""Qwen Code's tools: what a call and its result mean. Its hooks and its chats give the same texts."""

from __future__ import annotations

import os
import re

from akw.hosts import tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import mappings, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import ToolUse, added, is_refusal

SHELL = "run_shell_command"
CANCELLED = "[Operation Cancelled]"
REFUSALS = (
    "User did not allow",
    "permission was declined",
    "denied by permission rules",
    "Permission denied by",
    "execution blocked",
    "blocked by plan mode",
)

_EDITORS = ("write_file", "edit", "replace", "notebook_edit")
_PLAN_FILE = r"\.qwen[/\\]plans[/\\]"
_STOPPED = ("Command was cancelled", "Command timed out", "Command was automatically cancelled")
_IN_BACKGROUND = ("Background shell started", "Background command started", "Foreground command ")
_CLOSING_LINES = r"\nExit Code: (\S+)(?:\nSignal: (\S+))?"
_ANSWERED = "User has provided the following answers:"


def entries(tool: str, arguments: object, call_id: str, folder: str, result: Result) -> list[Entry]:
    """What is kept of a call."""
    if tool == SHELL:
        return tool_calls.command(text(arguments, "command"), call_id, result)
    path = _path_in(arguments)
    if tool in _EDITORS and path and not re.search(_PLAN_FILE, path):
        return tool_calls.edit([os.path.normpath(os.path.join(folder, path))], call_id, result)
    if tool == "exit_plan_mode" and result.outcome != FAILED:
        is_approved = result.outcome == SUCCEEDED and "not approved" not in result.output
        return tool_calls.plan(text(arguments, "plan"), call_id, Result(SUCCEEDED if is_approved else REFUSED))
    if tool == "ask_user_question" and result.output.startswith(_ANSWERED):
        return tool_calls.answers(_answers(arguments, result.output), call_id)
    return []


def use(tool: str, arguments: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    if tool == SHELL:
        own_folder = os.path.normpath(os.path.join(folder, text(arguments, "directory")))
        return ToolUse(own_folder, command=text(arguments, "command"))
    path = _path_in(arguments)
    if tool == "read_file" and path:
        return ToolUse(folder, reads=[path])
    if tool in _EDITORS and path:
        edited = added(text(arguments, "old_string"), text(arguments, "new_string"))
        return ToolUse(folder, writes={path: text(arguments, "content") or text(arguments, "new_source") or edited})
    return None


def result_of(tool: str, status: str, output: str) -> Result:
    """How a call ended. Older versions give the status "success" whenever a command ran, whatever became of it."""
    if tool == SHELL and (ran := _shell_result(output)):
        return ran
    if status == "success":
        return Result(SUCCEEDED, output)
    if is_refusal(output) or any(words in output.partition("\n")[0] for words in REFUSALS):
        return Result(REFUSED)
    if status == "cancelled" or output.startswith(CANCELLED):
        return Result(INTERRUPTED)
    return Result(FAILED if status == "error" else UNKNOWN, output)


def _shell_result(output: str) -> Result | None:
    """What the host says of a command that it started. Only the last closing lines count, as output may hold any."""
    if output.startswith(_STOPPED):
        return Result(INTERRUPTED)
    if output.startswith(_IN_BACKGROUND):
        return Result(UNKNOWN)
    closings = list(re.finditer(_CLOSING_LINES, f"\n{output}"))
    if not closings:
        return None
    exit_code, signal = closings[-1].groups("(none)")
    if signal not in ("(none)", "0"):
        return Result(INTERRUPTED)
    report = output[: closings[-1].start()].rstrip().removesuffix("Error: (none)")
    printed = re.split(r"(?m)^(?:Output|Stdout): ", report, maxsplit=1)[-1]
    return tool_calls.exited(int(exit_code) if re.fullmatch(r"-?\d{1,10}", exit_code) else None, printed)


def _path_in(arguments: object) -> str:
    return text(arguments, "file_path") or text(arguments, "notebook_path") or text(arguments, "absolute_path")


def _answers(arguments: object, output: str) -> list[tuple[str, str]]:
    """Each question with its answer. An answer follows its question's header, as in `**Queue**: Redis`."""
    questions: dict[str, list[str]] = {}
    for number, question in enumerate(mappings(arguments, "questions"), start=1):
        questions.setdefault(text(question, "header") or f"Question {number}", []).append(text(question, "question"))
    headers = "|".join(map(re.escape, questions))
    _, *parts = re.split(rf"(?m)^\*\*({headers})\*\*: ", output)
    pairs = []
    for header, answer in zip(parts[::2], parts[1::2], strict=True):
        asked = questions.get(header)
        pairs.append((asked.pop(0) if asked else header, answer))
    return pairs
