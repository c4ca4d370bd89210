"""Cline's tools: what a call's result means. The extension's results are sentences, and the SDK's are JSON."""

import os
import re
import shlex

from akw.hosts import json_lines, payloads, tool_calls
from akw.hosts.cline import prompts
from akw.hosts.cline.replies import Call
from akw.hosts.event import Entry
from akw.hosts.json_lines import Row, mappings
from akw.hosts.payloads import text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.transcript import Session

QUESTIONS = ("ask_followup_question", "ask_question")

_SHELLS = ("execute_command", "run_commands", "bash")
_EDITORS = ("write_to_file", "replace_in_file", "new_rule", "editor")
_REFUSED = re.compile(
    r"(?:The user|User) (?:denied|rejected)|Access to .+ is blocked|Command execution blocked|Skipping tool "
    r"|Tool was interrupted and not executed|Tool '\w+' is not available in PLAN MODE"
)
_REFUSED_IN_SDK = re.compile(r"NOT a tool or system failure|(?:rejected|denied) by (?:the )?user|disabled by policy")
_STOPPED = re.compile(
    r"(?:Command failed: )?Command (?:was )?(?:cancelled|aborted|terminated|timed out after \d+ ?ms)"
    r"|Task was interrupted before|Tool execution was (?:interrupted|cancelled)"
)
_FAILED = ("The tool execution failed", "Missing value for required", "Missing required parameter")
_EXIT_CODE = re.compile(r"Command (?:executed successfully \(exit|failed with exit|exited with) code (-?\d{1,10})")
# What the extension puts before a command's output, and the SDK before and within it.
_FRAME = re.compile(
    r"\ACommand [^\n]*\n?(?:(?:Output|Here's the output)[^\n]*:\n)?|\A\[Command [^\n]*\]\n*|^\[stderr\]\n", re.MULTILINE
)
_FEEDBACK = "\n\nThe user provided the following feedback:"


def entries(call: Call, answer: Row, session: Session) -> list[Entry]:
    """What is kept of a call. `answer` is the block with its result, and is empty if none came."""
    if call.tool in _SHELLS:
        return _command_entries(call, answer, session)
    if call.tool in _EDITORS:
        paths = [text(call.arguments, "path") or text(call.arguments, "absolutePath")]
    elif call.tool == "apply_patch":
        paths = payloads.patched_files(text(call.arguments, "input"))
    else:
        return []
    whole_paths = [_whole_path(path, session.folder) for path in paths if path and answer]
    return tool_calls.edit(whole_paths, call.id, result_of(answer))


def result_of(answer: Row) -> Result:
    """How a call ended, taken as a whole."""
    reports = _reports(answer)
    if reports:
        return _reported_result(reports[0])
    output = "\n".join(prompts.texts_of(answer))
    if _REFUSED.match(output) or (answer.get("is_error") and _REFUSED_IN_SDK.search(output)):
        return Result(REFUSED)
    if _STOPPED.match(output):
        return Result(INTERRUPTED)
    if answer.get("is_error") or output.startswith(_FAILED):
        return Result(FAILED, output)
    return Result(SUCCEEDED if answer else UNKNOWN, output)


def _command_entries(call: Call, answer: Row, session: Session) -> list[Entry]:
    """The SDK runs several commands in one call, and reports on each."""
    lines = _command_lines(call.arguments)
    reports = _reports(answer)
    if len(reports) == len(lines):
        results = list(map(_reported_result, reports))
    else:
        results = [_as_command(result_of(answer))] * len(lines)
    found = []
    for place, (line, result) in enumerate(zip(lines, results, strict=True)):
        session.note_command(line, result.output)
        found += tool_calls.command(line, f"{call.id}-{place}" if place else call.id, result)
    return found


def _command_lines(arguments: Row) -> list[str]:
    """Each command, which is a line, or a program with its arguments."""
    given = arguments.get("commands") or arguments.get("input") or [arguments]
    lines = []
    for command in given if isinstance(given, list) else [given]:
        words = command.get("args") if isinstance(command, dict) else None
        line = command if isinstance(command, str) else text(command, "command") or text(command, "cmd")
        lines.append(f"{line} {shlex.join(map(str, words))}".strip() if isinstance(words, list) else line)
    return lines


def _as_command(result: Result) -> Result:
    """A command's result in the extension. Only newer versions give its exit code."""
    if result.outcome != SUCCEEDED:
        return result
    exit_code = _EXIT_CODE.match(result.output)
    output = _FRAME.sub("", result.output.partition(_FEEDBACK)[0])
    return tool_calls.exited(int(exit_code[1]) if exit_code else None, output)


def _reports(answer: Row) -> list[Row]:
    """The SDK's report on each part of a call."""
    listed = mappings(answer, "content") or [json_lines.parse(answer.get("content")) or {}]
    return [report for report in listed if "success" in report]


def _reported_result(report: Row) -> Result:
    error = text(report, "error")
    output = _FRAME.sub("", text(report, "result")) if error else text(report, "result")
    if report["success"]:
        return Result(SUCCEEDED, output)
    if exit_code := _EXIT_CODE.search(error):
        return tool_calls.exited(int(exit_code[1]), output)
    return Result(INTERRUPTED if _STOPPED.match(error) else FAILED, output or error.removeprefix("Command failed: "))


def _whole_path(path: str, folder: str) -> str:
    is_from_a_drive = path[1:2] == ":"  # A history from Windows may be read elsewhere.
    return path if is_from_a_drive else os.path.normpath(os.path.join(folder, path))
