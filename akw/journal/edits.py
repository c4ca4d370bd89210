"""The audit trail of changes made to pages through akw."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field

from akw.base import clock
from akw.journal.database import Database

MAX_DAYS = 365
MAX_BYTES = 256 << 20
BOUND = f"History keeps earlier versions for {MAX_DAYS} days, up to {MAX_BYTES >> 20} MiB in all."
REMOVED_BY_SYNC = "Removed by sync"

# Applying the bound reads every row, so only some writes do it.
_TRIM_EVERY = 199
_TRIM_AFTER_BYTES = 1 << 20


def new_id() -> str:
    """A random id for an edit or a change."""
    return os.urandom(16).hex()


@dataclass(frozen=True, kw_only=True)
class Edit:
    """One change to one page."""

    id: str = field(default_factory=new_id)
    group_id: str | None
    page_path: str
    tier: str
    action: str
    summary: str
    created_at: str = field(default_factory=clock.now)
    actor: str = ""
    moved_from: str = ""
    change_id: str = ""
    """Shared by the edits that one command made."""
    undoes: str = ""
    """The id of the change that this edit undoes, if it is an undo."""
    after_hash: str = ""


_COLUMNS = ", ".join(Edit.__annotations__)


def add(db: Database, edit: Edit, before: bytes | None = None, after: bytes | None = None) -> None:
    """Record an edit, with the page's content before and after it where that is to be kept."""
    values = asdict(edit) | {"before": before, "after": after}
    columns = ", ".join(values)
    placeholders = ", ".join("?" * len(values))
    added = db.execute(f"INSERT INTO edits ({columns}) VALUES ({placeholders})", list(values.values()))
    size = len(before or b"") + len(after or b"")
    is_due = size > _TRIM_AFTER_BYTES or (added.lastrowid or 0) % _TRIM_EVERY == 0
    if size and is_due and not edit.undoes:  # An undo is still reading the change that it reverses.
        drop_contents(db, past_bound(db))


def past_bound(db: Database, *, superseded_before: str = "") -> dict[str, int]:
    """By id, the bytes kept for each change that is too old or no longer fits. The latest change always stays.

    A change from before `superseded_before` counts too, unless it is the latest to one of its pages.
    """
    query = """
        WITH kept AS (
            SELECT rowid AS position, change_id, created_at, page_path,
                   coalesce(length(before), 0) + coalesce(length(after), 0) AS size
            FROM edits WHERE after_hash <> '' OR length(before) IS NOT NULL
        )
        SELECT change_id, max(created_at), sum(size),
               max(position IN (SELECT max(position) FROM kept GROUP BY page_path))
        FROM kept GROUP BY change_id ORDER BY max(position) DESC
    """
    oldest = clock.ago(days=MAX_DAYS)
    total = 0
    past = {}
    for age_rank, (change_id, made_at, size, is_latest_to_a_page) in enumerate(db.execute(query)):
        if made_at <= superseded_before and not is_latest_to_a_page:
            past[change_id] = size
            continue
        total += size
        if age_rank > 0 and (made_at < oldest or total > MAX_BYTES):
            past[change_id] = size
    return past


def drop_contents(db: Database, change_ids: Iterable[str]) -> None:
    """Drop the versions that these changes kept. They stay listed, and can no longer be undone."""
    query = "UPDATE edits SET before = NULL, after = NULL, after_hash = '' WHERE change_id = ?"
    for change_id in change_ids:
        db.execute(query, (change_id,))


def listed(db: Database, *, path: str | None = None, limit: int = -1) -> list[Edit]:
    """The edits of every page, or of one, newest first. A page's history includes its moves."""
    condition = "page_path = :path OR moved_from = :path" if path is not None else "true"
    query = f"SELECT {_COLUMNS} FROM edits WHERE {condition} ORDER BY created_at DESC, rowid DESC LIMIT :limit"
    return [Edit(**row) for row in db.execute(query, {"path": path, "limit": limit})]


def with_id(db: Database, prefix: str) -> list[Edit]:
    """The edits whose id starts so. Two are enough to show that a prefix is ambiguous, so no more are given."""
    query = f"SELECT {_COLUMNS} FROM edits WHERE id >= :id AND substr(id, 1, length(:id)) = :id ORDER BY id LIMIT 2"
    return [Edit(**row) for row in db.execute(query, {"id": prefix})]


def of_change(db: Database, edit: Edit) -> list[Edit]:
    """Every edit that the same command made, in order."""
    query = f"SELECT {_COLUMNS} FROM edits WHERE change_id = ? AND change_id <> '' ORDER BY rowid"
    return [Edit(**row) for row in db.execute(query, (edit.change_id,))] or [edit]


def latest_standing(db: Database, path: str | None) -> Edit | None:
    """The latest edit that kept its content, that is not undone, and that is not itself an undo."""
    undone: set[str] = set()
    for row in db.execute("SELECT change_id, undoes FROM edits WHERE undoes <> '' ORDER BY rowid DESC"):
        if row["change_id"] not in undone:  # An undo that was itself undone does not count.
            undone.add(row["undoes"])
    query = f"""
        SELECT {_COLUMNS} FROM edits WHERE (after_hash <> '' OR before IS NOT NULL) AND undoes = ''
        AND (:path IS NULL OR page_path = :path OR moved_from = :path) ORDER BY rowid DESC
    """
    for row in db.execute(query, {"path": path}):
        if row["change_id"] not in undone:
            return Edit(**row)
    return None


def contents(db: Database, edit: Edit) -> tuple[bytes | None, bytes | None]:
    """The page's content before and after an edit. Each is None where history does not have it."""
    before, after = db.execute("SELECT before, after FROM edits WHERE id = ?", (edit.id,)).fetchone()
    return before, after


def hashes_since(db: Database, time: str) -> dict[str, str]:
    """By path, the hash that the latest edit left there, for the pages that were edited since a time."""
    query = "SELECT page_path, after_hash FROM edits WHERE created_at >= ? ORDER BY rowid"
    return dict(db.execute(query, (time,)).fetchall())


def deleted_drafts(db: Database) -> Iterator[tuple[str, bytes]]:
    """The path and earlier content of each draft that was deleted, or that a sync cut short."""
    query = """
        SELECT page_path, before FROM edits
        WHERE tier = 'draft' AND (action = 'delete' OR summary = ?) AND before IS NOT NULL
    """
    yield from db.execute(query, (REMOVED_BY_SYNC,))


def withdraw(db: Database, edit_id: str) -> None:
    """Remove the record of a write that failed."""
    db.execute("DELETE FROM edits WHERE id = ?", (edit_id,))
