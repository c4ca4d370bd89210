"""The audit trail of changes made to pages through akw."""

import os
from dataclasses import asdict, dataclass, field

from akw.base import clock
from akw.journal.database import Database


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
    db.execute(f"INSERT INTO edits ({columns}) VALUES ({placeholders})", list(values.values()))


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


def withdraw(db: Database, edit_id: str) -> None:
    """Remove the record of a write that failed."""
    db.execute("DELETE FROM edits WHERE id = ?", (edit_id,))
