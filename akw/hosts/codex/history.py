"""Codex's rollouts, in three generations.

Current ones list completed items. Earlier ones have `user_message` and `agent_message` events. The first have only the
rows that went to the model, where harness text also has the user's role. Later generations keep those rows too, so
they count only in a file that has nothing better.
"""

import os
import re
import shlex
from collections.abc import Iterable, Iterator

from akw.hosts import json_lines
from akw.hosts.codex import hooks, setup
from akw.hosts.contract import TranscriptFiles
from akw.hosts.event import COMMAND, ERROR, FAILED_COMMAND, FILE, INTERRUPT, PROMPT, REPLY, Entry
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import CALL_FAILED, Session, Step

FILES = TranscriptFiles(suffixes=(".jsonl", ".jsonl.zst"), fork_mark="forked_from_id")

_ROLLOUT_MARK = re.compile(r'"type": ?"(?:session_meta|response_item|event_msg)"|"record_type": ?"state"')
_HARNESS_TEXT = re.compile(
    r"\s*(?:<(?:environment_context|user_instructions|permissions|turn_aborted|user_shell_command|user_action|skill)\b"
    r"|# AGENTS\.md instructions)"
)
_FAILED_EXIT = re.compile(r'(?:"exit_code": ?|Exit code: |exited with code )[1-9]')
_STATED_FOLDER = re.compile(r"<cwd>([^<\n]+)</cwd>|Current working directory: ([^\n]+)")
_SHELL_TOOLS = (None, "shell", "shell_command", "exec_command", "container.exec")
_UUID_LENGTH = 36


def places() -> list[str]:
    return [os.path.join(setup.folder(), name) for name in ("sessions", "archived_sessions")]


def recognises(path: str, head: str) -> bool:
    if ".jsonl" not in path.lower():
        return False
    return os.path.basename(path).startswith("rollout-") or _ROLLOUT_MARK.search(head[:400]) is not None


def read(path: str, skip: Skip) -> Iterator[Step]:
    rollout = _Rollout(path)
    for number, row in enumerate(json_lines.rows(path, skip)):
        yield from rollout.steps_in(row, number)
        if rollout.is_subagent:
            return


class _Rollout:
    """What the rows so far have told about one rollout."""

    def __init__(self, path: str) -> None:
        stem = re.split(r"(?i)\.jsonl", os.path.basename(path))[0]
        self.is_subagent = False
        self._session = Session("codex", stem[-_UUID_LENGTH:])
        self._at = json_lines.modified(path)
        self._has_events = any(_is_prompt_event(row) for row in json_lines.rows(path, skip=lambda _: None))
        self._has_items = False
        self._has_header = False
        self._ancestor_id = ""
        self._turn_id = ""
        self._last_reply = ""
        self._step_count = 0

    def steps_in(self, row: Row, number: int) -> list[Step]:
        row_type = keyword(row)
        payload = mapping(row, "payload") or row
        self._at = json_lines.time_of(row.get("timestamp"), self._at)
        if row_type == "session_meta" or (number == 0 and "type" not in row):
            self._note_header(payload)
            if self.is_subagent:
                return []
        session = self._session
        session.folder = session.folder or text(payload, "cwd") or _stated_folder(payload)

        entries: Iterable[Entry]
        if row_type == "event_msg":
            entries = self._event_entries(payload)
        elif self._has_items:
            return []
        else:
            entries = _model_row_entries(payload, session.folder, has_events=self._has_events)
        return [self._step(entry, number) for entry in entries]

    def _note_header(self, header: Row) -> None:
        """The first header is the session's own. A fork goes on to repeat those of its ancestors."""
        if self._has_header:
            self._ancestor_id = text(header, "id")
            return
        self._has_header = True
        self.is_subagent = header.get("thread_source") == "subagent" or "subagent" in mapping(header, "source")
        self._session.id = text(header, "id") or self._session.id
        self._session.folder = text(header, "cwd")
        self._session.branch = text(header.get("git"), "branch")
        self._session.remote = text(header.get("git"), "repository_url")

    def _event_entries(self, event: Row) -> Iterator[Entry]:
        kind = keyword(event)
        if kind in ("task_started", "turn_started", "item_completed"):
            self._turn_id = text(event, "turn_id")
        if keyword(event.get("item")) == "usermessage":
            self._has_items = True

        if kind == "item_completed":
            yield from _item_entries(mapping(event, "item"))
        elif kind == "user_message" and not self._has_items:
            said = text(event, "message")
            if not _HARNESS_TEXT.match(said):
                yield Entry(PROMPT, hooks.human_text(said))
        elif kind == "agent_message" and not self._has_items:
            yield Entry(REPLY, text(event, "message"))
        elif kind == "turn_aborted":
            yield Entry(INTERRUPT, "interrupted")
        elif kind in ("task_complete", "turn_complete"):
            yield Entry(ERROR, text(event.get("error"), "message"))
            if not self._last_reply:
                yield Entry(REPLY, text(event, "last_agent_message"))

    def _step(self, entry: Entry, row_number: int) -> Step:
        turn_id = self._turn_id
        if entry.kind == PROMPT:
            turn_id = turn_id or f"row-{row_number}"
            self._last_reply = ""
        elif entry.kind == REPLY:
            self._last_reply = entry.text
        self._step_count += 1
        # An older fork copies its parent's rows under new times, so a copy is known by its ancestor and its place.
        row_id = f"{self._ancestor_id or self._session.id} {self._step_count}"
        return Step(self._session, entry.kind, entry.text, self._at, turn_id, entry.call_id, row_id)


def _is_prompt_event(row: Row) -> bool:
    payload = mapping(row, "payload")
    return keyword(payload) == "user_message" or keyword(payload.get("item")) == "usermessage"


def _item_entries(item: Row) -> Iterator[Entry]:
    kind = keyword(item)
    call_id = text(item, "id")
    if kind == "usermessage":
        yield Entry(PROMPT, hooks.human_text(_text_of(item)))
    elif kind == "agentmessage":
        yield Entry(REPLY, _text_of(item))
    elif kind == "filechange" and item.get("status") not in ("failed", "declined"):
        for path in mapping(item, "changes"):
            yield Entry(FILE, path, call_id)
    elif kind == "commandexecution" and item.get("source") != "user_shell":
        yield Entry(FAILED_COMMAND if item.get("exit_code") else COMMAND, _command_line(item.get("command")), call_id)


def _model_row_entries(row: Row, cwd: str, *, has_events: bool) -> Iterator[Entry]:
    """What a row that went to the model holds. Its messages count only where no events tell of them."""
    kind = keyword(row)
    if kind == "message" and not has_events:
        role = keyword(row, "role")
        said = _text_of(row)
        if role == "assistant":
            yield Entry(REPLY, said)
        elif role == "user" and said:
            yield Entry(PROMPT, hooks.human_text(said))
    elif kind in ("function_call", "local_shell_call", "custom_tool_call"):
        yield from _call_entries(row, cwd)
    elif kind == "function_call_output" and _FAILED_EXIT.search(text(row, "output")):
        yield Entry(CALL_FAILED, "", text(row, "call_id"))


def _call_entries(call: Row, cwd: str) -> list[Entry]:
    call_id = text(call, "call_id")
    arguments = json_lines.parse(call.get("arguments")) or mapping(call, "action")
    if call.get("name") == "apply_patch":
        patch = text(call, "input") or text(arguments, "input")
        return hooks.tool_entries("apply_patch", patch, call_id, cwd)
    if call.get("name") in _SHELL_TOOLS:
        command = _command_line(arguments.get("command") or arguments.get("cmd"))
        return hooks.tool_entries("Bash", command, call_id, cwd)
    return []


def _text_of(message: Row) -> str:
    parts = (text(part, "text") for part in mappings(message, "content"))
    return "\n\n".join(part for part in parts if part and not _HARNESS_TEXT.match(part))


def _command_line(command: object) -> str:
    """A command as one would type it, whether it is given as text or as words, and without its `bash -lc`."""
    if isinstance(command, str):
        return command
    if not isinstance(command, list):
        return ""
    words = [str(word) for word in command]
    if len(words) == 3 and words[1] in ("-lc", "-c", "-Command"):
        return words[2]
    if words[:1] == ["apply_patch"]:
        return "\n".join(words)
    return shlex.join(words)


def _stated_folder(row: Row) -> str:
    """The working folder, if this row is the one in which the harness tells it to the model."""
    said = " ".join(text(part, "text") for part in mappings(row, "content"))
    if "<environment_context>" not in said:
        return ""
    match = _STATED_FOLDER.search(said)
    if match is None:
        return ""
    return match[1] or match[2]
