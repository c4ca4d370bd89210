"""pi's sessions: JSON lines that form a tree, or in the first version a list."""

import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator

from akw.base import json_files
from akw.hosts import json_lines
from akw.hosts.contract import TranscriptFiles
from akw.hosts.event import COMPACTION, UNDONE, Entry
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.payloads import content_of, keyword, text
from akw.hosts.pi import messages, setup, templates, tools
from akw.hosts.pi.tree import Tree
from akw.hosts.transcript import BOUNDARY, Session, Step, steps_of

FILES = TranscriptFiles(suffixes=(".jsonl",), fork_mark='"parentSession"')

_OWN_ROLE = re.compile(r'"message":\s*\{\s*"role":\s*"(?:toolResult|bashExecution)"')
_STEERING_MILLISECONDS = 60_000  # The extension has this figure too.


def places() -> list[str]:
    configured = text(json_files.read_note(os.path.join(setup.folder(), "settings.json")), "sessionDir")
    chosen = [os.environ.get("PI_CODING_AGENT_SESSION_DIR", ""), configured]
    folders = [os.path.join(setup.folder(), "sessions"), *map(os.path.expanduser, filter(None, chosen))]
    return list(dict.fromkeys(map(os.path.abspath, folders)))


def recognises(path: str, head: str) -> bool:
    """A file that has lost its header is told by the form of its first message, or by a role that only pi has."""
    if not path.lower().endswith(".jsonl"):
        return False
    first = json_lines.first_row(head)
    is_message = keyword(first) == "message" and "role" in mapping(first, "message") and "sessionId" not in first
    return keyword(first) == "session" or is_message or _OWN_ROLE.search(head) is not None


def read(path: str, skip: Skip) -> Iterator[Step]:
    return read_rows(json_lines.rows(path, skip), path)


def read_rows(rows: Iterable[Row], path: str) -> Iterator[Step]:
    return _Reader(path).steps(rows)


class _Reader:
    """What the rows so far have told about one session.

    A turn is known by its first message's own time. The extension sees no row's id, and pi makes up new ids when it
    upgrades a file.
    """

    def __init__(self, path: str) -> None:
        self._session = Session("pi", os.path.splitext(os.path.basename(path))[0].rpartition("_")[2])
        self._at = json_lines.modified(path)
        self._tree = Tree()
        self._openings: dict[str, int] = {}  # The place of each turn's first row.
        self._stamps: Counter[str] = Counter()
        self._prompt_hash = 0
        self._previous: Row = {}
        self._origin: Row = {}
        self._calls: dict[str, Row] = {}  # Those that await their result.

    def steps(self, rows: Iterable[Row]) -> Iterator[Step]:
        session = self._session
        for row in rows:
            kind = keyword(row)
            self._at = json_lines.time_of(row.get("timestamp") or mapping(row, "message").get("timestamp"), self._at)
            if kind == "session":
                session.id = text(row, "id") or session.id
                session.folder = text(row, "cwd")
                continue
            place = self._tree.add(row)
            if kind == "session_info":
                session.title = text(row, "name")
            elif kind == "compaction":
                yield Step(session, COMPACTION, text(row, "summary"), self._at)
            elif kind == "custom" and row.get("customType") == "akw":
                self._origin = mapping(row, "data")
            elif kind in ("message", ""):
                yield from self._message_steps(row, place)
        yield from self._unanswered()
        branch = self._tree.branch()
        for turn_id, place in self._openings.items():
            if place not in branch:
                yield Step(session, UNDONE, "rolled back", self._at, turn_id)

    def _message_steps(self, row: Row, place: int) -> Iterator[Step]:
        message = mapping(row, "message")
        role = keyword(message, "role")
        stamp = str(message.get("timestamp") or text(row, "timestamp") or text(row, "id"))
        if role in ("user", "bashexecution"):
            yield from self._unanswered()
            yield from self._persons_steps(message, stamp, place)
        elif role == "assistant":
            yield from self._as_steps(messages.reply_entries(message), stamp)
            if keyword(message, "stopReason") not in ("aborted", "error"):  # pi runs none of their calls.
                calls = [block for block in mappings(message, "content") if keyword(block) == "toolcall"]
                self._calls |= {text(call, "id"): call for call in calls}
        elif role == "toolresult":
            call = self._calls.pop(text(message, "toolCallId"), {})
            yield from self._as_steps(self._call_entries(call, message), stamp)
            for nested in mappings(message.get("nestedCalls"), "calls"):
                yield from self._as_steps(self._call_entries(nested, _answer_to(nested)), stamp)
        else:
            return
        self._previous = message

    def _persons_steps(self, message: Row, stamp: str, place: int) -> list[Step]:
        """A prompt or a `!` command. Each starts a turn, unless it steers one or follows another command."""
        if keyword(message, "role") == "user":
            entries = messages.prompt_entries(message, self._origin_of(message))
            starts_turn = not _is_steering(message, self._previous)
        else:
            entries = messages.shell_entries(message)
            self._session.note_command(text(message, "command"), text(message, "output"))
            starts_turn = keyword(self._previous, "role") != "bashexecution"
        if not starts_turn:
            return self._as_steps(entries, stamp)
        self._stamps[stamp] += 1
        count = self._stamps[stamp]
        turn_id = stamp if stamp and count == 1 else f"{stamp or self._session.id}-{count}"
        self._openings[turn_id] = place
        self._prompt_hash = zlib.crc32(content_of(message).encode(errors="replace"))
        return self._as_steps(entries or [Entry(BOUNDARY, "")], stamp, turn_id)

    def _origin_of(self, message: Row) -> Row:
        """What the extension noted of a prompt, or else what the templates on this machine tell."""
        if self._origin and self._origin.get("timestamp") == message.get("timestamp"):
            return self._origin
        return {"typed": templates.command_for(content_of(message), self._session.folder)}

    def _call_entries(self, call: Row, answer: Row) -> list[Entry]:
        tool = text(call, "name")
        arguments = mapping(call, "arguments")
        if tool in tools.SHELLS:
            self._session.note_command(text(arguments, "command"), content_of(answer))
        return tools.entries(tool, arguments, answer, text(call, "id"), self._session.folder)

    def _unanswered(self) -> Iterator[Step]:
        """The calls that were under way when pi was killed, or still are."""
        stamp = str(self._previous.get("timestamp", ""))
        for call in self._calls.values():
            yield from self._as_steps(self._call_entries(call, {}), stamp)
        self._calls = {}

    def _as_steps(self, entries: list[Entry], stamp: str, turn_id: str = "") -> list[Step]:
        row_id = f"{self._prompt_hash} {stamp}" if stamp else ""  # A fork's copy has the same time and prompt.
        return steps_of(self._session, entries, self._at, row_id=row_id, turn_id=turn_id)


def _answer_to(nested_call: Row) -> Row:
    """The result of a call that another tool made, in the form of a message. It is empty if none came."""
    status = nested_call.get("status")
    return {} if status == "unfinished" else {"content": nested_call.get("error"), "isError": status == "error"}


def _is_steering(message: Row, previous: Row) -> bool:
    """Whether a message was typed during a turn. pi puts it after a tool's result, where a later prompt may be too."""
    if keyword(previous, "role") != "toolresult":
        return False
    typed_at, answered_at = message.get("timestamp"), previous.get("timestamp")
    if isinstance(typed_at, int) and isinstance(answered_at, int):
        return typed_at - answered_at < _STEERING_MILLISECONDS
    return True
