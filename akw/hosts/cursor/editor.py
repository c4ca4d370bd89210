"""The editor's databases, `state.vscdb`: the global one, and one for each workspace.

The editor calls a conversation a composer. The global database has them all, and a workspace's lists its own or, in
early versions, holds them. The user's login is in there too, so values are only ever read by their keys.
"""

import contextlib
import functools
import os
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from akw.base import foreign_sqlite
from akw.hosts import json_lines, subagents
from akw.hosts.cursor import bubbles, conversation, folders
from akw.hosts.event import COMPACTION
from akw.hosts.file_search import matching
from akw.hosts.json_lines import Row, Skip, mapping, mappings
from akw.hosts.payloads import text
from akw.hosts.transcript import Session, Step

NAME = "state.vscdb"

_OLD_CHATS = "workbench.panel.aichat.view.aichat.chatdata"
_LISTS = ("composer.composerData", "composer.composerHeaders")
_COMPOSER = "composerData:"
# A whole composer may take megabytes, so only these fields are held for all of them at once.
_HEADER_FIELDS = ("name", "createdAt", "workspaceIdentifier", "subagentInfo", "isBestOfNSubcomposer")


@dataclass
class _Database:
    db: sqlite3.Connection
    path: str
    skip: Skip

    @functools.cached_property
    def tables(self) -> set[str]:
        return {name for (name,) in self.db.execute("SELECT name FROM sqlite_master")}

    @functools.cached_property
    def folders_by_composer(self) -> dict[str, str]:
        """The folder of each conversation that a workspace beside the global database lists."""
        found: dict[str, str] = {}
        user_folder = os.path.dirname(os.path.dirname(self.path))
        for path in workspace_databases(user_folder):
            with contextlib.suppress(OSError, sqlite3.Error), foreign_sqlite.opened(path) as db:
                found |= dict.fromkeys(_Database(db, path, lambda _: None).listed(), _workspace_folder(path))
        return found

    def value(self, table: str, key: str) -> Row:
        query = f"SELECT CAST(value AS TEXT) FROM {table} WHERE key = ?"
        row = self.db.execute(query, (key,)).fetchone() if table in self.tables else None
        return self._parse(key, row[0]) if row else {}

    def values_from(self, prefix: str) -> Iterator[tuple[str, Row]]:
        """The values whose keys have this prefix, which ends in a colon, each with the rest of its key."""
        query = "SELECT key, CAST(value AS TEXT) FROM cursorDiskKV WHERE key >= ? AND key < ? ORDER BY rowid"
        if "cursorDiskKV" in self.tables:
            for key, value in self.db.execute(query, (prefix, prefix.removesuffix(":") + ";")):
                yield key.removeprefix(prefix), self._parse(key, value)

    def listed(self) -> dict[str, Row]:
        """By id, what the database's lists say of conversations."""
        listed = [each for key in _LISTS for each in mappings(self.value("ItemTable", key), "allComposers")]
        found = {text(each, "composerId"): each for each in listed if text(each, "composerId")}
        if "composerHeaders" in self.tables:
            rows = self.db.execute("SELECT composerId, CAST(value AS TEXT) FROM composerHeaders")
            found |= {composer_id: self._parse(composer_id, value) for composer_id, value in rows}
        return found

    def _parse(self, key: str, value: str | None) -> Row:
        row = json_lines.parse(value)
        if row is None and value not in (None, "", "null"):
            self.skip(f"the value of {key} is not a JSON object")
        return row or {}


def workspace_databases(user_folder: str) -> list[str]:
    return matching(user_folder, f"workspaceStorage/*/{NAME}")


def read(db: sqlite3.Connection, path: str, skip: Skip) -> Iterator[Step]:
    database = _Database(db, path, skip)
    yield from _old_chats(database)
    headers = database.listed()
    for composer_id, composer in database.values_from(_COMPOSER):
        if composer:
            own = {key: composer[key] for key in _HEADER_FIELDS if composer.get(key)}
            headers[composer_id] = headers.get(composer_id, {}) | own | {"isStored": True}
    children = defaultdict(list)
    for composer_id in sorted(headers, key=lambda each: json_lines.time_of(headers[each].get("createdAt"), "")):
        children[_parent(composer_id, headers[composer_id])].append(composer_id)

    def steps_of(composer_id: str, folder: str) -> Iterator[Step]:
        session = Session("cursor", composer_id, folder or _folder(database, composer_id, headers[composer_id]))
        work = subagents.Work()
        for child in children.pop(composer_id, []):
            work.add(steps_of(child, session.folder))
        return work.among(_steps(database, session, headers[composer_id]))

    for composer_id in children.pop("", []):
        if headers[composer_id].get("isStored") or headers[composer_id].get("conversation"):
            yield from steps_of(composer_id, "")


def _parent(composer_id: str, header: Row) -> str:
    """The id of the conversation that a subagent works for, or "" for one of the person's."""
    if header.get("isBestOfNSubcomposer"):  # One of several models' answers to the person's prompt.
        return ""
    is_unplaced_subagent = composer_id.startswith("task-")
    return text(header.get("subagentInfo"), "parentComposerId") or ("unknown" if is_unplaced_subagent else "")


def _steps(database: _Database, session: Session, header: Row) -> Iterator[Step]:
    composer = header | (database.value("cursorDiskKV", _COMPOSER + session.id) if header.get("isStored") else {})
    session.title = text(composer, "name") or text(header, "name")
    session.branch = text(composer, "createdOnBranch")
    at = json_lines.time_of(composer.get("createdAt") or composer.get("lastUpdatedAt"), "")
    at = at or json_lines.modified(database.path)
    yield from conversation.steps(session, bubbles.read(session, _bubbles(database, session.id, composer)), at)
    summary = text(mapping(composer, "latestConversationSummary").get("summary"), "summary")
    if summary:
        yield Step(session, COMPACTION, summary, json_lines.time_of(composer.get("lastUpdatedAt"), at))


def _bubbles(database: _Database, composer_id: str, composer: Row) -> Iterator[Row]:
    """A conversation's bubbles in order. Those that were rolled back may still be stored, but are not listed."""
    prefix = f"bubbleId:{composer_id}:"
    inline = {text(bubble, "bubbleId"): bubble for bubble in mappings(composer, "conversation")}
    inline |= mapping(composer, "conversationMap")
    if headers := mappings(composer, "fullConversationHeadersOnly"):
        for header in headers:
            bubble_id = text(header, "bubbleId")
            bubble = database.value("cursorDiskKV", prefix + bubble_id) or mapping(inline, bubble_id)
            yield header | bubble
    elif composer.get("conversation"):
        yield from mappings(composer, "conversation")
    else:
        stored = [bubble for _, bubble in database.values_from(prefix)] or [mapping(inline, key) for key in inline]
        if all(map(bubbles.time_of, stored)):
            stored.sort(key=bubbles.time_of)
        yield from stored


def _old_chats(database: _Database) -> Iterator[Step]:
    """The conversations of the chat panel, which the first versions had."""
    for tab in mappings(database.value("ItemTable", _OLD_CHATS), "tabs"):
        said = mappings(tab, "bubbles")
        tab_id = text(tab, "tabId") or text(tab, "id") or f"tab-{zlib.crc32(ascii(said[:1]).encode()):x}"
        session = Session("cursor", tab_id, _workspace_folder(database.path), title=text(tab, "chatTitle"))
        at = json_lines.time_of(tab.get("lastSendTime"), json_lines.modified(database.path))
        yield from conversation.steps(session, bubbles.read(session, said), at)


def _folder(database: _Database, composer_id: str, header: Row) -> str:
    workspace = mapping(header, "workspaceIdentifier")
    return (
        folders.from_address(workspace.get("uri"))
        or _first_folder(folders.from_address(workspace.get("configPath")))
        or _workspace_folder(database.path)
        or database.folders_by_composer.get(composer_id, "")
    )


def _workspace_folder(database_path: str) -> str:
    """The folder that a workspace's database belongs to. The global one has none."""
    described = folders.description(os.path.dirname(database_path), "workspace.json")
    workspace_file = folders.from_address(described.get("workspace"))
    return folders.from_address(described.get("folder")) or _first_folder(workspace_file)


def _first_folder(workspace_file: str) -> str:
    """The first of the folders that a workspace file lists, as hooks would give it, or else the file's own."""
    if not workspace_file:
        return ""
    home, name = os.path.split(workspace_file)
    listed = [text(each, "path") for each in mappings(folders.description(home, name), "folders")]
    return os.path.normpath(os.path.join(home, *listed[:1]))
