"""Which page holds which turns, and what that page held when akw last wrote it."""

from dataclasses import dataclass

from akw.journal.database import Database


@dataclass(frozen=True)
class DraftRecord:
    id: int
    segment_id: int
    path: str
    hash: str
    next_hash: str


def of_segment(db: Database, segment_id: int) -> list[DraftRecord]:
    query = "SELECT * FROM drafts WHERE segment_id = ? ORDER BY id"
    return [DraftRecord(**row) for row in db.execute(query, (segment_id,))]


def is_taken(db: Database, path: str) -> bool:
    return db.execute("SELECT 1 FROM drafts WHERE path = ?", (path,)).fetchone() is not None


def begin_write(db: Database, draft_id: int | None, segment_id: int, path: str, *, held: str, coming: str) -> int:
    """Note the hash that the page holds and the one that it is about to. Returns the draft's id."""
    query = """
        INSERT INTO drafts (id, segment_id, path, hash, next_hash) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET hash = excluded.hash, next_hash = excluded.next_hash RETURNING id
    """
    return int(db.execute(query, (draft_id, segment_id, path, held, coming)).fetchone()[0])


def assign(db: Database, draft_id: int, turn_ids: list[int]) -> None:
    db.executemany("UPDATE turns SET draft_id = ? WHERE id = ?", [(draft_id, turn_id) for turn_id in turn_ids])


def finish_writes(db: Database, segment_id: int, revision: int, paths: list[str]) -> None:
    db.executemany("UPDATE drafts SET hash = next_hash WHERE path = ?", [(path,) for path in paths])
    db.execute("UPDATE segments SET drafted_revision = ? WHERE id = ?", (revision, segment_id))
