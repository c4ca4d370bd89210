"""How the commands that Claude Code left running ended. It tells the model later, in a notice."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from akw.hosts import file_end
from akw.hosts.claude import tools
from akw.hosts.json_lines import Row, mapping
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, SUCCEEDED, UNKNOWN, Result

_OUTCOMES = {"completed": SUCCEEDED, "failed": FAILED, "killed": INTERRUPTED, "stopped": INTERRUPTED}
_TASK_AND_STATUS = re.compile(
    r"<task-id>([\w-]+)</task-id>(.{0,2000}?)<status>(\w+)</status>(?:\s*<summary>(.{0,4000}?)</summary>)?", re.DOTALL
)
_OUTPUT_FILE = re.compile(r"<output-file>([^<>\0]+)</output-file>")
_EXIT_CODE = re.compile(r"exit code (-?\d{1,9})\)?$")
_STARTED_TASK = re.compile(r"\bID: ([\w-]+)")
_OUTPUT_BYTES = 120_000


class Ending(NamedTuple):
    """How a task ended. The host keeps its output in a temporary file, which may be gone."""

    outcome: str = UNKNOWN
    exit_code: int | None = None
    output_file: str = ""

    def result(self) -> Result:
        output = file_end.last(self.output_file, _OUTPUT_BYTES) if self.outcome == FAILED else b""
        if len(output) == _OUTPUT_BYTES:
            output = output.partition(b"\n")[2]  # Half a secret would not be known for one.
        return Result(self.outcome, output.decode(errors="replace"), exit_code=self.exit_code)


def outcomes(rows: Iterable[Row]) -> dict[str, Ending]:
    """How each task ended, by its id."""
    found: dict[str, Ending] = {}
    for said in map(_message, rows):
        if said.startswith(tools.TASK_NOTICE):
            found |= {task: _ending(task, *told) for task, *told in _TASK_AND_STATUS.findall(said)}
    return found


def _ending(task: str, details: str, status: str, summary: str) -> Ending:
    code = _EXIT_CODE.search(summary)
    named = _OUTPUT_FILE.search(details)
    path = named[1] if named else ""
    # A transcript must not be able to have any other file read.
    is_its_own = path.replace("\\", "/").endswith(f"/tasks/{task}.output") and not os.path.islink(path)
    return Ending(_OUTCOMES.get(status, UNKNOWN), int(code[1]) if code else None, path if is_its_own else "")


def task_id(output: str, response: object) -> str:
    """The id of the task, from the result of the call that started it."""
    named = _STARTED_TASK.search(output)
    return text(response, "backgroundTaskId") or (named[1] if named else "")


def _message(row: Row) -> str:
    """A notice is queued, and then either opens a turn or is attached to the running one."""
    if keyword(row) == "user":
        return tools.text_of(mapping(row, "message").get("content"))
    return tools.text_of(row.get("content") or mapping(row, "attachment").get("prompt"))
