"""Removing what the journal holds, so that no byte of it stays in the file or its log."""

import json
import time
from collections.abc import Callable, Iterator, Mapping

from akw.base.errors import Unavailable
from akw.journal import notes
from akw.journal.database import Database
from akw.journal.sessions import TEXT_COLUMNS

_PATH_COLUMNS = (
    ("drafts", "path"),
    ("archived", "path"),
    ("edits", "page_path"),
    ("edits", "moved_from"),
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
    rewrites = "SELECT ? || id FROM edits WHERE page_path IN paths"
    db.execute(f"{paths} DELETE FROM notes WHERE key IN ({rewrites})", (path, notes.rewritten("")))
    if rows_too:
        db.execute(f"{paths} DELETE FROM edits WHERE page_path IN paths", (path,))
        db.execute("DELETE FROM archived WHERE path = ?", (path,))
    else:
        emptied = "before = NULL, after = NULL, after_hash = '', summary = ''"
        db.execute(f"{paths} UPDATE edits SET {emptied} WHERE page_path IN paths", (path,))


def said(db: Database) -> Iterator[tuple[str, int, int | None, str]]:
    """Every text of every session, after its group, its segment and, if it belongs to one, its turn."""
    yield from db.execute("""
        SELECT group_id, segment_id, turn_id, text FROM entries JOIN turns ON turns.id = turn_id
        JOIN segments ON segments.id = segment_id
    """)
    for column in TEXT_COLUMNS:
        yield from db.execute(f"SELECT group_id, id, NULL, {column} FROM segments WHERE {column} <> ''")


def versions(db: Database) -> Iterator[tuple[str, bytes]]:
    """The path and content of every version of a page that history keeps."""
    for column in ("before", "after"):
        yield from db.execute(f"SELECT page_path, {column} FROM edits WHERE {column} IS NOT NULL")


def replace_said(db: Database, clean: Callable[[str], str]) -> list[int]:
    """Pass every text of every session through `clean`. Returns the segments whose drafts are now due."""
    db.create_function("cleaned", 1, clean)
    query = """
        UPDATE entries SET text = cleaned(text) WHERE text <> cleaned(text)
        RETURNING (SELECT segment_id FROM turns WHERE turns.id = turn_id)
    """
    segment_ids = {row[0] for row in db.execute(query)}
    for column in TEXT_COLUMNS:
        query = f"UPDATE segments SET {column} = cleaned({column}) WHERE {column} <> cleaned({column}) RETURNING id"
        segment_ids |= {row[0] for row in db.execute(query)}
    db.executemany("UPDATE segments SET revision = revision + 1 WHERE id = ?", [(each,) for each in segment_ids])
    return sorted(segment_ids)


def replace_versions(db: Database, clean: Callable[[str, bytes], bytes]) -> None:
    """Pass every version that history keeps through `clean`, which is also given the page's path."""
    db.create_function("cleaned_page", 2, lambda path, data: data and clean(path, data))
    for column in ("before", "after"):
        cleaned = f"cleaned_page(page_path, {column})"
        db.execute(f"UPDATE edits SET {column} = {cleaned} WHERE {column} <> {cleaned}")


def replace_hashes(db: Database, new_hashes: Mapping[str, str]) -> None:
    """Tell history the new hashes of versions that were rewritten, so that their edits can still be undone."""
    db.create_function("new_hash", 1, new_hashes.get)
    db.execute("UPDATE edits SET after_hash = new_hash(after_hash) WHERE new_hash(after_hash) IS NOT NULL")


def replace_remarks(db: Database, clean: Callable[[str], str]) -> None:
    """Pass the summaries of edits, and the remarks that wait to be shown, through `clean`."""
    db.create_function("cleaned", 1, clean)
    db.execute("UPDATE edits SET summary = cleaned(summary) WHERE summary <> cleaned(summary)")
    for key in (notes.DECISIONS_UNTOLD, notes.UPGRADE_UNTOLD):
        if waiting := notes.get(db, key):
            notes.put(db, key, json.dumps([clean(line) for line in json.loads(waiting)]))


def page_names(db: Database) -> list[str]:
    """Every path that the journal knows a page by, now or earlier."""
    query = " UNION ".join(f"SELECT {column} FROM {table}" for table, column in _PATH_COLUMNS)
    return [row[0] for row in db.execute(query) if row[0]]


def replace_paths(db: Database, new_paths: Mapping[str, str]) -> None:
    """Leave no trace of pages' earlier paths. `new_paths` has each new one by the old."""
    db.create_function("new_path", 1, new_paths.get)
    for table, column in _PATH_COLUMNS:
        db.execute(f"UPDATE OR REPLACE {table} SET {column} = new_path({column}) WHERE new_path({column}) IS NOT NULL")
    if noted := notes.get(db, notes.FORGOTTEN_AND_EDITED):
        renamed = {new_paths.get(path, path): waits for path, waits in json.loads(noted).items()}
        notes.put(db, notes.FORGOTTEN_AND_EDITED, json.dumps(renamed))


def erase_from_inbox(db: Database, paths: set[str]) -> None:
    """Take erased pages out of the note of forgotten sessions that wait, since a draft's name quotes its prompt."""
    waiting = json.loads(notes.get(db, notes.FORGOTTEN_AND_EDITED) or "{}")
    if not paths.isdisjoint(waiting):
        others = {path: is_waiting for path, is_waiting in waiting.items() if path not in paths}
        notes.put(db, notes.FORGOTTEN_AND_EDITED, json.dumps(others))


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
