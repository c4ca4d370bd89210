"""Claude Code's tools: what a call and its result mean. Its hooks and its transcripts give both in the same shapes."""

from __future__ import annotations

import re

from akw.hosts import tool_calls
from akw.hosts.event import Entry
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import ToolUse, added, is_refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SHELLS = ("Bash", "PowerShell")
USER_REFUSED = "The user doesn't want to"
TASK_NOTICE = "<task-notification>"

_EDITORS = ("Write", "Edit", "MultiEdit", "NotebookEdit")
_DENIED = (USER_REFUSED, "Permission to use ", "Permission for this ", "Claude requested permissions", "PreToolUse:")
_STOPPED = ("[Request interrupted", "Interrupted by user", "<tool_use_error>Sibling", "<tool_use_error>Cancelled")
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded", "Command did not complete")
_REASON_FOOTER = "\n\nNote: The user's next message"
_EXIT_LINE = r"(?:Error: )?Exit code (-?\d{1,9})\n?"
_ANSWERS_FOOTER = r"\. (?:You can now continue|Read the answers carefully)|\.\s*\Z"


def entries(tool: str, arguments: object, call_id: str, result: Result, response: object = None) -> list[Entry]:
    """What is kept of a call. `response` is its result as an object, where the host gives that."""
    if tool in SHELLS:
        return tool_calls.command(text(arguments, "command"), call_id, result)
    if tool in _EDITORS:
        path = text(arguments, "file_path") or text(arguments, "notebook_path")
        is_plan_file = "/.claude/plans/" in path.replace("\\", "/")
        return tool_calls.edit([] if is_plan_file else [path], call_id, result)
    # An app may serve these two tools itself, under longer names.
    if tool.endswith("ExitPlanMode"):
        return tool_calls.plan(text(response, "plan") or text(arguments, "plan"), call_id, result)
    if tool.endswith("AskUserQuestion") and result.outcome == SUCCEEDED:
        return tool_calls.answers(_answers(arguments, response, result.output), call_id)
    return tool_calls.reason(call_id, result)


def use(tool: str, arguments: object, folder: str) -> ToolUse | None:
    """What a call does, for rules."""
    path = text(arguments, "file_path") or text(arguments, "notebook_path")
    if tool in SHELLS:
        return ToolUse(folder, command=text(arguments, "command"))
    if tool == "Read" and path:
        return ToolUse(folder, reads=[path])
    if tool not in _EDITORS or not path:
        return None
    listed = arguments.get("edits") if isinstance(arguments, dict) else None
    edits = listed if isinstance(listed, list) else [arguments]
    edited = "\n".join(added(text(edit, "old_string"), text(edit, "new_string")) for edit in edits)
    return ToolUse(folder, writes={path: text(arguments, "content") or text(arguments, "new_source") or edited})


def success(output: str, response: object) -> Result:
    """The result of a call that the host did not call an error. A command may still be running."""
    details = response if isinstance(response, dict) else {}
    if details.get("interrupted") is True:
        return Result(INTERRUPTED, output)
    if details.get("backgroundTaskId") or output.startswith(_IN_BACKGROUND):
        return Result(UNKNOWN)
    return Result(SUCCEEDED, output)


def error(message: str, details: dict[str, Any]) -> Result:
    """The result of a call that the host called an error. `details` is the hook's payload or the transcript's row."""
    was_stopped = details.get("is_interrupt") is True or details.get("toolCallEnded") == "stopped_during_run"
    exit_line = re.match(_EXIT_LINE, message)
    output = message[exit_line.end() :] if exit_line else message
    if was_stopped or output.startswith(_STOPPED):
        return Result(INTERRUPTED)
    if exit_line:
        return Result(FAILED, output, exit_code=int(exit_line[1]))
    if is_refusal(message):
        return Result(REFUSED)
    if details.get("toolDenialKind") or message.startswith(_DENIED):
        return Result(REFUSED, reason=text(details, "userFeedback") or _reason_in(message, details))
    return Result(FAILED, output)


def text_of(content: object) -> str:
    """The text of a message or a result, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n\n".join(text(block, "text") for block in content if keyword(block) == "text")
    return content if isinstance(content, str) else ""


def _reason_in(message: str, details: dict[str, Any]) -> str:
    if not message.startswith(USER_REFUSED):  # An app that asks the person itself hands on their bare words.
        return message if details.get("holdsPersonsWords") is True else ""
    return message.partition("the user said:")[2].partition(_REASON_FOOTER)[0]


def _answers(arguments: object, response: object, output: str) -> list[tuple[str, str]]:
    """Each question with its answer, from the result as an object or else from the text that the model got."""
    given = response.get("answers") if isinstance(response, dict) else None
    if isinstance(response, dict) and isinstance(given, dict):
        annotations = response.get("annotations")
        notes = annotations if isinstance(annotations, dict) else {}
        return [(asked, _with_note(text(given, asked), text(notes.get(asked), "notes"))) for asked in given]
    listed = arguments.get("questions") if isinstance(arguments, dict) else None
    questions = [text(question, "question") for question in listed] if isinstance(listed, list) else []
    if '"="' in output:
        return _quoted_answers(questions, output)
    numbered = re.split(r"(?m)^\d{1,2}\. ", output)[1:]
    return list(zip(questions, numbered, strict=False))


def _quoted_answers(questions: list[str], output: str) -> list[tuple[str, str]]:
    """Read `"question"="answer", …`. Neither is escaped, so the questions that were asked show where answers end."""
    asked = "|".join(re.escape(question) for question in questions if question) or r'[^"\n]+'
    _, *parts = re.split(rf'(?:, )?"({asked})"="', output)
    pairs = []
    for question, rest in zip(parts[::2], parts[1::2], strict=True):
        answer, _, note = re.split(_ANSWERS_FOOTER, rest)[0].partition('" user notes: ')
        answer = answer.partition('" selected preview:')[0]
        pairs.append((question, _with_note(answer if note else answer.removesuffix('"'), note)))
    return pairs


def _with_note(answer: str, note: str) -> str:
    return answer if note.strip() in answer else f"{answer}\n\n{note}"
