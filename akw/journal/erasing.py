"""Removing what the journal holds, so that no byte of it stays in the file or its log."""

import time

from akw.base.errors import Unavailable
from akw.journal.database import Database


def erase_draft(db: Database, path: str, group_id: str, started_at: str) -> list[tuple[str, str, str]]:
    """Remove the turns that a page held. Returns the group, first time and last time of each stretch removed.

    The page is known by its path, or else by its segment where that has only one page.
    """
    records = db.execute("SELECT id, segment_id FROM drafts WHERE path = ?", (path,)).fetchall()
    query = """
        SELECT min(drafts.id), segment_id FROM drafts JOIN segments ON segments.id = segment_id
        WHERE group_id = ? AND started_at = ? GROUP BY segment_id HAVING count(*) = 1
    """
    stretches = []
    for draft_id, segment_id in records or db.execute(query, (group_id, started_at)).fetchall():
        segment = db.execute("SELECT * FROM segments WHERE id = ?", (segment_id,)).fetchone()
        times = [row[0] for row in db.execute("DELETE FROM turns WHERE draft_id = ? RETURNING created_at", (draft_id,))]
        db.execute("DELETE FROM drafts WHERE id = ?", (draft_id,))
        later = db.execute("SELECT min(created_at), count(*) FROM turns WHERE segment_id = ?", (segment_id,)).fetchone()
        if later[1] == 0:
            db.execute("DELETE FROM segments WHERE id = ?", (segment_id,))
            times += [segment["started_at"], segment["ended_at"] or segment["latest_at"]]
        if times:
            stretches.append((segment["group_id"], min(times), max(times)))
    db.execute("DELETE FROM groups WHERE NOT EXISTS (SELECT 1 FROM segments WHERE group_id = groups.id)")
    return stretches


def erase_history(db: Database, path: str) -> None:
    """Drop the content that history kept of a page, under this path and those it had before. The rows stay."""
    query = """
        WITH RECURSIVE paths (path) AS (
            SELECT ? UNION SELECT moved_from FROM edits JOIN paths ON page_path = path WHERE moved_from <> ''
        )
        UPDATE edits SET before = NULL, after = NULL, after_hash = '', summary = '' WHERE page_path IN paths
    """
    db.execute(query, (path,))


def flush(db: Database) -> None:
    """Empty the write-ahead log, which holds earlier versions of what was removed."""
    for _ in range(20):
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0:
            return
        time.sleep(0.1)
    raise Unavailable(
        "The content is removed, but another process is reading the journal, so its log may still hold a copy.",
        hint="Close that process, then run the command again.",
    )
