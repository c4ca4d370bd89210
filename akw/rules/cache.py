"""The SQLite file that holds what the curated pages say of tool calls. A hook has no time for YAML, so it asks this.

Like the rest of the index, it may be deleted at any time. `refresh.py` fills it.
"""

from __future__ import annotations

import json
import os
import sqlite3

from akw.base.locations import Locations
from akw.base.text import clean
from akw.rules.triggers import Triggers
from akw.vault import scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

Cache = sqlite3.Connection

_NAME = "rules.v3.sqlite"  # Raise the number with any change to the tables, or to what is read.
_WAIT = 1.0
_SPARE_BITS = 20  # With these off each stamp, the sum of a million still fits in an integer.
_TABLES = """
    -- Every page in the curated folders, and those folders, as they were when they were read.
    CREATE TABLE IF NOT EXISTS stamps (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS folders (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL) WITHOUT ROWID;
    -- The pages that are rules, cite files or replace others. `projects` is a JSON list.
    CREATE TABLE IF NOT EXISTS pages (
        path TEXT PRIMARY KEY REFERENCES stamps ON DELETE CASCADE, title TEXT, words TEXT,
        project_id TEXT, projects TEXT, is_global INTEGER, expires TEXT,
        supersedes TEXT, superseded_by TEXT, is_superseded INTEGER NOT NULL DEFAULT 0
    );
    -- `triggers` is JSON. A rule that has a fault is left out.
    CREATE TABLE IF NOT EXISTS rules (path TEXT PRIMARY KEY REFERENCES stamps ON DELETE CASCADE, triggers TEXT);
    CREATE TABLE IF NOT EXISTS clues (
        part TEXT, path TEXT REFERENCES stamps ON DELETE CASCADE, clue TEXT, PRIMARY KEY (part, path, clue)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS clues_by_page ON clues (path);
    CREATE TABLE IF NOT EXISTS cited (
        file TEXT, path TEXT REFERENCES stamps ON DELETE CASCADE, PRIMARY KEY (file, path)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS cited_by_page ON cited (path);
"""


def current(locations: Locations, *, thorough: bool, scanned: scan.Scan | None = None) -> Cache:
    """The cache, up to date. One that is damaged is made anew, and where none can be written it is kept in memory.

    A `thorough` check looks at every curated page. A quick one looks only at their folders, and so misses a page that
    was saved in place. A scan of the vault that was just made stands in for a look at the pages.
    """
    path = os.path.join(locations.index, _NAME)
    try:
        return _opened(locations, path, scanned, thorough=thorough)
    except (sqlite3.DatabaseError, OSError) as error:
        if _is_damage(error):
            remove(locations)
    return _opened(locations, ":memory:", scanned, thorough=True)


def remove(locations: Locations) -> None:
    """Delete the cache and those of other versions, each with its side files."""
    for name in os.listdir(locations.index) if os.path.isdir(locations.index) else []:
        if name.startswith("rules."):
            try:
                os.remove(os.path.join(locations.index, name))
            except OSError:
                continue  # The folder is read-only, or Windows has the file open.


def rules(cache: Cache) -> dict[str, Triggers]:
    """The triggers of every project's rules, by path."""
    return _decoded(cache.execute("SELECT path, triggers FROM rules").fetchall())


def likely_rules(cache: Cache, text_for: Callable[[str], str]) -> dict[str, Triggers]:
    """Those rules whose clue is in a call. `text_for` gives a part of the call, and is asked only when needed."""
    query = "SELECT path, triggers FROM clues JOIN rules USING (path) WHERE part = ? AND instr(CAST(? AS TEXT), clue)"
    rows = []
    for part in ("command", "path", "text"):
        is_needed = cache.execute("SELECT 1 FROM clues WHERE part = ?", (part,)).fetchone()
        if is_needed and (text := text_for(part)):
            rows += cache.execute(query, (part, text.encode(errors="replace"))).fetchall()
    return dict(sorted(_decoded(rows).items()))


def _decoded(rows: list[sqlite3.Row]) -> dict[str, Triggers]:
    decoded = json.loads("[" + ",".join([row[1] for row in rows]) + "]")  # One call is much faster than 500.
    return {row[0]: Triggers(*values) for row, values in zip(rows, decoded, strict=True)}


def has_citations(cache: Cache) -> bool:
    return cache.execute("SELECT 1 FROM cited").fetchone() is not None


def citing(cache: Cache, files: list[str]) -> dict[str, str]:
    """By page, the first of these files that it cites."""
    found: dict[str, str] = {}
    for file in files:
        for (path,) in cache.execute("SELECT path FROM cited WHERE file = ?", (file,)):
            found.setdefault(path, file)
    return found


def page(cache: Cache, path: str) -> sqlite3.Row:
    row: sqlite3.Row = cache.execute("SELECT * FROM pages JOIN stamps USING (path) WHERE path = ?", (path,)).fetchone()
    return row


def _opened(locations: Locations, path: str, scanned: scan.Scan | None, *, thorough: bool) -> Cache:
    is_new = not os.path.exists(path)
    if is_new and path != ":memory:":
        locations.make(locations.index)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    cache = sqlite3.connect(path, timeout=_WAIT, isolation_level=None)
    cache.row_factory = sqlite3.Row
    try:
        if not cache.execute("PRAGMA user_version").fetchone()[0]:
            cache.executescript(f"PRAGMA synchronous = OFF; BEGIN IMMEDIATE; {_TABLES} PRAGMA user_version = 1; COMMIT")
        _update(cache, locations.vault, scanned, thorough=thorough)
        cache.execute("BEGIN")  # One view of it, under one lock.
    except BaseException:
        cache.close()
        raise
    return cache


def _update(cache: Cache, root: str, scanned: scan.Scan | None, *, thorough: bool) -> None:
    folders = dict(cache.execute("SELECT path, stamp FROM folders").fetchall())
    are_folders_same = bool(folders) and all(scan.stamp_of(root, path) == stamp for path, stamp in folders.items())
    if are_folders_same and not thorough:
        return
    # The folders' stamps are taken now, so a scan from before a change to one of them must not be stored beside them.
    if are_folders_same and scanned is not None and _has_just(cache, _curated_in(scanned)):
        return
    from akw.vault import tiers

    stamps = {}
    for folder in tiers.CURATED_FOLDERS:
        stamps.update(_curated_in(scan.scan(root, folder)))
    if are_folders_same and _has_just(cache, stamps):
        return
    from akw.rules import refresh

    refresh.refresh(cache, root, stamps)


def _curated_in(scanned: scan.Scan) -> dict[str, int]:
    """The stamps of the curated Markdown pages. SQLite cannot hold a name that is not valid text."""
    from akw.vault import tiers

    folders = tuple(f"{folder}/" for folder in tiers.CURATED_FOLDERS)
    return {
        path: stamp
        for path, stamp in scanned.stamps.items()
        if path.startswith(folders) and path.endswith(scan.PAGE_ENDINGS) and (path.isascii() or clean(path) == path)
    }


def _has_just(cache: Cache, stamps: dict[str, int]) -> bool:
    """Whether the cache has these pages and no others. A stamp covers its path, so their sum tells."""
    (total,) = cache.execute("SELECT coalesce(sum(stamp >> ?), 0) FROM stamps", (_SPARE_BITS,)).fetchone()
    return bool(total == sum([stamp >> _SPARE_BITS for stamp in stamps.values()]))


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))
