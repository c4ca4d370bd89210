"""Setting a damaged journal aside, and starting another with every row that can still be read."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager

from akw.base import clock
from akw.base.locations import Locations
from akw.journal import database
from akw.journal.database import Database

_MAX_MISSES = 20_000  # Row ids in a row that cannot be read, before a table is given up.


def rebuild(locations: Locations) -> tuple[str, int]:
    """Returns where the damaged one now is, and how many turns were saved."""
    aside = f"{locations.journal}.backup-damaged-{clock.for_name(clock.now())}"
    for suffix in ("-wal", "-shm", ""):
        if os.path.exists(locations.journal + suffix):
            os.rename(locations.journal + suffix, aside + suffix)
    with closing(database.in_memory()) as saved, _opened(aside) as old:
        old.text_factory = lambda data: data.decode(errors="replace")
        tables = [row[0] for row in saved.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        for table in tables:
            for row in _readable(old, table):
                try:
                    saved.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
                except sqlite3.Error:
                    continue
        _mend(saved)
        with closing(database.connect(locations, wait=15)) as new, database.transaction(new):
            # A hook may have started the new journal meanwhile, and then its ids would collide with the saved ones.
            if new.execute("SELECT count(*) FROM segments").fetchone()[0]:
                return aside, 0
            for table in tables:
                for kept in saved.execute(f"SELECT * FROM {table}"):
                    new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(kept))})", kept)
        return aside, saved.execute("SELECT count(*) FROM turns").fetchone()[0]


@contextmanager
def _opened(path: str) -> Iterator[Database]:
    """A copy, so that the file stays as it was found. SQLite reads nothing without a header, so it gets a new one."""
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
    """Straight through, and after a damaged page from the next row that can be reached."""
    try:
        db.execute("PRAGMA writable_schema = ON")  # Then SQLite also reads a file that was cut short.
        if "WITHOUT ROWID" in db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()[0]:
            yield from db.execute(f"SELECT * FROM {table}")
            return
    except (sqlite3.DatabaseError, TypeError):
        return
    last, misses, following = 0, 0, f"SELECT rowid, * FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT 1"
    while misses < _MAX_MISSES:
        try:
            if (row := db.execute(following, (last,)).fetchone()) is None:
                return
            last, misses = max(row[0], last + 1), 0
            yield row[1:]
        except sqlite3.DatabaseError:
            last, misses = last + 1, misses + 1


def _mend(db: Database) -> None:
    """Drafts may hold turns that were lost here, so none of them is ever written again from what is left."""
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
