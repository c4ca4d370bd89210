"""Opening the journal, and its transactions."""

import os
import sqlite3
import time

from akw.base.errors import Unavailable, sqlite_code
from akw.base.locations import Locations
from akw.journal import notes
from akw.journal.schema import MIGRATIONS

Database = sqlite3.Connection


def connect(locations: Locations, *, wait: float) -> Database:
    """Open the journal for writing, creating and migrating it as needed. A busy one is awaited for `wait` seconds."""
    locations.make(locations.db)
    if not os.path.exists(locations.journal):
        os.close(os.open(locations.journal, os.O_CREAT | os.O_WRONLY, 0o600))
    db = _open(locations.journal, wait)
    try:
        version = _version(db)
        if version < len(MIGRATIONS):
            if version:
                copy_to(db, f"{locations.journal}.backup-format-{version}")
            _migrate(db, wait)
        # Deleted text is overwritten, so what a person removes does not linger in free pages.
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
    except BaseException:
        db.close()
        raise
    return db


def connect_read_only(locations: Locations) -> Database:
    """Open the journal without writing a byte, as in a sandbox. With no journal yet, the result is an empty one."""
    from pathlib import Path

    if not os.path.exists(locations.journal):
        return in_memory()
    uri = Path(locations.journal).as_uri()
    try:
        db, version = _open_with_version(f"{uri}?mode=ro")
    except sqlite3.OperationalError:
        # A WAL database needs side files, which cannot be made here. They exist whenever it has unmerged writes.
        db, version = _open_with_version(f"{uri}?immutable=1")
    if version < len(MIGRATIONS):
        copy = in_memory(db)
        db.close()
        return copy
    return db


def in_memory(source: Database | None = None) -> Database:
    """A journal that is not stored: a copy of another, or an empty one."""
    db = _open(":memory:", 0)
    if source:
        source.backup(db)
    _apply_migrations(db)
    return db


def trial_copy(source: Database) -> Database:
    """A copy to try changes on. SQLite keeps it in a private file that has no name, so it can be of any size."""
    db = _open("", 0)
    source.backup(db)
    return db


class impatient:
    """A context in which a busy journal is awaited only briefly."""

    def __init__(self, db: Database, milliseconds: int) -> None:
        self._db = db
        self._milliseconds = milliseconds
        self._usual = db.execute("PRAGMA busy_timeout").fetchone()[0]

    def __enter__(self) -> Database:
        self._db.execute(f"PRAGMA busy_timeout = {min(self._milliseconds, self._usual)}")
        return self._db

    def __exit__(self, *_: object) -> None:
        self._db.execute(f"PRAGMA busy_timeout = {self._usual}")


class transaction:
    """A write transaction, as a context manager. One that is opened inside another joins it."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._outermost = not db.in_transaction

    def __enter__(self) -> None:
        if self._outermost:
            self._db.execute("BEGIN IMMEDIATE")

    def __exit__(self, error_type: object, *_: object) -> None:
        if self._outermost:
            try:
                if error_type is None:
                    self._db.commit()
            finally:
                self._db.rollback()


def copy_to(db: Database, path: str) -> None:
    """Save a consistent copy of the journal, even while others write. The file appears whole or not at all."""
    scratch = f"{path}.{os.getpid()}.tmp"
    os.close(os.open(scratch, os.O_CREAT | os.O_WRONLY | os.O_TRUNC, 0o600))
    copy = sqlite3.connect(scratch)
    try:
        db.backup(copy)
    finally:
        copy.close()
    os.replace(scratch, path)


def is_busy(error: BaseException) -> bool:
    """Whether an error says that another connection holds the journal."""
    return sqlite_code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def integrity_faults(db: Database) -> list[str]:
    """The first few faults that SQLite finds in the journal, if it has any."""
    return [row[0] for row in db.execute("PRAGMA integrity_check(3)") if row[0] != "ok"]


def _open(name: str, wait: float) -> Database:
    db = sqlite3.connect(name, timeout=wait, isolation_level=None, uri=name.startswith("file:"))
    db.row_factory = sqlite3.Row
    return db


def _open_with_version(name: str) -> tuple[Database, int]:
    db = _open(name, 2)
    try:
        return db, _version(db)
    except BaseException:
        db.close()  # Windows cannot set a damaged journal aside while it is open.
        raise


def _version(db: Database) -> int:
    """The journal's format. Raises if it is newer than this akw knows."""
    version = int(db.execute("PRAGMA user_version").fetchone()[0])
    if version > len(MIGRATIONS):
        raise Unavailable(
            f"The journal has format {version}, from a newer akw; this one knows formats up to {len(MIGRATIONS)}.",
            hint="Upgrade akw.",
        )
    return version


def _migrate(db: Database, wait: float) -> None:
    deadline = time.monotonic() + wait
    while True:  # The switch to WAL ignores SQLite's busy timeout.
        try:
            db.execute("PRAGMA journal_mode = WAL").fetchone()
            break
        except sqlite3.OperationalError as error:
            if not is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    _apply_migrations(db)


def _apply_migrations(db: Database) -> None:
    with transaction(db):
        version = _version(db)
        for script in MIGRATIONS[version:]:
            for statement in script.split(";\n"):
                db.execute(statement)
        if version == 0:
            notes.put(db, notes.FILES_ARE_UTF8, "from the start")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
