"""OpenCode's history: its SQLite database, the output of `opencode export`, or the JSON files from before both."""

import glob
import os
from collections.abc import Iterable, Iterator

from akw.base import foreign_sqlite, locations
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.hosts import json_lines
from akw.hosts.event import COMPACTION, ERROR, INTERRUPT, PROMPT, REPLY, Entry
from akw.hosts.json_lines import Row, Skip, listed, mapping
from akw.hosts.opencode import hooks
from akw.hosts.payloads import keyword, text
from akw.hosts.transcript import Session, Step

_Message = tuple[Row, list[Row]]
"""What is known of a message, and its parts."""


def places() -> list[str]:
    root = os.path.join(locations.from_variable("XDG_DATA_HOME", "~/.local/share"), "opencode")
    return [
        *sorted(glob.glob(os.path.join(glob.escape(root), "opencode*.db"))),
        os.path.join(root, "storage", "session"),
    ]


def recognises(path: str, head: str) -> bool:
    return head.startswith("SQLite format 3") or (
        path.lower().endswith(".json") and '"ses_' in head[:500] and '"directory"' in head
    )


def read(path: str, skip: Skip) -> Iterator[Step]:
    if path.lower().endswith(".json"):
        saved = json_lines.json_file(path)
        exported = [(mapping(each, "info"), listed(each, "parts")) for each in listed(saved, "messages")]
        info = mapping(saved, "info") or saved
        yield from _session(info, exported or _stored(path, text(info, "id"), skip), json_lines.modified(path))
        return
    with foreign_sqlite.opened(path) as db:
        for row in db.execute("SELECT * FROM session ORDER BY time_created, id").fetchall():
            info = dict(row) | {"parentID": row["parent_id"]}
            query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
            parts_query = "SELECT data FROM part WHERE message_id = ? ORDER BY id"
            messages = (
                (
                    _parsed(data, f"message {message_id}", skip) | {"id": message_id},
                    [
                        _parsed(part[0], f"a part of {message_id}", skip)
                        for part in db.execute(parts_query, (message_id,))
                    ],
                )
                for message_id, data in db.execute(query, (row["id"],))
            )
            yield from _session(info, messages, json_lines.time_of(row["time_created"], json_lines.modified(path)))


def _session(info: Row, messages: Iterable[_Message], at: str) -> Iterator[Step]:
    if info.get("parentID") or not text(info, "id"):
        return
    session = Session("opencode", text(info, "id"), text(info, "directory"))
    for number, (message, parts) in enumerate(messages):
        at = json_lines.time_of(mapping(message, "time").get("created"), at)
        row_id = f"{number} {at}"  # A fork gives its copies new ids, and keeps their times.
        if keyword(message, "role") == "user":
            if prompt := hooks.human_text(parts):
                yield Step(session, PROMPT, prompt, at, text(message, "id") or row_id, row_id=row_id)
            continue
        for entry in _entries(message, parts, session.folder):
            yield Step(session, entry.kind, entry.text, at, "", entry.call_id, row_id)


def _entries(message: Row, parts: list[Row], cwd: str) -> Iterator[Entry]:
    for part in parts:
        if keyword(part) == "text" and not part.get("synthetic"):
            yield Entry(COMPACTION if message.get("summary") is True else REPLY, text(part, "text"))
        elif keyword(part) == "tool":
            state = mapping(part, "state")
            failed = state.get("status") == "error" or bool(mapping(state, "metadata").get("exit"))
            yield from hooks.tool_entries(
                text(part, "tool"), state.get("input"), text(part, "callID"), cwd, failed=failed
            )
    if text(error := message.get("error"), "name") == "MessageAbortedError":
        yield Entry(INTERRUPT, "interrupted")
    elif error:
        yield Entry(ERROR, text(mapping(error, "data"), "message"))


def _stored(path: str, session_id: str, skip: Skip) -> Iterator[_Message]:
    """From `storage/message/<session>/` and `storage/part/<message>/`, beside `storage/session/<project>/`."""
    storage = os.path.dirname(os.path.dirname(os.path.dirname(path)))

    def each(*folder: str) -> Iterator[Row]:
        inside = (os.path.basename(clean(name)) for name in folder)
        for name in sorted(glob.glob(os.path.join(glob.escape(os.path.join(storage, *inside)), "*.json"))):
            try:
                yield json_lines.json_file(name)
            except Invalid as error:
                skip(f"{os.path.basename(name)}: {error.message}")

    for message in each("message", session_id):
        yield message, list(each("part", text(message, "id")))


def _parsed(data: object, what: str, skip: Skip) -> Row:
    if (row := json_lines.parsed(data)) is None:
        skip(f"{what} is not a JSON object")
    return row or {}
