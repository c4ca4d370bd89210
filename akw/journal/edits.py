"""The audit trail of changes made to pages through akw."""

import os
from dataclasses import asdict, dataclass, field

from akw.base import clock
from akw.journal.database import Database


def new_id() -> str:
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
    after_hash: str = ""


def add(db: Database, edit: Edit, before: bytes | None = None, after: bytes | None = None) -> None:
    values = asdict(edit) | {"before": before, "after": after}
    db.execute(f"INSERT INTO edits ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})", [*values.values()])


def withdraw(db: Database, edit_id: str) -> None:
    """Remove the record of a write that failed."""
    db.execute("DELETE FROM edits WHERE id = ?", (edit_id,))
