"""Setting a damaged journal aside, and starting another with every row that can still be read."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from akw.base import clock
from akw.base.locations import Locations
from akw.journal import database
from akw.journal.database import Database

_MAX_MISSES = 20_000  # Row ids in a row that cannot be read, before a table is given up.


def rebuild(locations: Locations) -> tuple[str, int]:
    """Replace a damaged journal. Returns where the damaged one now is, and how many turns were saved."""
    aside = _set_aside(locations.journal)
    with closing(database.in_memory()) as saved, _opened(aside) as damaged:
        _save_rows(damaged, saved)
        _mend(saved)
        with closing(database.connect(locations, wait=15)) as new, database.transaction(new):
            # A hook may have started the new journal meanwhile, and then its ids would collide with the saved ones.
            if new.execute("SELECT count(*) FROM segments").fetchone()[0]:
                return aside, 0
            for table in _tables(saved):
                for row in saved.execute(f"SELECT * FROM {table}"):
                    _insert(new, table, row)
        return aside, saved.execute("SELECT count(*) FROM turns").fetchone()[0]


def _set_aside(journal: str) -> str:
    """Rename the journal and its side files, and return its new path."""
    aside = f"{journal}.backup-damaged-{clock.for_name(clock.now())}"
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(journal + suffix):
            os.rename(journal + suffix, aside + suffix)
    return aside


def _save_rows(damaged: Database, saved: Database) -> None:
    """Copy each row that can be read and that still fits its table."""
    damaged.text_factory = lambda data: data.decode(errors="replace")
    for table in _tables(saved):
        for row in _readable(damaged, table):
            try:
                _insert(saved, table, row)
            except sqlite3.Error:
                continue


def _tables(db: Database) -> list[str]:
    return [row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]


def _insert(db: Database, table: str, row: Sequence[object]) -> None:
    placeholders = ", ".join("?" * len(row))
    db.execute(f"INSERT OR IGNORE INTO {table} VALUES ({placeholders})", row)


@contextmanager
def _opened(path: str) -> Iterator[Database]:
    """Open a copy of a damaged journal, so that the file stays as it was found.

    SQLite reads nothing without a header, so the copy gets a new one.
    """
    with tempfile.TemporaryDirectory(prefix=".akw-", dir=os.path.dirname(path)) as scratch:
        copy = shutil.copyfile(path, os.path.join(scratch, "journal.db"))
        if os.path.exists(f"{path}-wal"):
            shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        with closing(database.in_memory()) as blank, open(copy, "r+b") as file:
            header = bytearray(blank.serialize()[:100])
            header[18:20] = b"\2\2"  # It has a write-ahead log.
            header[28:40] = bytes(12)  # Its size is that of the file, and no page is free.
            file.write(header)
        with closing(sqlite3.connect(copy)) as db:
            yield db


def _readable(db: Database, table: str) -> Iterator[tuple[object, ...]]:
    """The rows of a table that can be read. After a damaged page, it goes on from the next row that it can reach."""
    try:
        db.execute("PRAGMA writable_schema = ON")  # Then SQLite also reads a file that was cut short.
        if "WITHOUT ROWID" in db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()[0]:
            yield from db.execute(f"SELECT * FROM {table}")
            return
    except (sqlite3.DatabaseError, TypeError):
        return
    next_row = f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    last_id = misses = 0
    while misses < _MAX_MISSES:
        try:
            row = db.execute(next_row, (last_id,)).fetchone()
        except sqlite3.DatabaseError:
            last_id += 1
            misses += 1
            continue
        if row is None:
            return
        last_id = max(row[0], last_id + 1)
        misses = 0
        yield row[1:]


def _mend(db: Database) -> None:
    """Make the saved rows agree with one another.

    Drafts may hold turns that were lost here, so none of them is ever written again from what is left.
    """
    db.executescript("""
        INSERT OR IGNORE INTO groups (id) SELECT group_id FROM segments;
        UPDATE segments SET project_id = NULL WHERE project_id NOT IN (SELECT id FROM projects);
        DELETE FROM project_marks WHERE project_id NOT IN (SELECT id FROM projects);
        DELETE FROM drafts WHERE segment_id NOT IN (SELECT id FROM segments);
        DELETE FROM turns WHERE segment_id NOT IN (SELECT id FROM segments) OR id NOT IN (SELECT turn_id FROM entries);
        DELETE FROM entries WHERE turn_id NOT IN (SELECT id FROM turns);
        UPDATE drafts SET hash = 'salvaged', next_hash = '' WHERE hash <> '';
        DELETE FROM imported_sources;
    """)
