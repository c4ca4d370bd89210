"""The command line's database of one chat, `chats/HASH/ID/store.db`.

Each message is a blob of JSON, stored under its hash. A root blob in the protobuf format lists them in order.
"""

import hashlib
import os
import sqlite3
from collections.abc import Iterator

from akw.hosts import json_lines
from akw.hosts.cursor import conversation, folders, model_messages, protobuf
from akw.hosts.json_lines import Row, Skip
from akw.hosts.payloads import text
from akw.hosts.transcript import Session, Step

# Numbers of protobuf fields. An archive lists the messages that one compaction took out of the root.
_MESSAGES = 1
_WORKSPACES = 9
_ARCHIVES = 13

_HASH_BYTES = 32
_UNTITLED = ("New Agent", "New Chat")


def read(db: sqlite3.Connection, path: str, skip: Skip) -> Iterator[Step]:
    folder = os.path.dirname(path)
    details = folders.description(folder, "meta.json") | _details(db)
    if details.get("subagentInfo") or details.get("isSubagent"):
        return
    root = protobuf.fields(_blob(db, text(details, "latestRootBlobId")))
    rows = _listed_rows(db, root, skip) or _every_row(db)
    session = Session("cursor", text(details, "agentId") or os.path.basename(folder))
    title = text(details, "title") or text(details, "name")
    session.title = "" if title in _UNTITLED else title
    session.folder = text(details, "cwd") or _workspace(root, rows, os.path.basename(os.path.dirname(folder)))
    created = details.get("createdAt") or details.get("createdAtMs")
    at = json_lines.time_of(created, json_lines.modified(path))
    yield from conversation.steps(session, model_messages.read(session, rows), at)


def _details(db: sqlite3.Connection) -> Row:
    """What the chat says of itself. That is JSON, which is usually written in hexadecimal."""
    details: Row = {}
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'meta'").fetchone():
        return details
    for (value,) in db.execute("SELECT CAST(value AS TEXT) FROM meta WHERE value IS NOT NULL"):
        try:
            details |= json_lines.parse(bytes.fromhex(value).decode(errors="replace")) or {}
        except ValueError:
            details |= json_lines.parse(value) or {}
    return details


def _workspace(root: dict[int, list[bytes]], rows: list[Row], folder_hash: str) -> str:
    """The chat's folder, from what it states, or else from the hash under which it is filed."""

    def has_that_hash(folder: str) -> bool:
        return hashlib.md5(folder.encode(errors="replace"), usedforsecurity=False).hexdigest() == folder_hash

    addresses = [value.decode(errors="replace") for value in root[_WORKSPACES] if value.startswith(b"file://")]
    if addresses:
        return folders.from_address(addresses[0])
    return model_messages.stated_folder(rows) or folders.above(model_messages.paths(rows), has_that_hash)


def _listed_rows(db: sqlite3.Connection, root: dict[int, list[bytes]], skip: Skip) -> list[Row]:
    """The messages in order, from the first. Those that were rolled back are still stored, but are not listed."""
    rows = []
    earlier: set[bytes] = set()
    archives = [protobuf.fields(_followed(db, archive)) for archive in root[_ARCHIVES]]
    for part in [*archives, root]:
        has_begun = False  # After a compaction, the list opens with a summary and the messages that were kept.
        for reference in part[_MESSAGES]:
            if reference in earlier and not has_begun:
                continue
            row = _parse(_followed(db, reference))
            if row:
                rows.append(row)
                has_begun = has_begun or not model_messages.is_summary(row)
            else:
                skip("a message is missing, or is not a JSON object")
        earlier.update(part[_MESSAGES])
    return rows


def _every_row(db: sqlite3.Connection) -> list[Row]:
    """The messages in the order in which they were stored, for a chat whose root cannot be read."""
    blobs = db.execute("SELECT CAST(data AS BLOB) FROM blobs WHERE data IS NOT NULL ORDER BY rowid")
    return [row for (data,) in blobs if (row := _parse(data))]


def _parse(data: bytes) -> Row | None:
    return json_lines.parse(data.decode(errors="replace")) if data.startswith(b"{") else None


def _followed(db: sqlite3.Connection, value: bytes) -> bytes:
    """The blob that a field names by its hash. Early versions put the content itself in the field."""
    return _blob(db, value.hex()) if len(value) == _HASH_BYTES else value


def _blob(db: sqlite3.Connection, blob_id: str) -> bytes:
    row = db.execute("SELECT CAST(data AS BLOB) FROM blobs WHERE id = ?", (blob_id,)).fetchone()
    return bytes(row[0] or b"") if row else b""
