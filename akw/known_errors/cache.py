"""The SQLite file that holds what the pages say of errors. A hook cannot wait for DuckDB, so it asks this.

Like the rest of the index, it may be deleted at any time. `learn.py` fills it.
"""

from __future__ import annotations

import json
import os
import sqlite3

from akw.base.locations import Locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Cache = sqlite3.Connection

_NAME = "errors.v1.sqlite"  # Raise the number with any change to the tables, to signatures or to what is read.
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
    -- The errors that curated pages quote: a line's signature, and all its words between spaces.
    CREATE TABLE IF NOT EXISTS quoted (
        page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE, signature TEXT NOT NULL, words TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS quoted_by_page ON quoted (page_id);
    -- The commands by which sessions ran tests, lint and builds, and whether each ever succeeded there.
    CREATE TABLE IF NOT EXISTS checks (
        page_id INTEGER NOT NULL REFERENCES pages ON DELETE CASCADE,
        kind TEXT NOT NULL, command TEXT NOT NULL, has_succeeded INTEGER NOT NULL
    );
    CREATE INDEX IF NOT EXISTS checks_by_page ON checks (page_id);
"""


class Meeting:
    """One time that a session met an error. `episode` has the fields of `vault.episodes.Episode`."""

    def __init__(self, row: sqlite3.Row) -> None:
        self.path: str = row["path"]
        self.session_id: str = row["session_id"]
        self.time: str = row["time"]
        self.project_id: str = row["project_id"]
        self.projects: list[str] = json.loads(row["projects"])
        self.signature: str = row["signature"]
        self.place: int = row["place"]
        self._episode: str = row["episode"]

    def episode(self) -> dict[str, Any]:
        found: dict[str, Any] = json.loads(self._episode)
        return found


def path_of(locations: Locations) -> str:
    return os.path.join(locations.index, _NAME)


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
    return [Meeting(row) for row in cache.execute(query, {"signature": signature})]


def pages_about(cache: Cache, signature: str, words: str) -> list[sqlite3.Row]:
    """The curated pages that quote an error, or a part of it, the latest first. `words` are those of its line."""
    query = """
        SELECT DISTINCT path, project_id, projects, expires, gist FROM quoted JOIN pages ON pages.id = page_id
        WHERE signature = :signature OR instr(words, :between) OR instr(:words, words) ORDER BY time DESC
    """
    return cache.execute(query, {"signature": signature, "between": f" {signature} ", "words": words}).fetchall()
