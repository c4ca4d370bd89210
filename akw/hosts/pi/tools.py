"""pi's tools: what a call's result means. The extension and the history give it in the same shape."""

from __future__ import annotations

import os
import re

from akw.hosts import tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import mappings, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import ToolUse, added, is_refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELLS = ("bash", "powershell")

_EDITORS = ("write", "edit")
_NOTE_OPENING = "<akw-"
_EXITED = r"Command exited with code (-?\d{1,10})"
_STOPPED = ("Command aborted", "Command timed out", "Operation aborted", "Skipped due to queued user message")
# pi asks no permission. An extension that does may word its refusal as it likes.
_BLOCKED = r"(?i)\bblocked\b|\b(?:denied|rejected|declined) by\b|\buser (?:denied|rejected|declined)|\bis protected\b"


def entries(tool: str, arguments: object, answer: dict[str, Any], call_id: str, cwd: str) -> list[Entry]:
    """What is kept of a call. `answer` is pi's message with its result, and is empty if none came."""
    if tool in SHELLS:
        return tool_calls.command(text(arguments, "command"), call_id, result_of(answer))
    if tool in _EDITORS and answer and _path(arguments):
        path = os.path.normpath(os.path.join(cwd, _path(arguments)))
        return tool_calls.edit([path], call_id, result_of(answer))
    return tool_calls.answers(_answers(answer.get("details")), call_id)


def use(tool: str, arguments: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    if tool in SHELLS:
        return ToolUse(folder, command=text(arguments, "command"))
    path = _path(arguments)
    if tool == "read" and path:
        return ToolUse(folder, reads=[path])
    if tool not in _EDITORS or not path:
        return None
    edits: list[object] = [*mappings(arguments, "edits")] or [arguments]
    edited = "\n".join(added(text(edit, "oldText"), text(edit, "newText")) for edit in edits)
    return ToolUse(folder, writes={path: text(arguments, "content") or edited})


def result_of(answer: dict[str, Any]) -> Result:
    """How a call ended. A command's last line tells that, unless it succeeded."""
    if not answer:
        return Result(UNKNOWN)
    blocks = [text(block, "text") for block in mappings(answer, "content")] or [text(answer, "content")]
    if is_refusal(blocks[0]):
        return Result(REFUSED)
    output = "\n".join(block for block in blocks if not block.startswith(_NOTE_OPENING)).rstrip()
    printed, _, last_line = output.rpartition("\n")
    exited = re.fullmatch(_EXITED, last_line)
    if exited and answer.get("isError") is not False:
        return tool_calls.exited(int(exited[1]), printed)
    if not answer.get("isError"):
        return Result(SUCCEEDED, output)
    if last_line.startswith(_STOPPED):
        return Result(INTERRUPTED, printed)
    return Result(REFUSED if not printed and re.search(_BLOCKED, last_line) else FAILED, output)


def _path(arguments: object) -> str:
    """A file tool's path. pi drops the `@` that models copy from a prompt, and expands `~`."""
    return os.path.expanduser((text(arguments, "path") or text(arguments, "file_path")).removeprefix("@"))


def _answers(details: object) -> list[tuple[str, str]]:
    """The questions and answers of the tools `question` and `questionnaire`, which pi ships as examples."""
    given = {text(answer, "id"): text(answer, "label") for answer in mappings(details, "answers")}
    asked = [(text(each, "prompt"), given.get(text(each, "id"), "")) for each in mappings(details, "questions")]
    if text(details, "question"):
        asked.append((text(details, "question"), text(details, "answer")))
    return asked
