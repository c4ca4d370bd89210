"""The tool calls in a rollout's rows for the model, each held until it is known how it ended."""

from dataclasses import dataclass, field

from akw.hosts import json_lines, payloads
from akw.hosts.codex import tools
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import text
from akw.hosts.tool_calls import UNKNOWN, Result

_SHELL_TOOLS = (None, "shell", "shell_command", "exec_command", "container.exec")


@dataclass
class Call:
    """A command or a patch."""

    id: str
    tool: str
    command: str
    at: str
    folder: str = ""
    """Where it ran, if that was not the session's folder."""
    row_ids: list[str] = field(default_factory=list)
    result: Result = field(default_factory=lambda: Result(UNKNOWN))
    is_over: bool = False

    @property
    def size(self) -> int:
        """The number of files in the patch, or 1 for a command."""
        return len(payloads.patched_files(self.command)) if tools.is_patch(self.tool, self.command) else 1


class Calls:
    def __init__(self) -> None:
        self._waiting: list[Call] = []
        self._by_id: dict[str, Call] = {}
        self._by_process: dict[str, Call] = {}

    def begin(self, row: Row, at: str) -> Call | None:
        """Follow a call. Returns it if it is a command or a patch."""
        call_id = text(row, "call_id")
        name = row.get("name")
        arguments = arguments_of(row)
        if name == "write_stdin" and (polled := self._by_process.get(str(arguments.get("session_id")))):
            self._by_id[call_id] = polled
        if name == tools.PATCH:
            call = Call(call_id, tools.PATCH, text(row, "input") or text(arguments, "input"), at)
        elif name in _SHELL_TOOLS:
            command = tools.command_line(arguments.get("command") or arguments.get("cmd"))
            call = Call(call_id, tools.SHELL, command, at, folder=text(arguments, "workdir"))
        else:
            return None
        self._waiting.append(call)
        self._by_id[call_id] = call
        return call

    def note_output(self, call_id: str, output: str) -> None:
        call = self._by_id.get(call_id)
        if call is None or call.is_over:
            return
        if process := tools.running_process(output):
            self._by_process[process] = call
        else:
            call.result = tools.output_result(output)
            call.is_over = True

    def withdraw(self, call_id: str) -> Call | None:
        """Let go of a call that an item tells of."""
        call = self._by_id.pop(call_id, None)
        self._waiting = [each for each in self._waiting if each is not call]
        return call

    def take_finished(self) -> list[Call]:
        finished = [call for call in self._waiting if call.is_over]
        self._waiting = [call for call in self._waiting if not call.is_over]
        return finished

    def take_all(self) -> list[Call]:
        calls = self._waiting
        self._waiting = []
        self._by_id.clear()
        self._by_process.clear()
        return calls


def arguments_of(row: Row) -> Row:
    return json_lines.parse(row.get("arguments")) or mapping(row, "action")


def output_of(row: Row) -> str:
    """A call's output, which is text or a list of parts."""
    return text(row, "output") or "".join(text(part, "text") for part in mappings(row, "output"))
