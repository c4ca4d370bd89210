"""What import remembers: which files it has read, and whose each row is. Both are kept only as hashes."""

from hashlib import blake2b

from akw.journal.database import Database


def key(text: str) -> int:
    """A hash of a text that fits SQLite's integers."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def read_sources(db: Database) -> dict[int, int]:
    """The key of each file's stamp when it was read, by the key of its path."""
    return dict(db.execute("SELECT path, stamp FROM imported_sources").fetchall())


def note_source(db: Database, path: str, stamp: str) -> None:
    """Note that a file was read while it had this stamp."""
    db.execute("INSERT OR REPLACE INTO imported_sources VALUES (?, ?)", (key(path), key(stamp)))


def claim_row(db: Database, row_key: int, session_id: str) -> bool:
    """Claim a transcript's row for a session. False if another has it, so that this one holds a copy.

    A claim outlasts its session's removal.
    """
    query = "INSERT INTO imported_rows VALUES (?, ?) ON CONFLICT DO UPDATE SET owner = owner RETURNING owner"
    claimant = key(session_id)
    owner: int = db.execute(query, (row_key, claimant)).fetchone()[0]
    return owner == claimant


def is_elsewhere(db: Database, group_id: str, host_id: str, prompt: str) -> bool:
    """Whether hooks stored this turn under another session, of which this one is then a fork."""
    query = """
        SELECT 1 FROM turns CROSS JOIN segments ON segments.id = segment_id JOIN entries ON turn_id = turns.id
        WHERE turns.host_id = ? AND turns.host_id <> '' AND group_id <> ? AND origin = 'live' AND text = ?
    """
    return db.execute(query, (host_id, group_id, prompt)).fetchone() is not None
