"""Pairing Copilot CLI's tool calls with their results, which for a command left running come later."""

import re
from dataclasses import dataclass, field

from akw.hosts import tool_calls
from akw.hosts.copilot import tools
from akw.hosts.json_lines import Row, mapping
from akw.hosts.payloads import text
from akw.hosts.tool_calls import INTERRUPTED, UNKNOWN, Result

_SHELL_READERS = ("read_bash", "write_bash", "read_powershell", "write_powershell")
_SHELL_ID = re.compile(r"(?:shellId|sessionId): ([^\s>]+)[^\n]*\Z")


@dataclass
class Call:
    id: str
    tool: str
    arguments: object
    at: str
    row_id: str
    result: Result = field(default_factory=lambda: Result(UNKNOWN))
    feedback: str = ""
    """What the person wrote when asked about it."""


class Calls:
    """The calls that have not ended yet."""

    def __init__(self) -> None:
        self._waiting: dict[str, Call] = {}
        self._running: dict[str, Call] = {}  # By their shell's id.
        self._was_aborted = False

    def start(self, request: Row, at: str, row_id: str) -> None:
        """Note a call. Both the model's message and the start of its execution name it."""
        call_id = text(request, "toolCallId")
        tool = text(request, "toolName") or text(request, "name")
        arguments = tools.arguments_of(request.get("arguments"))
        self._waiting.setdefault(call_id, Call(call_id, tool, arguments, at, row_id))

    def note_feedback(self, call_id: str, feedback: str) -> None:
        if feedback and call_id in self._waiting:
            self._waiting[call_id].feedback = feedback

    def note_exit(self, shell_id: str, exit_code: object) -> None:
        """Note how a command ended that was left running. Its output may yet be read."""
        if shell_id in self._running:
            self._running[shell_id].result = tool_calls.exited(exit_code, "")

    def complete(self, completion: Row) -> list[Call]:
        """The call that ends with this result, if one does."""
        call = self._waiting.pop(text(completion, "toolCallId"), None)
        if call is None:
            return []
        is_reader = call.tool in _SHELL_READERS
        call.result = _result_in(completion, tools.SHELLS[0] if is_reader else call.tool)
        call.result.reason = call.feedback or call.result.reason
        if is_reader:
            return self._read_from(text(call.arguments, "shellId") or text(call.arguments, "sessionId"), call.result)
        shell = _SHELL_ID.search(call.result.output[-2000:].rstrip()) if call.result.outcome == UNKNOWN else None
        if shell is None:
            return [call]
        earlier = self._running.pop(shell[1], None)
        self._running[shell[1]] = call
        return [earlier] if earlier else []

    def abort(self) -> list[Call]:
        """The calls that the person has just stopped. The host may log the start of one more after this."""
        self._was_aborted = True
        stopped = list(self._waiting.values())
        self._waiting = {}
        for call in stopped:
            call.result = Result(INTERRUPTED)
        return stopped

    def rest(self) -> list[Call]:
        """Give up waiting, and return the calls with what is known of them."""
        stopped = self.abort() if self._was_aborted else []
        calls = [*self._running.values(), *self._waiting.values(), *stopped]
        self._was_aborted = False
        self._running = {}
        self._waiting = {}
        return calls

    def _read_from(self, shell_id: str, result: Result) -> list[Call]:
        if result.exit_code is None or shell_id not in self._running:
            return []
        command = self._running.pop(shell_id)
        command.result = result
        return [command]


def _result_in(completion: Row, tool: str) -> Result:
    error = completion.get("error")
    output = text(completion.get("result"), "content") or text(completion, "result")
    if not completion.get("success", not error):
        return tools.error(text(error, "message") or text(completion, "error") or output, text(error, "code"))
    result = tools.success(tool, output)
    exit_code = mapping(completion, "shellExecution").get("exitCode")
    return result if exit_code is None else tool_calls.exited(exit_code, result.output)
