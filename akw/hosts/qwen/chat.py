"""Following the rows of one Qwen Code chat."""

import os
from dataclasses import dataclass

from akw.hosts import json_lines
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, PEER, REPLY, UNDONE, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.qwen import messages, tools
from akw.hosts.tool_calls import INTERRUPTED, REFUSED, UNKNOWN, Result
from akw.hosts.transcript import BOUNDARY, SLASH_COMMAND, Session, Step, steps_of

_MID_TURN = "mid_turn_user_message"
_BY_THE_PERSON = ("", _MID_TURN, "realtime_message")


@dataclass
class _Call:
    """A tool call that waits for its result."""

    id: str
    tool: str
    arguments: Row
    at: str
    row_id: str


class Chat:
    """What the rows so far have told about one chat.

    Older versions give hooks no id of a call that the chat has. With `is_live`, calls that fire a hook are left out.
    """

    def __init__(self, path: str, *, is_live: bool = False) -> None:
        self._is_live = is_live
        self._session = Session("qwen", os.path.splitext(os.path.basename(path))[0])
        self._at = json_lines.modified(path)
        self._row_id = ""
        self._number = 0
        self._number_of: dict[str, int] = {}  # By a row's uuid.
        self._standing_turns: dict[str, int] = {}  # The number of each one's first row.
        self._calls: list[_Call] = []
        self._slash_command = ""
        self._api_error: list[Step] = []
        self._has_steps = False

    def steps_in(self, row: Row) -> list[Step]:
        self._note_row(row)
        row_type = keyword(row)
        if row_type == "system":
            return self._system_steps(row)
        if row_type == "assistant":
            return self._assistant_steps(row)
        results = [mapping(part, "functionResponse") for part in _parts(row) if "functionResponse" in part]
        if results:
            return [step for result in results for step in self._result_steps(result, mapping(row, "toolCallResult"))]
        return self._user_steps(row) if row_type == "user" else []

    def loose_ends(self) -> list[Step]:
        """What a turn's end leaves: the calls with no result, and the error of a request that was not tried again."""
        steps = [step for call in self._calls for step in self._call_steps(call, Result(UNKNOWN))]
        steps += self._api_error
        self._calls = []
        self._api_error = []
        return steps

    def _note_row(self, row: Row) -> None:
        session = self._session
        if not self._has_steps:
            session.id = text(row, "sessionId") or session.id
        session.folder = session.folder or text(row, "cwd")
        session.branch = session.branch or text(row, "gitBranch")
        self._at = json_lines.time_of(row.get("timestamp"), self._at)
        self._number += 1
        uuid = text(row, "uuid")
        self._number_of[uuid] = self._number
        self._row_id = f"{uuid} {self._at}" if uuid else ""

    def _steps(self, entries: list[Entry], row_id: str, turn_id: str = "") -> list[Step]:
        self._has_steps = True
        return steps_of(self._session, entries, self._at, row_id=row_id, turn_id=turn_id)

    def _user_steps(self, row: Row) -> list[Step]:
        """What a row in the user's role holds. Timers, background tasks and other agents write in that role too."""
        subtype = text(row, "subtype")
        typed_command = self._slash_command
        self._slash_command = ""
        shown = text(row.get("systemPayload"), "displayText")
        if subtype == _MID_TURN:
            return self._steps(messages.prompt_entries(_text_of(row) or shown), self._row_id)
        entries = messages.prompt_entries(_text_of(row))
        if subtype not in _BY_THE_PERSON or text(row, "provenance") not in ("", "real_user"):
            entries = [entry for entry in entries if entry.kind == PEER]
        elif typed_command or messages.is_slash_command(shown):
            entries = [Entry(SLASH_COMMAND, typed_command or shown)]  # The row has the command's or the skill's body.
        turn_id = text(row, "uuid") or f"row-{self._number}"
        self._standing_turns[turn_id] = self._number
        return self.loose_ends() + self._steps(entries or [Entry(BOUNDARY, "")], self._row_id, turn_id)

    def _assistant_steps(self, row: Row) -> list[Step]:
        self._api_error = []
        for part in _parts(row):
            if call := mapping(part, "functionCall"):
                arguments = mapping(call, "args")
                self._calls.append(_Call(text(call, "id"), text(call, "name"), arguments, self._at, self._row_id))
        return self._steps([Entry(REPLY, _text_of(row, between="").strip())], self._row_id)

    def _result_steps(self, result: Row, details: Row) -> list[Step]:
        call = self._take_call(text(result, "id") or text(details, "callId"), text(result, "name"))
        if call is None:
            return []
        response = mapping(result, "response")
        output = text(response, "error") or text(response, "output") or text(details, "resultDisplay")
        status = text(details, "status") or ("error" if response.get("error") or details.get("error") else "success")
        ended = tools.result_of(call.tool, status, output)
        has_run = ended.outcome != REFUSED and details.get("executionStatus") != "not_started"
        if self._is_live and has_run:
            return []
        if call.tool == tools.SHELL:
            self._session.note_command(text(call.arguments, "command"), ended.output, text(call.arguments, "directory"))
        steps = self._call_steps(call, ended)
        if status == "cancelled" and ended.outcome == INTERRUPTED and not self._calls:
            steps += self._steps([Entry(INTERRUPT, "interrupted")], self._row_id)
        return steps

    def _take_call(self, call_id: str, tool: str) -> _Call | None:
        """The call that a result is for. Where a provider gives a call no id, the host makes one for its result."""
        for call in self._calls:
            if call.id == call_id or (call.tool == tool and not (call.id and call_id)):
                self._calls.remove(call)
                call.id = call.id or call_id
                return call
        return None

    def _call_steps(self, call: _Call, result: Result) -> list[Step]:
        entries = tools.entries(call.tool, call.arguments, call.id, self._session.folder, result)
        at = call.at if result.outcome == UNKNOWN else self._at
        return steps_of(self._session, entries, at, row_id=call.row_id)

    def _system_steps(self, row: Row) -> list[Step]:
        subtype = text(row, "subtype")
        details = mapping(row, "systemPayload")
        if subtype == "custom_title":
            self._session.title = text(details, "customTitle")
        elif subtype == "slash_command" and details.get("phase") == "invocation":
            self._slash_command = text(details, "rawCommand") if details.get("sentToModel") else ""
        elif subtype == "ui_telemetry" and text(details.get("uiEvent"), "event.name") == "qwen-code.api_error":
            self._note_api_error(details["uiEvent"])
        elif subtype == "chat_compression":
            history = mappings(details, "compressedHistory")
            summaries = [messages.summary(_text_of({"message": message})) for message in history]
            return self._steps([Entry(COMPACTION, next(filter(None, summaries), ""))], self._row_id)
        elif subtype == "rewind":
            return self.loose_ends() + self._rewind(text(row, "parentUuid"))
        return []

    def _note_api_error(self, failure: Row) -> None:
        """The host's side requests, as for a title, fail in the same way. Only a turn's have a numbered prompt."""
        if "########" in text(failure, "prompt_id") and not failure.get("subagent_name"):
            message = text(failure, "error_message") or text(failure, "error")
            self._api_error = self._steps([Entry(ERROR, message)], self._row_id)

    def _rewind(self, last_kept: str) -> list[Step]:
        """Mark each turn that began after this row. With no row, the whole chat was taken back."""
        kept = self._number_of.get(last_kept, self._number) if last_kept else 0
        steps = []
        for turn_id in [turn_id for turn_id, number in self._standing_turns.items() if number > kept]:
            del self._standing_turns[turn_id]
            steps += self._steps([Entry(UNDONE, "rolled back")], "", turn_id)
        return steps


def _parts(row: Row) -> list[Row]:
    message = mapping(row, "message")
    return messages.as_parts(message.get("parts") or message.get("content") or [])


def _text_of(row: Row, between: str = "\n") -> str:
    return between.join(text(part, "text") for part in _parts(row) if not part.get("thought"))
