"""Gemini CLI's tools: what a call and its result mean. Its hooks and its chats give the same texts."""

from __future__ import annotations

import os
import re

from akw.hosts import tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import ToolUse, added, is_refusal

SHELL = "run_shell_command"
EDITORS = ("write_file", "replace")
REFUSALS = ("User denied", "User did not allow", "denied by policy", "execution blocked", "requires user confirmation")

_STOPPED = ("Command was cancelled", "Command was automatically cancelled")
_IN_BACKGROUND = ("Command moved to background", "Command is running in background")
_CLOSING_LABELS = ("Exit Code", "Signal", "Background PIDs", "Process Group PGID")
_PLAN_FILE = r"\.gemini[/\\].*[/\\]plans[/\\][^/\\]+$"


def entries(tool: str, arguments: object, call_id: str, cwd: str, result: Result) -> list[Entry]:
    """The command that a call ran, or the file that it changed."""
    if tool == SHELL:
        return tool_calls.command(text(arguments, "command"), call_id, result)
    path = text(arguments, "file_path")
    if tool in EDITORS and path and not re.search(_PLAN_FILE, path):
        return tool_calls.edit([os.path.normpath(os.path.join(cwd, path))], call_id, result)
    return []


def use(tool: str, arguments: object, response: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    if tool == SHELL:
        own_folder = text(arguments, "dir_path") or text(arguments, "directory")
        return ToolUse(os.path.normpath(os.path.join(folder, own_folder)), command=text(arguments, "command"))
    if tool == "read_many_files":
        return ToolUse(folder, reads=_files_read(response))
    path = text(arguments, "file_path") or text(arguments, "absolute_path")
    if tool == "read_file" and path:
        return ToolUse(folder, reads=[path])
    if tool in EDITORS and path:
        edited = added(text(arguments, "old_string"), text(arguments, "new_string"))
        return ToolUse(folder, writes={path: text(arguments, "content") or edited})
    return None


def _files_read(response: object) -> list[str]:
    """The files that `read_many_files` found for its globs. Each is a part of its result, headed `--- path ---`."""
    content = response.get("llmContent") if isinstance(response, dict) else None
    parts = content if isinstance(content, list) else [content]
    headings = [(part if isinstance(part, str) else text(part, "text")).partition("\n")[0] for part in parts]
    return [heading[4:-4] for heading in headings if heading.startswith("--- ") and heading.endswith(" ---")]


def result_of(tool: str, status: str, output: str) -> Result:
    """How a call ended. Its status is "success" whenever the tool ran, whatever became of the command."""
    output = _unwrapped(output)
    if status == "success":
        return _shell_result(output) if tool == SHELL else Result(SUCCEEDED, output)
    if status not in ("error", "cancelled"):
        return Result(UNKNOWN)
    first_line = output.partition("\n")[0]
    is_denied = is_refusal(output) or any(words in first_line for words in REFUSALS)
    if is_denied and not first_line.startswith("Output:"):
        return Result(REFUSED)
    if status == "cancelled":
        return Result(INTERRUPTED if output else REFUSED)
    ran = _shell_result(output)
    return ran if ran.outcome in (FAILED, INTERRUPTED) else Result(FAILED, output)


def _unwrapped(output: str) -> str:
    """A result without the host's tags around it, or what hooks added after it."""
    if output.rstrip().endswith("</hook_context>"):
        output = output.rpartition("<hook_context>")[0].rstrip()
    output = output.removeprefix("<untrusted_context>\n")
    inside, is_closed, _ = output.rpartition("</untrusted_context>")
    return inside.rstrip() if is_closed else output


def _shell_result(output: str) -> Result:
    """Only the closing lines tell how a command ended, since its own output may hold any text."""
    if output.startswith(_STOPPED):
        return Result(INTERRUPTED, output)
    if output.startswith(_IN_BACKGROUND):
        return Result(UNKNOWN)
    printed = output.rstrip()
    closing: dict[str, str] = {}
    while True:
        earlier, _, line = printed.rpartition("\n")
        label, _, value = line.partition(": ")
        if label not in _CLOSING_LABELS or label in closing:
            break
        closing[label] = value
        printed = earlier
    printed = printed.removeprefix("Output: ")
    if closing.get("Signal", "(none)") not in ("(none)", "0"):
        return Result(INTERRUPTED, printed)
    exit_code = closing.get("Exit Code", "0")
    return tool_calls.exited(int(exit_code) if re.fullmatch(r"-?\d{1,10}", exit_code) else None, printed)
