"""How the commands that Claude Code left running ended. It tells the model later, in a notice."""

import re
from collections.abc import Iterable

from akw.hosts.claude import tools
from akw.hosts.json_lines import Row, mapping
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED, SUCCEEDED, UNKNOWN

_OUTCOMES = {"completed": SUCCEEDED, "failed": FAILED, "killed": INTERRUPTED, "stopped": INTERRUPTED}
_TASK_AND_STATUS = re.compile(r"<task-id>([\w-]+)</task-id>.{0,2000}?<status>(\w+)</status>", re.DOTALL)
_STARTED_TASK = re.compile(r"\bID: ([\w-]+)")


def outcomes(rows: Iterable[Row]) -> dict[str, str]:
    """How each task ended, by its id."""
    found: dict[str, str] = {}
    for said in map(_message, rows):
        if said.startswith(tools.TASK_NOTICE):
            found |= {task: _OUTCOMES.get(status, UNKNOWN) for task, status in _TASK_AND_STATUS.findall(said)}
    return found


def task_id(output: str, response: object) -> str:
    """The id of the task, from the result of the call that started it."""
    named = _STARTED_TASK.search(output)
    return text(response, "backgroundTaskId") or (named[1] if named else "")


def _message(row: Row) -> str:
    """A notice is queued, and then either opens a turn or is attached to the running one."""
    if keyword(row) == "user":
        return tools.text_of(mapping(row, "message").get("content"))
    return tools.text_of(row.get("content") or mapping(row, "attachment").get("prompt"))
