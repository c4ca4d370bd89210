"""Changing turns that are already stored, as an import does when a transcript tells more of them."""

from akw.hosts.event import Entry
from akw.journal import notes
from akw.journal.database import Database
from akw.journal.schema import READING


def outdated_segments(db: Database) -> set[int]:
    """The ids of the segments whose turns were read by earlier rules."""
    return {row[0] for row in db.execute("SELECT id FROM segments WHERE reading < ?", (READING,))}


def sessions_awaiting(db: Database) -> int:
    """How many sessions an import may repair. After a whole import it is 0, as the rest have no transcript."""
    if notes.get(db, notes.IMPORTED_BY_READING) == str(READING):
        return 0
    query = """
        SELECT count(DISTINCT group_id) FROM segments
        WHERE reading < ? AND origin IN ('live', 'import') AND id IN (SELECT segment_id FROM turns)
    """
    return int(db.execute(query, (READING,)).fetchone()[0])


def note_whole_import(db: Database) -> None:
    notes.put(db, notes.IMPORTED_BY_READING, str(READING))


def mark_repaired(db: Database, segment_id: int) -> None:
    """Note that a segment is as today's rules read it, and make its drafts due."""
    db.execute("UPDATE segments SET reading = ?, revision = revision + 1 WHERE id = ?", (READING, segment_id))


def set_entries(db: Database, segment_id: int, turn_id: int, entries: list[Entry], at: str, *, is_news: bool) -> None:
    """Put these entries in place of a turn's. One whose text was there keeps its time.

    The turn's page is written again if it is still akw's. If it is not, the turn goes on a page that continues it,
    but only with `is_news`.
    """
    times = dict(db.execute("DELETE FROM entries WHERE turn_id = ? RETURNING text, created_at", (turn_id,)).fetchall())
    db.executemany(
        "INSERT INTO entries (turn_id, kind, text, host_id, created_at) VALUES (?, ?, ?, ?, ?)",
        [(turn_id, entry.kind, entry.text, entry.call_id, times.get(entry.text, at)) for entry in entries],
    )
    query = """
        UPDATE segments SET revision = revision + 1, latest_at = max(latest_at, :at), ended_at = max(ended_at, :at)
        WHERE id = :id RETURNING revision
    """
    revision = db.execute(query, {"at": at, "id": segment_id}).fetchone()[0]
    if is_news:
        db.execute("UPDATE turns SET revision = ? WHERE id = ?", (revision, turn_id))
