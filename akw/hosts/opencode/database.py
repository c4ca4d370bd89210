"""The tables of OpenCode's database.

Version 1 writes `session`, `message` and `part`. Version 2 copies those once, under the same ids, into `session_v2` and
`session_message`, and leaves the old tables in place. Either version may go on writing its own, so both are read.
"""

import heapq
import sqlite3
from collections.abc import Iterable, Iterator

from akw.hosts import json_lines
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.opencode.messages import Message, from_version_2


class Database:
    """An open database. `sessions` has each session by its id, oldest first, in the form of an export."""

    def __init__(self, db: sqlite3.Connection, skip: Skip) -> None:
        self._db = db
        self._skip = skip
        self._tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        has_new = "session_v2" in self._tables
        self._new = self._sessions_in("session_v2") if has_new else {}
        # With neither table, this is some other database, and the query's error says so.
        self._old = self._sessions_in("session") if "session" in self._tables or not has_new else {}
        infos = [self._info_of(session_id) for session_id in self._old | self._new]
        infos.sort(key=lambda info: json_lines.time_of(info.get("time_created"), ""))
        self.sessions = {info["id"]: info for info in infos}

    def messages_of(self, info: Row) -> Iterable[Message]:
        """A session's messages in order, each once. Originals are preferred, since version 2's copies lose detail."""
        session_id = info["id"]
        old_ids = self._old_ids(session_id)
        if "session_message" not in self._tables or (old_ids and session_id not in self._new):
            return self._old_messages(session_id)
        new = from_version_2(row for row in self._new_rows(session_id) if row["id"] not in old_ids)
        if info.get("fork_session_id") in self._new:  # What is older than a fork was said in its original.
            forked_at = json_lines.time_of(info.get("time_created"), "")
            new = [message for message in new if _time_of(message) >= forked_at]
        return heapq.merge(self._old_messages(session_id), new, key=_time_of) if old_ids else new

    def _sessions_in(self, table: str) -> dict[str, Row]:
        return {row["id"]: dict(row) for row in self._db.execute(f"SELECT * FROM {table} ORDER BY id")}

    def _info_of(self, session_id: str) -> Row:
        """A session's row, as the version that changed it last has it. Some of its columns hold JSON."""
        old = self._old.get(session_id, {})
        new = self._new.get(session_id, {})
        is_new_ahead = _changed_at(new) > _changed_at(old)
        info = old | new if is_new_ahead else new | old
        permission = json_lines.parse(f'{{"rules": {old.get("permission")}}}')
        return info | {"revert": json_lines.parse(info.get("revert")), "permission": mappings(permission, "rules")}

    def _old_ids(self, session_id: str) -> set[str]:
        if "message" not in self._tables:
            return set()
        return {row["id"] for row in self._db.execute("SELECT id FROM message WHERE session_id = ?", (session_id,))}

    def _old_messages(self, session_id: str) -> Iterator[Message]:
        query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
        for message_id, data in self._db.execute(query, (session_id,)):
            info = self._parse(data, f"message {message_id}") | {"id": message_id}
            part_rows = self._db.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message_id,))
            yield Message(info, [self._parse(row["data"], f"a part of {message_id}") for row in part_rows])

    def _new_rows(self, session_id: str) -> Iterator[Row]:
        columns = {column["name"] for column in self._db.execute("PRAGMA table_info(session_message)")}
        time = "time_created" if "time_created" in columns else "NULL"
        order = "seq" if "seq" in columns else f"{time}, rowid"
        query = f"SELECT id, type, {time}, data FROM session_message WHERE session_id = ? ORDER BY {order}"
        for message_id, kind, created, data in self._db.execute(query, (session_id,)):
            row = {"time": {"created": created}} | self._parse(data, f"message {message_id}")
            if kind == "assistant" and not row.get("content") and "session_part" in self._tables:
                row["content"] = self._unfinished_parts(message_id)
            yield row | {"id": message_id, "type": kind}

    def _unfinished_parts(self, message_id: str) -> list[Row]:
        """The content of a reply that is under way, or whose server was killed."""
        rows = self._db.execute("SELECT * FROM session_part WHERE message_id = ? ORDER BY ordinal", (message_id,))
        return [{"type": row["type"]} | self._parse(row["data"], f"a part of {message_id}") for row in rows]

    def _parse(self, data: object, what: str) -> Row:
        row = json_lines.parse(data)
        if row is None:
            self._skip(f"{what} is not a JSON object")
            return {}
        return row


def _changed_at(session: Row) -> str:
    return json_lines.time_of(session.get("time_updated"), "")


def _time_of(message: Message) -> str:
    return json_lines.time_of(mapping(message.info, "time").get("created"), "")
