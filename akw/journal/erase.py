"""Removing what the journal holds, so that no byte of it stays in the file or its log."""

import re
import time

from akw.base.errors import Unavailable
from akw.base.old_encodings import decode_stored
from akw.journal import notes
from akw.journal.database import Database

_PATH_COLUMNS = (
    ("drafts", "path"),
    ("archived", "path"),
    ("edits", "page_path"),
    ("edits", "moved_from"),
    ("edits", "summary"),
)


def erase_draft(db: Database, path: str, group_id: str, started_at: str) -> list[tuple[str, str, str]]:
    """Remove the turns that a page held. Returns the group, first time and last time of each stretch removed.

    The page is known by its path, or else by its segment where that has only one page.
    """
    records = db.execute("SELECT id, segment_id FROM drafts WHERE path = ?", (path,)).fetchall()
    if not records:
        query = """
            SELECT min(drafts.id), segment_id FROM drafts JOIN segments ON segments.id = segment_id
            WHERE group_id = ? AND started_at = ? GROUP BY segment_id HAVING count(*) = 1
        """
        records = db.execute(query, (group_id, started_at)).fetchall()
    stretches = []
    for draft_id, segment_id in records:
        segment = db.execute("SELECT * FROM segments WHERE id = ?", (segment_id,)).fetchone()
        times = [row[0] for row in db.execute("DELETE FROM turns WHERE draft_id = ? RETURNING created_at", (draft_id,))]
        db.execute("DELETE FROM drafts WHERE id = ?", (draft_id,))
        (turns_left,) = db.execute("SELECT count(*) FROM turns WHERE segment_id = ?", (segment_id,)).fetchone()
        if turns_left == 0:
            db.execute("DELETE FROM segments WHERE id = ?", (segment_id,))
            times += [segment["started_at"], segment["ended_at"] or segment["latest_at"]]
        if times:
            stretches.append((segment["group_id"], min(times), max(times)))
    db.execute("DELETE FROM groups WHERE NOT EXISTS (SELECT 1 FROM segments WHERE group_id = groups.id)")
    return stretches


def erase_group(db: Database, group_id: str, until: str) -> list[str]:
    """Remove a group's segments that started by `until`, and return the paths of their drafts."""
    query = "SELECT path FROM drafts JOIN segments ON segments.id = segment_id WHERE group_id = ? AND started_at <= ?"
    paths = [row[0] for row in db.execute(query, (group_id, until))]
    db.execute("DELETE FROM segments WHERE group_id = ? AND started_at <= ?", (group_id, until))
    db.execute("DELETE FROM groups WHERE id = ? AND id NOT IN (SELECT group_id FROM segments)", (group_id,))
    db.execute("UPDATE edits SET group_id = NULL WHERE group_id = ?", (group_id,))
    notes.erase_group(db, group_id)
    return paths


def erase_history(db: Database, path: str, *, rows_too: bool = False) -> None:
    """Drop the content that history kept of a page, under this path and those it had before.

    With `rows_too`, the records of its edits go as well.
    """
    paths = """
        WITH RECURSIVE paths (path) AS (
            SELECT ? UNION SELECT moved_from FROM edits JOIN paths ON page_path = path WHERE moved_from <> ''
        )
    """
    if rows_too:
        db.execute(f"{paths} DELETE FROM edits WHERE page_path IN paths", (path,))
        db.execute("DELETE FROM archived WHERE path = ?", (path,))
    else:
        emptied = "before = NULL, after = NULL, after_hash = '', summary = ''"
        db.execute(f"{paths} UPDATE edits SET {emptied} WHERE page_path IN paths", (path,))


def groups_holding(db: Database, pattern: re.Pattern[str]) -> tuple[list[str], int]:
    """The groups that hold a text, and in how many turns."""
    _define_functions(db, pattern, "")
    query = """
        SELECT DISTINCT group_id, turn_id FROM entries JOIN turns ON turns.id = turn_id
        JOIN segments ON segments.id = segment_id WHERE holds(text)
        UNION SELECT group_id, NULL FROM segments WHERE holds(title) OR holds(summary) OR holds(compaction)
    """
    found = db.execute(query).fetchall()
    group_ids = {group_id for group_id, _ in found}
    turn_count = sum(turn_id is not None for _, turn_id in found)
    return sorted(group_ids), turn_count


def replace_text(db: Database, pattern: re.Pattern[str], mark: str) -> list[int]:
    """Replace a text by `mark` in turns, summaries and history. Returns the segments whose drafts are now due."""
    _define_functions(db, pattern, mark)
    query = """
        UPDATE entries SET text = cleaned(text) WHERE holds(text)
        RETURNING (SELECT segment_id FROM turns WHERE turns.id = turn_id)
    """
    segment_ids = {row[0] for row in db.execute(query)}
    for column in ("title", "summary", "compaction", "branch", "folder"):
        query = f"UPDATE segments SET {column} = cleaned({column}) WHERE holds({column}) RETURNING id"
        segment_ids |= {row[0] for row in db.execute(query)}
    for column in ("summary", "before", "after"):
        db.execute(f"UPDATE edits SET {column} = cleaned({column}) WHERE holds({column})")
    db.executemany("UPDATE segments SET revision = revision + 1 WHERE id = ?", [(each,) for each in segment_ids])
    return sorted(segment_ids)


def page_names(db: Database) -> list[str]:
    """Every path that the journal knows a page by, now or earlier."""
    query = "SELECT path FROM drafts UNION SELECT page_path FROM edits UNION SELECT moved_from FROM edits"
    return [row[0] for row in db.execute(query) if row[0]]


def replace_path(db: Database, source: str, target: str) -> None:
    """Leave no trace of a page's earlier name, in the archive or before it."""
    old, new = (path.rpartition("/")[2].removeprefix("sessions__") for path in (source, target))
    for table, column in _PATH_COLUMNS:
        query = f"UPDATE {table} SET {column} = replace({column}, :old, :new) WHERE instr({column}, :old)"
        db.execute(query, {"old": old, "new": new})


def flush(db: Database) -> None:
    """Empty the write-ahead log, which holds earlier versions of what was removed."""
    for _ in range(20):
        is_blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        if not is_blocked:
            return
        time.sleep(0.1)
    raise Unavailable(
        "The content is removed, but another process is reading the journal, so its log may still hold a copy.",
        hint="Close that process, then run the command again.",
    )


def _define_functions(db: Database, pattern: re.Pattern[str], mark: str) -> None:
    """Give SQL `holds(value)` and `cleaned(value)`, which work on text and on a page's stored bytes."""

    def holds(value: str | bytes | None) -> bool:
        text = decode_stored(value).text if isinstance(value, bytes) else value
        return pattern.search(text or "") is not None

    def cleaned(value: str | bytes) -> str | bytes:
        if isinstance(value, str):
            return pattern.sub(mark, value)
        decoded = decode_stored(value)
        return decoded.encode(pattern.sub(mark, decoded.text))

    db.create_function("holds", 1, holds)
    db.create_function("cleaned", 1, cleaned)
