"""Bringing the cache up to date with the curated pages. YAML is loaded only for a page that may act."""

from __future__ import annotations

import json
import os
import sqlite3

from akw.base.text import clean
from akw.journal.database import transaction
from akw.rules import clues
from akw.vault import scan, tiers

_MAX_FOLDERS = 200  # Each is looked at on every tool call.
_TELLING_KEYS = (b"when_", b"files", b"supersede")
_HEAD_BYTES = 65_536


def refresh(cache: sqlite3.Connection, root: str, stamps: dict[str, int]) -> None:
    """Read the pages whose `stamps` the cache lacks, and drop those that are gone."""
    folders = [(folder, scan.stamp_of(root, folder)) for folder in _folders(root)]
    known = dict(cache.execute("SELECT path, stamp FROM stamps").fetchall())
    changed = [path for path, stamp in stamps.items() if known.get(path) != stamp]
    telling = [path for path in changed if may_act(root, path)]
    rows = []
    if telling:
        from akw.rules import cache_rows

        rows = cache_rows.read(root, telling)
    cache.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA synchronous = OFF")
    with transaction(cache):
        outdated = [*changed, *(known.keys() - stamps.keys())]
        cache.executemany("DELETE FROM stamps WHERE path = ?", [(path,) for path in outdated])
        cache.executemany("INSERT INTO stamps VALUES (?, ?)", [(path, stamps[path]) for path in changed])
        for row in rows:
            cache.execute("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 0)", row.page)
            cache.executemany("INSERT OR IGNORE INTO cited VALUES (?, ?)", [(file, row.path) for file in row.files])
            if row.triggers:
                cache.execute("INSERT INTO rules VALUES (?, ?)", (row.path, json.dumps(row.triggers.as_list())))
                found = [(part, row.path, clue) for part, clue in clues.of(row.triggers)]
                cache.executemany("INSERT OR IGNORE INTO clues VALUES (?, ?, ?)", found)
        if outdated:
            _mark_superseded(cache, root, stamps)
        cache.execute("DELETE FROM folders")
        cache.executemany("INSERT INTO folders VALUES (?, ?)", folders)


def _folders(root: str) -> list[str]:
    """The curated folders, the nearest to the top first."""
    folders = list(tiers.CURATED_FOLDERS)
    for folder in folders:
        if len(folders) >= _MAX_FOLDERS or not os.path.isdir(os.path.join(root, folder)):
            continue
        try:
            with os.scandir(os.path.join(root, folder)) as entries:
                names = sorted(entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
        except OSError:
            continue
        folders += [f"{folder}/{name}" for name in names if name[0] != "." and clean(name) == name]
    return folders[:_MAX_FOLDERS]


def may_act(root: str, path: str) -> bool:
    """A quick test of whether a page could be a rule, cite files or replace another."""
    try:
        with open(os.path.join(root, path), "rb") as file:
            head = file.read(_HEAD_BYTES).replace(b"\0", b"").lower()  # UTF-16 has a zero beside each letter.
    except OSError:
        return False
    properties = head[: head.find(b"\n---", 8)] if b"---" in head[:64] else b""
    return any(key in properties for key in _TELLING_KEYS)


def _mark_superseded(cache: sqlite3.Connection, root: str, stamps: dict[str, int]) -> None:
    cache.execute("UPDATE pages SET is_superseded = 0 WHERE is_superseded")
    query = "SELECT path, supersedes, superseded_by FROM pages WHERE supersedes <> '' OR superseded_by <> ''"
    linked = cache.execute(query).fetchall()
    if not linked:
        return
    from akw.index.entry import Entry
    from akw.search import trust

    entries = [Entry(path, "", supersedes=older, superseded_by=newer) for path, older, newer in linked]
    superseded = [(path,) for path in trust.successors(root, entries, stamps)]
    cache.executemany("UPDATE pages SET is_superseded = 1 WHERE path = ?", superseded)
