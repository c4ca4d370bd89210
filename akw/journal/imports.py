"""What import remembers: which files it has read, and whose each row is. Both are kept only as hashes."""

from hashlib import blake2b

from akw.journal.database import Database
from akw.journal.schema import READING


def key(text: str) -> int:
    """A hash of a text that fits SQLite's integers."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def read_sources(db: Database) -> dict[int, int]:
    """The key of each file's stamp when it was read, by the key of its path."""
    return dict(db.execute("SELECT path, stamp FROM imported_sources").fetchall())


def note_source(db: Database, path: str, stamp: str) -> None:
    """Note that a file was read while it had this stamp."""
    db.execute("INSERT OR REPLACE INTO imported_sources VALUES (?, ?)", (key(path), key(stamp)))


def owner_of(db: Database, row_key: int) -> int | None:
    """The key of the session that has claimed a transcript's row, if one has."""
    row = db.execute("SELECT owner FROM imported_rows WHERE row = ?", (row_key,)).fetchone()
    return int(row[0]) if row else None


def claim_rows(db: Database, row_keys: list[int], owner: int) -> None:
    """Claim those of these rows that are free for the session with this key. A claim outlasts the session's removal."""
    db.executemany("INSERT OR IGNORE INTO imported_rows VALUES (?, ?)", [(row_key, owner) for row_key in row_keys])


def note_read(db: Database, owner: int) -> None:
    """Note that the session with this key claims its rows as today's rules read them."""
    claim_rows(db, [_reading_key(owner)], owner)


def was_read(db: Database, owner: int) -> bool:
    return owner_of(db, _reading_key(owner)) is not None


def is_elsewhere(db: Database, group_id: str, host_id: str, prompt: str) -> bool:
    """Whether hooks stored this turn under another session, of which this one is then a fork.

    Earlier rules stored a prompt together with whatever an app had put around it.
    """
    query = """
        SELECT 1 FROM turns CROSS JOIN segments ON segments.id = segment_id JOIN entries ON turn_id = turns.id
        WHERE turns.host_id = :id AND turns.host_id <> '' AND group_id <> :group AND origin = 'live'
        AND (text = :prompt OR reading < :reading AND instr(text, :prompt))
    """
    values = {"id": host_id, "group": group_id, "prompt": prompt, "reading": READING}
    return db.execute(query, values).fetchone() is not None


def _reading_key(owner: int) -> int:
    return key(f"reading {READING} of {owner}")
