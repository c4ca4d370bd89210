"""When pages spoke at tool calls, and which rules a sync has brought. A page is known here by a hash of its path."""

from binascii import crc32

from akw.base import clock
from akw.journal.database import Database

CITED = "cited"
"""In place of a rule's action: the page was shown because it cites a file."""


def add(db: Database, path: str, action: str, listener: str) -> bool:
    """Count one firing. Returns whether it is the first of this page and action for this listener."""
    key = (_key(path), action, _key(listener))
    is_first = not has_fired(db, path, action, listener)
    query = """
        INSERT INTO firings VALUES (?, ?, ?, 1, ?)
        ON CONFLICT (page, action, listener) DO UPDATE SET times = times + 1, last_at = excluded.last_at
    """
    db.execute(query, (*key, clock.now()))
    return is_first


def has_fired(db: Database, path: str, action: str, listener: str) -> bool:
    query = "SELECT 1 FROM firings WHERE page = ? AND action = ? AND listener = ?"
    return db.execute(query, (_key(path), action, _key(listener))).fetchone() is not None


def of_rule(db: Database, path: str) -> tuple[int, str | None]:
    """How often a rule has fired, and when it last did."""
    query = "SELECT coalesce(sum(times), 0), max(last_at) FROM firings WHERE page = ? AND action <> ?"
    times, last_at = db.execute(query, (_key(path), CITED)).fetchone()
    return times, last_at


def note_arrival(db: Database, path: str) -> None:
    """Note that a sync has brought a rule, or has changed what one does."""
    db.execute("INSERT OR IGNORE INTO unannounced_rules VALUES (?)", (_key(path),))


def unannounced(db: Database, paths: list[str]) -> list[str]:
    """Those of these rules that a sync brought, and that no session has been told of."""
    waiting = {row[0] for row in db.execute("SELECT page FROM unannounced_rules")}
    return [path for path in paths if _key(path) in waiting] if waiting else []


def mark_announced(db: Database, paths: list[str]) -> None:
    db.executemany("DELETE FROM unannounced_rules WHERE page = ?", [(_key(path),) for path in paths])


def _key(text: str) -> int:
    """A hash of 63 bits. One CRC alone would make two of some 100,000 sessions the same."""
    data = text.encode(errors="replace")
    return (crc32(data) >> 1) << 32 | crc32(data[::-1])
