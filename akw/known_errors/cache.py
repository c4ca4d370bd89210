"""The SQLite file that holds what the pages say of errors and lessons. A hook cannot wait for DuckDB, so it asks this.

Like the rest of the index, it may be deleted at any time. `learn.py` fills it.
"""

from __future__ import annotations

import json
import os
import sqlite3

from akw.base.locations import Locations
from akw.known_errors import overlap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Cache = sqlite3.Connection

_NAME = "errors.v14.sqlite"  # Raise the number with any change to the tables, to signatures or to what is read.
_MAX_MENTIONS = 200
_TABLES = """
    -- Every session page and curated page, whether or not it tells of an error. `projects` is a JSON list.
    CREATE TABLE IF NOT EXISTS pages (
        id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, stamp INTEGER NOT NULL, session_id TEXT NOT NULL,
        project_id TEXT NOT NULL, projects TEXT NOT NULL, time TEXT NOT NULL, expires TEXT NOT NULL, gist TEXT NOT NULL
    );
    -- One row for each line of each episode. `place` is the line's place in it, and `episode` is JSON.
    CREATE TABLE IF NOT EXISTS met (
        page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        signature TEXT NOT NULL, place INTEGER NOT NULL, episode TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS met_by_signature ON met (signature);
    CREATE INDEX IF NOT EXISTS met_by_page ON met (page_id);
    -- The pieces of curated pages that may tell of an error, and the keys by which they are found.
    CREATE TABLE IF NOT EXISTS mentions (
        id INTEGER PRIMARY KEY, page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        text TEXT NOT NULL, words TEXT NOT NULL, is_quotation INTEGER NOT NULL
    );
    CREATE INDEX IF NOT EXISTS mentions_by_page ON mentions (page_id);
    CREATE TABLE IF NOT EXISTS mention_keys (
        key TEXT NOT NULL, mention_id INTEGER NOT NULL REFERENCES mentions ON DELETE CASCADE,
        PRIMARY KEY (key, mention_id)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS keys_by_mention ON mention_keys (mention_id);
    -- The errors of the pitfalls that a person rejected.
    CREATE TABLE IF NOT EXISTS rejected (
        page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, signature TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS rejected_by_page ON rejected (page_id);
    -- The link targets of the pages that a page replaces, one to a line, and the pages that those come to.
    CREATE TABLE IF NOT EXISTS successors (
        page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, supersedes TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS superseded (path TEXT PRIMARY KEY) WITHOUT ROWID;
    -- The `mark_of` each page as it was read, and of the curated folders. No folder is listed while pages are unread.
    CREATE TABLE IF NOT EXISTS page_marks (
        page_id INTEGER PRIMARY KEY REFERENCES pages ON DELETE CASCADE, mark INTEGER NOT NULL
    );
    CREATE TABLE IF NOT EXISTS folder_marks (path TEXT PRIMARY KEY, mark INTEGER NOT NULL) WITHOUT ROWID;
    -- The commands by which sessions ran tests, lint and builds, and whether each ever succeeded there.
    CREATE TABLE IF NOT EXISTS checks (
        page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        kind TEXT NOT NULL, command TEXT NOT NULL, has_succeeded INTEGER NOT NULL
    );
    CREATE INDEX IF NOT EXISTS checks_by_page ON checks (page_id);
    -- Each `lessons.find.Candidate`. The last three columns are empty until it has been compared with the others.
    CREATE TABLE IF NOT EXISTS said (
        id INTEGER PRIMARY KEY, page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        turn INTEGER, score REAL, quote TEXT, claim TEXT, core TEXT, is_a_rule INTEGER, is_a_job INTEGER,
        is_long INTEGER, before TEXT, reply TEXT, terms TEXT, key TEXT, lesson TEXT
    );
    CREATE INDEX IF NOT EXISTS said_by_page ON said (page_id);
    -- The project id that each proposal and knowledge page names, and what was worked out from a project's pages.
    -- Each change to those pages begins a new edition.
    CREATE TABLE IF NOT EXISTS reach (
        path TEXT PRIMARY KEY, stamp INTEGER, project_id TEXT, edition INTEGER
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS pages_found (
        project TEXT, question TEXT, page TEXT, edition INTEGER, PRIMARY KEY (project, question)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS answers (
        project TEXT, question TEXT, answer TEXT, mark TEXT, PRIMARY KEY (project, question)
    ) WITHOUT ROWID;
"""


class Meeting:
    """One time that a session met an error. `episode` has the fields of `vault.episodes.Episode`."""

    __slots__ = ("_episode", "path", "place", "project_id", "projects_as_json", "session_id", "signature", "time")

    def __init__(self, row: sqlite3.Row) -> None:
        self.path: str = row[0]
        self.session_id: str = row[1]
        self.time: str = row[2]
        self.project_id: str = row[3]
        self.projects_as_json: str = row[4]
        self.signature: str = row[5]
        self.place: int = row[6]
        self._episode: str = row[7]

    @property
    def projects(self) -> list[str]:
        names: list[str] = json.loads(self.projects_as_json)
        return names

    def episode(self) -> dict[str, Any]:
        found: dict[str, Any] = json.loads(self._episode)
        return found


def path_of(locations: Locations) -> str:
    return os.path.join(locations.index, _NAME)


def remove(locations: Locations, *, only_outdated: bool = False) -> None:
    """Delete the cache and those of other versions, each with its side files."""
    for name in os.listdir(locations.index) if os.path.isdir(locations.index) else []:
        if name.startswith("errors.") and not (only_outdated and name.startswith(_NAME)):
            try:
                os.remove(os.path.join(locations.index, name))
            except OSError:
                continue  # The folder is read-only, or Windows has the file open.


def connect(path: str, *, wait: float) -> Cache:
    cache = sqlite3.connect(path, timeout=wait, isolation_level=None)
    cache.row_factory = sqlite3.Row
    return cache


def prepare(cache: Cache) -> None:
    """Make a connection fit for writing."""
    cache.executescript(f"PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = OFF; {_TABLES}")


def meetings(cache: Cache, signature: str | None = None) -> list[Meeting]:
    """Each time that an error was met, or that any was, the latest first."""
    query = f"""
        SELECT path, session_id, time, project_id, projects, signature, place, episode
        FROM met JOIN pages ON pages.id = page_id {"" if signature is None else "WHERE signature = :signature"}
        ORDER BY time DESC, met.rowid
    """
    return list(map(Meeting, cache.execute(query, {"signature": signature}).fetchall()))


def rejections(cache: Cache, signature: str) -> list[sqlite3.Row]:
    """The pitfalls about an error that a person rejected."""
    query = "SELECT project_id, projects, expires FROM rejected JOIN pages ON id = page_id WHERE signature = ?"
    return cache.execute(query, (signature,)).fetchall()


def pages_about(cache: Cache, signature: str, words: str) -> list[sqlite3.Row]:
    """The curated pages that quote an error or its telling part, and that none supersedes. `words` are its line's.

    Those that quote it whole come first, and then the latest.
    """
    its_words = words.split()
    keys = overlap.keys(signature, its_words)
    query = f"""
        SELECT path, project_id, projects, expires, gist, text, words, is_quotation, is_whole FROM (
            SELECT mention_id, max(key = ?) AS is_whole, count(*) AS shared FROM mention_keys
            WHERE key IN ({", ".join("?" * len(keys))})
            GROUP BY mention_id ORDER BY is_whole DESC, shared DESC LIMIT {_MAX_MENTIONS}
        ) JOIN mentions ON mentions.id = mention_id JOIN pages ON pages.id = page_id
        WHERE path NOT IN superseded ORDER BY is_whole DESC, time DESC
    """
    found: dict[str, sqlite3.Row] = {}
    for row in cache.execute(query, [overlap.key_of(signature), *keys]):
        piece = row["text"], row["words"].split()
        if row["is_whole"] or overlap.is_about(signature, its_words, *piece, is_quotation=row["is_quotation"]):
            found.setdefault(row["path"], row)
    return list(found.values())


def mark_of(root: str, path: str) -> int:
    """A number that changes when a file does, or a folder's list of files. It is 0 for one that is gone."""
    try:
        status = os.stat(f"{root}/{path}")
    except OSError:
        return 0
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size))


def is_behind(cache: Cache, root: str) -> bool:
    """Whether pages are left unread, or a curated page was added, replaced or removed. It needs no scan."""
    folders = cache.execute("SELECT path, mark FROM folder_marks").fetchall()
    return not folders or any(mark_of(root, path) != mark for path, mark in folders)


def has_changed(cache: Cache, root: str, paths: list[str]) -> bool:
    """Whether any of these pages is no longer as it was read."""
    query = f"SELECT path, mark FROM pages JOIN page_marks ON id = page_id WHERE path IN ({','.join('?' * len(paths))})"
    return any(mark_of(root, path) != mark for path, mark in cache.execute(query, paths))
