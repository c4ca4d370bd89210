"""OpenCode's history: its SQLite database, the output of `opencode export`, or the JSON files from before both."""

import glob
import os
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from akw.base import foreign_sqlite, locations
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.hosts import json_lines
from akw.hosts.contract import TranscriptFiles
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, PROMPT, REPLY, Entry
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.opencode import hooks
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import Session, Step

FILES = TranscriptFiles(suffixes=(".json", ".db"))


class _Message(NamedTuple):
    info: Row
    parts: list[Row]


def places() -> list[str]:
    root = os.path.join(locations.from_variable("XDG_DATA_HOME", "~/.local/share"), "opencode")
    databases = sorted(glob.glob(os.path.join(glob.escape(root), "opencode*.db")))
    return [*databases, os.path.join(root, "storage", "session")]


def recognises(path: str, head: str) -> bool:
    if head.startswith("SQLite format 3"):
        return True
    return path.lower().endswith(".json") and '"ses_' in head[:500] and '"directory"' in head


def read(path: str, skip: Skip) -> Iterator[Step]:
    if path.lower().endswith(".json"):
        return _read_json(path, skip)
    return _read_database(path, skip)


def _read_json(path: str, skip: Skip) -> Iterator[Step]:
    """Read an export, which holds its messages, or an old session file, whose messages are in files of their own."""
    saved = json_lines.whole_file(path)
    info = mapping(saved, "info") or saved
    exported = [_Message(mapping(each, "info"), mappings(each, "parts")) for each in mappings(saved, "messages")]
    messages = exported or _messages_in_files(path, text(info, "id"), skip)
    yield from _session_steps(info, messages, json_lines.modified(path))


def _read_database(path: str, skip: Skip) -> Iterator[Step]:
    with foreign_sqlite.opened(path) as db:
        for row in db.execute("SELECT * FROM session ORDER BY time_created, id").fetchall():
            info = dict(row) | {"parentID": row["parent_id"]}
            started_at = json_lines.time_of(row["time_created"], json_lines.modified(path))
            yield from _session_steps(info, _messages_in_database(db, row["id"], skip), started_at)


def _messages_in_database(db: sqlite3.Connection, session_id: str, skip: Skip) -> Iterator[_Message]:
    messages = db.execute("SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id", (session_id,))
    for message_id, data in messages:
        info = _parse_column(data, f"message {message_id}", skip) | {"id": message_id}
        part_rows = db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message_id,))
        parts = [_parse_column(row["data"], f"a part of {message_id}", skip) for row in part_rows]
        yield _Message(info, parts)


def _parse_column(data: object, what: str, skip: Skip) -> Row:
    row = json_lines.parse(data)
    if row is None:
        skip(f"{what} is not a JSON object")
        return {}
    return row


def _messages_in_files(session_file: str, session_id: str, skip: Skip) -> Iterator[_Message]:
    """Read `storage/message/<session>/` and `storage/part/<message>/`, beside `storage/session/<project>/`."""
    storage = os.path.dirname(os.path.dirname(os.path.dirname(session_file)))
    for info in _stored_rows(os.path.join(storage, "message"), session_id, skip):
        parts = _stored_rows(os.path.join(storage, "part"), text(info, "id"), skip)
        yield _Message(info, list(parts))


def _stored_rows(parent: str, owner_id: str, skip: Skip) -> Iterator[Row]:
    """The JSON files in the folder that is named for a session or a message."""
    folder = os.path.join(parent, os.path.basename(clean(owner_id)))
    for path in sorted(glob.glob(os.path.join(glob.escape(folder), "*.json"))):
        try:
            yield json_lines.whole_file(path)
        except Invalid as error:
            skip(f"{os.path.basename(path)}: {error.message}")


def _session_steps(info: Row, messages: Iterable[_Message], at: str) -> Iterator[Step]:
    is_subagent = bool(info.get("parentID"))
    if is_subagent or not text(info, "id"):
        return
    session = Session("opencode", text(info, "id"), text(info, "directory"))
    for number, message in enumerate(messages):
        at = json_lines.time_of(mapping(message.info, "time").get("created"), at)
        row_id = f"{number} {at}"  # A fork gives its copies new ids, and keeps their times.
        if keyword(message.info, "role") == "user":
            if prompt := hooks.human_text(message.parts):
                yield Step(session, PROMPT, prompt, at, turn_id=text(message.info, "id") or row_id, row_id=row_id)
        else:
            for entry in _assistant_entries(message, session.folder):
                yield Step(session, entry.kind, entry.text, at, call_id=entry.call_id, row_id=row_id)


def _assistant_entries(message: _Message, cwd: str) -> Iterator[Entry]:
    text_kind = COMPACTION if message.info.get("summary") is True else REPLY
    for part in message.parts:
        if keyword(part) == "text" and not part.get("synthetic"):
            yield Entry(text_kind, text(part, "text"))
        elif keyword(part) == "tool":
            yield from _call_entries(part, cwd)
    error = message.info.get("error")
    if text(error, "name") == "MessageAbortedError":
        yield Entry(INTERRUPT, "interrupted")
    elif error:
        yield Entry(ERROR, text(mapping(error, "data"), "message"))


def _call_entries(call: Row, cwd: str) -> list[Entry]:
    state = mapping(call, "state")
    failed = state.get("status") == "error" or bool(mapping(state, "metadata").get("exit"))
    return hooks.tool_entries(text(call, "tool"), state.get("input"), text(call, "callID"), cwd, failed=failed)
