"""Cursor's tools. Its hooks, its editor and its command line each have their own names for them and their arguments."""

from __future__ import annotations

import json
import os
import re

from akw.hosts import tool_calls
from akw.hosts.event import PLAN, Entry
from akw.hosts.payloads import mappings, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, REFUSED, SUCCEEDED, UNKNOWN, Result
from akw.hosts.tool_use import RULE_TAG, ToolUse, added, patch_writes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These names are in lower case, without underscores or a version.
_SHELLS = ("shell", "bash", "runterminalcmd", "runterminalcommand")
_EDITORS = (
    "write",
    "writefile",
    "createfile",
    "edit",
    "editfile",
    "editnotebook",
    "multiedit",
    "strreplace",
    "multistrreplace",
    "searchreplace",
    "applypatch",
    "delete",
    "deletefile",
)
_READERS = ("read", "readfile")

_PATH_KEYS = ("file_path", "path", "target_file", "targetFile", "relativeWorkspacePath", "target_notebook", "filePath")
_FOLDER_KEYS = ("working_directory", "workingDirectory", "cwd")
_PATCH_KEYS = ("patch", "input")
_EXIT_KEYS = ("exitCodeV2", "exitCode", "exit_code")

_EXIT_LINE = r"(?i)\s*(?:command (?:failed|exited) with )?exit code:? (-?\d+)"
_FRAMED_OUTPUT = r"(?s)Command output:\s*```\n(.*)\n```"
_REFUSED = r"(?i)(?:rejected:|(?:the )?(?:user (?:has )?|(?:command|edit) (?:was )?)(?:rejected|skipped)\b)"
_STOPPED = r"(?i)(?:error: )?(?:tool call |command )?(?:was )?(?:aborted|cancell?ed|interrupted|timed out)\b"
_HOSTS_REASON = r"(?i)(?:the )?(?:user|command|rejected|skipped|blocked|permission)\b|.*\bby (?:a |the )?(?:hook|user)"
_ANSWER_LINE = r"(?m)^Question ([^:\n]+): "
_CHOICES = r"(?s)Selected option\(s\) (.*?)(?:, freeform: (.*))?"


class ToolCall:
    """One use of a tool. `arguments` may be an object, its JSON, or the text of a patch."""

    def __init__(self, name: str, arguments: object, call_id: str = "") -> None:
        self.tool = name.lower().removesuffix("_v2").replace("_", "")
        self.arguments = fields(arguments) or {"patch": arguments}
        self.id = call_id

    @property
    def command(self) -> str:
        """The line of shell, or "" for another tool."""
        return text(self.arguments, "command") if self.tool in _SHELLS else ""

    @property
    def folder(self) -> str:
        """The folder that the call asks to run in, or ""."""
        return _first(self.arguments, _FOLDER_KEYS)

    @property
    def path(self) -> str:
        return _first(self.arguments, _PATH_KEYS)

    def entries(self, result: Result, folder: str) -> list[Entry]:
        """What is kept of the call. Relative paths start in `folder`."""
        if self.tool in _SHELLS:
            return tool_calls.command(self.command, self.id, result)
        if self.tool == "askquestion":
            return tool_calls.answers(_answers(self.arguments, result.output), self.id)
        if self.tool == "createplan":  # The person approves a plan with a later message.
            return [Entry(PLAN, text(self.arguments, "plan"), self.id), *tool_calls.reason(self.id, result)]
        paths = [os.path.normpath(os.path.join(folder, path)) for path in self._writes()]
        return tool_calls.edit(paths, self.id, result) if paths else tool_calls.reason(self.id, result)

    def use(self, folder: str) -> ToolUse | None:
        """What the call does, for rules."""
        if self.command:
            return ToolUse(os.path.normpath(os.path.join(folder, self.folder)), command=self.command)
        if self.tool in _READERS and self.path:
            return ToolUse(folder, reads=[self.path])
        writes = self._writes()
        return ToolUse(folder, writes=writes) if writes else None

    def result(self, output: object) -> Result:
        """How the call ended, from what it returned: an object, its JSON, or the text that the model was shown."""
        values = fields(output)
        shown = output if isinstance(output, str) else ""
        if self.tool not in _SHELLS:
            return _unfinished(shown) or Result(SUCCEEDED, json.dumps(values) if values else shown)
        if values:
            printed = text(values, "output") or "\n".join([text(values, "stdout"), text(values, "stderr")])
            exit_code = next((values[key] for key in _EXIT_KEYS if key in values), None)
            return tool_calls.exited(exit_code, printed.strip("\n"))
        exit_line = re.match(_EXIT_LINE, shown)
        if not exit_line:
            return _unfinished(shown) or Result(UNKNOWN, shown)
        framed = re.search(_FRAMED_OUTPUT, shown)
        return tool_calls.exited(int(exit_line[1]), framed[1] if framed else shown[exit_line.end() :])

    def failure(self, error: object) -> Result:
        """How the call ended, where Cursor says that it went wrong."""
        result = self.result(error)
        if result.outcome in (SUCCEEDED, UNKNOWN):
            return Result(FAILED, result.output)
        return result

    def _writes(self) -> dict[str, str]:
        """The new text in each file that the call changes."""
        if self.tool not in _EDITORS:
            return {}
        patched = patch_writes(_first(self.arguments, _PATCH_KEYS))
        if patched or not self.path:
            return patched
        edits = mappings(self.arguments, "edits") or [self.arguments]
        edited = "\n".join(added(text(edit, "old_string"), text(edit, "new_string")) for edit in edits)
        return {self.path: _first(self.arguments, ("content", "contents")) or edited}


def fields(value: object) -> dict[str, Any]:
    """An object, which Cursor often stores as JSON inside JSON. Anything else gives {}."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def refusal(reason: str) -> Result:
    """A refused call. The reason is kept only if the person wrote it, and not Cursor or a hook."""
    is_own = RULE_TAG not in reason and not re.match(_HOSTS_REASON, reason.strip())
    return Result(REFUSED, reason=reason if is_own else "")


def _unfinished(shown: str) -> Result | None:
    """The result of a call that the model was told was refused or stopped."""
    if re.match(_REFUSED, shown):
        return refusal(shown.removeprefix("Rejected:"))
    return Result(INTERRUPTED) if re.match(_STOPPED, shown) else None


def _first(values: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next(filter(None, (text(values, key) for key in keys)), "")


def _answers(arguments: dict[str, Any], output: str) -> list[tuple[str, str]]:
    """Each question, with the labels of the options that the person chose and anything that they typed."""
    given = {text(each, "questionId"): each for each in mappings(fields(output), "answers") or _answers_in(output)}
    pairs = []
    for question in mappings(arguments, "questions"):
        answer = given.get(text(question, "id"), {})
        labels = {text(option, "id"): text(option, "label") for option in mappings(question, "options")}
        chosen = answer.get("selectedOptionIds")
        if not chosen or not isinstance(chosen, list):
            chosen = [text(answer, "selectedOptionId")]
        parts = [*(labels.get(str(option), "") for option in chosen), text(answer, "freeformText")]
        pairs.append((text(question, "prompt"), ", ".join(filter(None, parts))))
    return pairs


def _answers_in(shown: str) -> list[dict[str, Any]]:
    """The answers in the text that the model was shown, in the form in which the editor stores them."""
    parts = re.split(_ANSWER_LINE, shown)
    found: list[dict[str, Any]] = []
    for question_id, answer in zip(parts[1::2], map(str.strip, parts[2::2]), strict=True):
        choices = re.fullmatch(_CHOICES, answer)
        chosen, typed = choices.groups("") if choices else ("", answer)
        if answer != "No answer provided":
            found.append({"questionId": question_id, "selectedOptionIds": chosen.split(", "), "freeformText": typed})
    return found
