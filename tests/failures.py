"""Sessions in which commands fail, sent through the hook's own code in this process."""

import contextlib
import io
import itertools
import json
import sys
from unittest import mock

from akw.base.locations import Locations
from akw.hook.main import handle_event

ERROR = "ModuleNotFoundError: No module named 'kestrel'"
FIX = "pip install kestrel"

_numbers = itertools.count()


def answer(home, host, session_id, name, folder=None, **fields):
    """One event. Returns the hook's output, which is empty if it printed nothing."""
    payload = {"hook_event_name": name, "session_id": session_id, "cwd": str(folder or home.project), **fields}
    printed = io.TextIOWrapper(io.BytesIO())
    stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
    # A recall that is late ends its process with success, and here that would be the whole run of tests.
    patient = mock.patch("akw.hook.prompt._RECALL_TIME", 600)
    with mock.patch.object(sys, "stdin", stdin), contextlib.redirect_stdout(printed), patient:
        handle_event(host, Locations(str(home.data)))
    return json.loads(printed.buffer.getvalue() or "{}")


def send(*arguments, **fields):
    """One event. Returns what the model is given."""
    said = answer(*arguments, **fields)
    return said["hookSpecificOutput"]["additionalContext"] if said else ""


class Agent:
    """A session of Claude Code, with a turn under way."""

    def __init__(self, home, folder=None, prompt="Get the report to run"):
        self.home, self.folder, self.id = home, folder, f"session-{next(_numbers)}"
        self.send("UserPromptSubmit", prompt=prompt)

    def send(self, name, **fields):
        return send(self.home, "claude", self.id, name, self.folder, prompt_id="p", **fields)

    def _call(self, name, command, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{next(_numbers)}"}
        return self.send(name, **call | fields)

    def fails(self, output=ERROR, command="python report.py", **fields):
        return self._call("PostToolUseFailure", command, error=f"Exit code 1\n{output}", **fields)

    def runs(self, command, output=""):
        return self._call("PostToolUse", command, tool_response={"stdout": output})

    def mends(self, output=ERROR, fix=FIX, command="python report.py"):
        self.fails(output, command)
        self.runs(fix)
        self.runs(command)
        return self

    def end(self):
        self.send("SessionEnd")
        return self
