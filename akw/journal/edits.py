"""The audit trail of changes made to pages through akw."""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field

from akw.base import clock
from akw.journal import notes
from akw.journal.database import Database
from akw.journal.drafts import NOT_OURS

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
_AT_PATH = "(page_path = :path OR moved_from = :path)"
_IS_EARLIER = "(:following IS NULL OR rowid < (SELECT rowid FROM edits WHERE id = :following))"
_IS_LAST = f"rowid IN (SELECT max(rowid) FROM edits WHERE {_IS_EARLIER} GROUP BY page_path)"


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
    """The edits at every path, or at one, newest first. Those at a path include the moves away from it."""
    condition = _AT_PATH if path is not None else "true"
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


def latest_standing(db: Database, among: Iterable[Edit] | None = None) -> Edit | None:
    """The latest edit that kept its content, that is not undone, and that is not itself an undo.

    It is the first such `among` some edits, or else the latest of all.
    """
    undone: set[str] = set()
    for row in db.execute("SELECT change_id, undoes FROM edits WHERE undoes <> '' ORDER BY rowid DESC"):
        if row["change_id"] not in undone:  # An undo that was itself undone does not count.
            undone.add(row["undoes"])
    if among is None:
        among = (Edit(**row) for row in db.execute(f"SELECT {_COLUMNS} FROM edits ORDER BY rowid DESC"))
    for edit in among:
        if not edit.undoes and edit.change_id not in undone and (edit.after_hash or contents(db, edit)[0] is not None):
            return edit
    return None


def previous(db: Database, path: str, following: Edit | None) -> Edit | None:
    """The last edit that wrote, removed or moved a page at this path, before `following` if that is given."""
    query = f"SELECT {_COLUMNS} FROM edits WHERE {_AT_PATH} AND {_IS_EARLIER} ORDER BY rowid DESC LIMIT 1"
    row = db.execute(query, {"path": path, "following": following and following.id}).fetchone()
    return Edit(**row) if row else None


def following(db: Database, edit: Edit) -> Edit | None:
    """The next edit at the path where this one left its page."""
    query = f"""
        SELECT {_COLUMNS} FROM edits WHERE {_AT_PATH} AND rowid > (SELECT rowid FROM edits WHERE id = :id)
        ORDER BY rowid LIMIT 1
    """
    row = db.execute(query, {"path": edit.page_path, "id": edit.id}).fetchone()
    return Edit(**row) if row else None


def last_kept(db: Database, following: Edit | None, limit: int) -> list[tuple[str, str, int]]:
    """For each path's last edit before `following`, newest first: its id, its path, and the size of what it left.

    Only the latest `limit` edits that kept a hash are looked at.
    """
    query = f"""
        SELECT id, page_path, after_hash, length(after) FROM edits WHERE after_hash <> '' AND {_IS_EARLIER}
        ORDER BY rowid DESC LIMIT :limit
    """
    rows = db.execute(query, {"following": following and following.id, "limit": limit}).fetchall()
    sizes = {after_hash: size for _, _, after_hash, size in rows if size is not None}  # A move keeps only the hash.
    last: dict[str, tuple[str, str]] = {}
    for edit_id, path, after_hash, _ in rows:
        last.setdefault(path, (edit_id, after_hash))
    return [(edit_id, path, sizes[after_hash]) for path, (edit_id, after_hash) in last.items() if after_hash in sizes]


def last_leaving(db: Database, hashes: Iterable[str], following: Edit | None) -> list[Edit]:
    """Each path's last edit before `following`, newest first, where one of these is among its `hashes_left`."""
    query = f"""
        WITH wanted AS (SELECT value FROM json_each(:hashes))
        SELECT {_COLUMNS} FROM edits WHERE action <> 'delete' AND (
            after_hash IN wanted
            OR :rewritten || id IN (SELECT key FROM notes WHERE value IN wanted)
            OR page_path IN (SELECT path FROM drafts WHERE hash IN wanted)
        ) AND {_IS_LAST} ORDER BY rowid DESC
    """
    values = {
        "hashes": json.dumps([*hashes]),
        "rewritten": notes.rewritten(""),
        "following": following and following.id,
    }
    return [Edit(**row) for row in db.execute(query, values)]


def hashes_left(db: Database, edit: Edit) -> set[str]:
    """The hashes that an edit's page may have if only akw has written it since. There are none if it is not known."""
    hashes = {edit.after_hash, notes.get(db, notes.rewritten(edit.id))}
    for row in db.execute("SELECT hash, next_hash FROM drafts WHERE path = ?", (edit.page_path,)):
        hashes.update(row)
    return hashes - {"", NOT_OURS}


def note_rewrite(db: Database, path: str, old_hash: str, new_hash: str) -> None:
    """Note a write that is not an edit, so that history does not take it for a change made outside akw."""
    query = "SELECT id, after_hash FROM edits WHERE page_path = ? ORDER BY rowid DESC LIMIT 1"
    for edit_id, after_hash in db.execute(query, (path,)).fetchall():
        if after_hash and old_hash in (after_hash, notes.get(db, notes.rewritten(edit_id))):
            notes.put(db, notes.rewritten(edit_id), new_hash)


def content_with(db: Database, content_hash: str) -> bytes | None:
    """The content that has this hash, if an edit wrote it. A move keeps only the hash."""
    query = "SELECT after FROM edits WHERE after_hash = ? AND after IS NOT NULL ORDER BY rowid DESC LIMIT 1"
    row = db.execute(query, (content_hash,)).fetchone()
    return row[0] if row else None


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
