"""From a rollout's rows to steps, in three generations.

Current ones list completed items. Earlier ones have `user_message` and `agent_message` events. The first have only the
rows that went to the model, where harness text also has the user's role. Later generations keep those rows too, so
they count only in a file that has nothing better.

An older fork copies its parent's rows under new times, so a copy is known by its ancestor and its place. Journals hold
those places, so what takes one must not change: a message, a command, a changed file, a failure and a turn's end.
"""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from akw.hosts import json_lines, tool_calls
from akw.hosts.codex import calls, messages, scripts, threads, tools
from akw.hosts.codex.calls import Call, Calls
from akw.hosts.event import ERROR, INTERRUPT, PLAN, UNDONE, Entry
from akw.hosts.json_lines import Row, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.tool_calls import FAILED, INTERRUPTED
from akw.hosts.transcript import BOUNDARY, Session, Step

_FAILED_EXIT = re.compile(r'(?:"exit_code": ?|Exit code: |exited with code )[1-9]')
_STATED_FOLDER = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)")


class Rollout:
    """What the rows so far have told about one rollout."""

    def __init__(self, path: str, *, has_events: bool) -> None:
        self.session = Session("codex", threads.id_in(path))
        self.is_subagent = False
        self.call_ids: set[str] = set()
        self._at = json_lines.modified(path)
        self._has_events = has_events
        self._has_items = False
        self._has_header = False
        self._ancestor_id = ""
        self._places = 0
        self._turn_id = ""
        self._has_reply = False
        self._plans: set[str] = set()
        self._calls = Calls()
        self._script: scripts.Script | None = None
        self._questions: dict[str, list[Row]] = {}
        self._prompted_turns: list[str] = []  # One for each prompt that stands.

    def steps_in(self, row: Row, number: int) -> list[Step]:
        row_type = keyword(row)
        payload = mapping(row, "payload") or row
        self._at = json_lines.time_of(row.get("timestamp"), self._at)
        if row_type == "session_meta" or (number == 0 and "type" not in row and "role" not in row):
            self._note_header(payload)
        session = self.session
        session.folder = session.folder or text(payload, "cwd") or _stated_folder(payload)
        if row_type == "event_msg":
            return list(self._event_steps(payload, number))
        return list(self._model_row_steps(payload, number))

    def loose_ends(self) -> list[Step]:
        """The calls that are still held when a turn is over."""
        return self._call_steps(self._calls.take_all())

    def _note_header(self, header: Row) -> None:
        """The first header is the session's own. A fork goes on to repeat those of its ancestors."""
        if self._has_header:
            self._ancestor_id = text(header, "id")
            return
        self._has_header = True
        self.is_subagent = header.get("thread_source") == "subagent" or "subagent" in mapping(header, "source")
        self.session.id = text(header, "id") or self.session.id
        self.session.folder = text(header, "cwd")
        self.session.branch = text(header.get("git"), "branch")
        self.session.remote = text(header.get("git"), "repository_url")
        self.session.note_caller(is_script=threads.is_script(header))

    def _event_steps(self, event: Row, number: int) -> Iterator[Step]:
        kind = keyword(event)
        if kind in ("task_started", "turn_started", "item_completed") and text(event, "turn_id") != self._turn_id:
            yield from self.loose_ends()
            self._turn_id = text(event, "turn_id")
        if threads.is_scripted_turn(event) is False:
            self.session.note_caller(is_script=False)
        if keyword(event.get("item")) == "usermessage":
            self._has_items = True

        if kind == "item_completed":
            yield from self._item_steps(mapping(event, "item"), number)
        elif kind == "user_message" and not self._has_items:
            said = text(event, "message")
            yield from self._prompt_steps([said], number, takes_place=not messages.is_from_harness(said))
        elif kind == "agent_message" and not self._has_items:
            yield from self._reply_steps(text(event, "message"), self._next_place())
        elif kind == "turn_aborted":
            yield from self._steps([Entry(INTERRUPT, "interrupted")], self._next_place())
        elif kind in ("task_complete", "turn_complete"):
            yield from self._steps([Entry(ERROR, text(event.get("error"), "message"))], self._next_place())
            if not self._has_reply:
                yield from self._reply_steps(text(event, "last_agent_message"), self._next_place())
        elif kind == "thread_rolled_back":
            yield from self._undone_steps(event.get("num_turns"))
        elif kind == "thread_name_updated":
            self.session.title = text(event, "thread_name")

    def _item_steps(self, item: Row, number: int) -> Iterator[Step]:
        kind = keyword(item)
        call_id = text(item, "id")
        if kind == "usermessage":
            yield from self._prompt_steps(_parts(item), number, takes_place=True)
        elif kind == "agentmessage":
            yield from self._reply_steps("\n\n".join(_parts(item)), self._next_place())
        elif kind == "plan":
            yield from self._steps(self._new_plans([Entry(PLAN, text(item, "text").strip(), call_id)]))
        elif kind == "filechange":
            result = self._item_result(item)
            if self._script:
                self._script.has_patched = True
            for path in mapping(item, "changes"):
                row_id = "" if item.get("status") in ("failed", "declined") else self._next_place()
                yield from self._steps(tool_calls.edit([path], call_id, result), row_id)
        elif kind == "commandexecution" and item.get("source") != "user_shell":
            command = tools.command_line(item.get("command"))
            result = self._item_result(item)
            if self._script:
                self._script.ran.append(command)
            self.session.note_command(command, result.output, unquote(text(item, "cwd").removeprefix("file://")))
            yield from self._steps(tool_calls.command(command, call_id, result), self._next_place())

    def _item_result(self, item: Row) -> tool_calls.Result:
        self.call_ids.add(text(item, "id"))
        call = self._calls.withdraw(text(item, "id"))
        result = tools.item_result(item, text(item, "aggregated_output"))
        if call and call.result.outcome == INTERRUPTED and result.outcome == FAILED:
            result.outcome = INTERRUPTED  # The exit code is that of the kill.
        return result

    def _model_row_steps(self, row: Row, number: int) -> Iterator[Step]:
        kind = keyword(row)
        call_id = text(row, "call_id")
        if kind in ("message", ""):
            yield from self._message_steps(row, number)
        elif kind == "agent_message" and "author" in row:
            yield from self._steps([messages.peer_entry("".join(_parts(row)))])
        elif kind in ("function_call", "local_shell_call", "custom_tool_call"):
            self._begin_call(row)
        elif kind in ("function_call_output", "custom_tool_call_output"):
            if kind == "function_call_output" and not self._has_items and _FAILED_EXIT.search(text(row, "output")):
                self._next_place()
            self._calls.note_output(call_id, calls.output_of(row))
            if self._script:
                yield from self._steps(self._script.refused(calls.output_of(row), call_id, self.session.folder))
                self._script = None
            if questions := self._questions.pop(call_id, None):
                yield from self._steps(tools.answers(questions, calls.output_of(row), call_id))
        elif kind == "verified_answer" and call_id not in self._questions:
            # The chosen option's description follows the question.
            asked = mappings(row, "questions")
            pairs = [(text(each, "question").partition("\n")[0], text(each, "answer")) for each in asked]
            yield from self._steps(tool_calls.answers(pairs, call_id))

    def _message_steps(self, message: Row, number: int) -> Iterator[Step]:
        """A message that went to the model counts only where no events tell of it."""
        role = keyword(message, "role")
        parts = _parts(message)
        is_typed = keyword(message) == "message"
        if role == "assistant" and not self._has_events:
            yield from self._reply_steps("\n\n".join(parts), self._next_place() if is_typed else "")
        elif role == "assistant" and not self._has_items:
            entries = messages.reply_entries("\n\n".join(parts))
            yield from self._steps(self._new_plans(entry for entry in entries if entry.kind == PLAN))
        elif role == "user" and not self._has_events:
            has_words = not all(map(messages.is_from_harness, parts))
            yield from self._prompt_steps(parts, number, takes_place=is_typed and has_words)

    def _begin_call(self, row: Row) -> None:
        self.call_ids.add(text(row, "call_id"))
        if row.get("name") == "request_user_input":
            self._questions[text(row, "call_id")] = mappings(calls.arguments_of(row), "questions")
        if row.get("name") == scripts.TOOL:
            self._script = scripts.Script(text(row, "input"))
        call = self._calls.begin(row, self._at)
        if call:
            call.row_ids = [self._place() if self._has_items else self._next_place() for _ in range(call.size)]

    def _prompt_steps(self, parts: list[str], number: int, *, takes_place: bool) -> Iterator[Step]:
        entries = messages.prompt_entries("\n\n".join(filter(None, map(messages.without_harness, parts))))
        if not entries and not takes_place:
            return
        yield from self._call_steps(self._calls.take_finished()) if self._turn_id else self.loose_ends()
        turn_id = self._turn_id or f"row-{number}"
        self._has_reply = False
        self._plans.clear()
        if entries or self._has_items:
            self._prompted_turns.append(turn_id)
        for step in self._steps(entries or [Entry(BOUNDARY, "")], self._next_place() if takes_place else ""):
            step.turn_id = turn_id
            yield step

    def _reply_steps(self, reply: str, row_id: str) -> list[Step]:
        self._has_reply = bool(reply)
        finished = self._call_steps(self._calls.take_finished())
        return finished + self._steps(self._new_plans(messages.reply_entries(reply)), row_id)

    def _new_plans(self, entries: Iterable[Entry]) -> list[Entry]:
        """The entries, less any plan that an earlier row has given in another form."""
        new = [entry for entry in entries if entry.kind != PLAN or entry.text not in self._plans]
        self._plans.update(entry.text for entry in new if entry.kind == PLAN)
        return new

    def _undone_steps(self, count: object) -> list[Step]:
        """Codex counts prompts when it rolls back, also those that were typed in the middle of a turn."""
        if not isinstance(count, int) or count < 1:
            return []
        undone = dict.fromkeys(self._prompted_turns[-count:])
        del self._prompted_turns[-count:]
        return self.loose_ends() + [Step(self.session, UNDONE, "rolled back", self._at, turn) for turn in undone]

    def _call_steps(self, ended: list[Call]) -> list[Step]:
        steps = []
        for call in ended:
            if call.tool == tools.SHELL:
                self.session.note_command(call.command, call.result.output, call.folder)
            entries = tools.entries(call.tool, call.command, call.id, self.session.folder, call.result)
            for place, entry in enumerate(entries):
                row_id = call.row_ids[min(place, len(call.row_ids) - 1)]
                steps.append(Step(self.session, entry.kind, entry.text, call.at, self._turn_id, call.id, row_id))
        return steps

    def _steps(self, entries: list[Entry], row_id: str = "") -> list[Step]:
        row_id = row_id or self._place()
        return [Step(self.session, e.kind, e.text, self._at, self._turn_id, e.call_id, row_id) for e in entries]

    def _next_place(self) -> str:
        self._places += 1
        return self._place()

    def _place(self) -> str:
        return f"{self._ancestor_id or self.session.id} {self._places}"


def _parts(message: Row) -> list[str]:
    """The texts in a message's content, which is a list of parts or one text."""
    parts = [text(part, "text") for part in mappings(message, "content")] or [text(message, "content")]
    return [part for part in parts if part]


def _stated_folder(row: Row) -> str:
    """The working folder, if this row is the one in which the harness tells it to the model."""
    said = " ".join(_parts(row))
    if "<environment_context>" not in said:
        return ""
    match = _STATED_FOLDER.search(said)
    if match is None:
        return ""
    return match[1] or match[2]
