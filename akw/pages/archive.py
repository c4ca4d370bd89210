"""The archive of session drafts: putting one there, and noticing those that were moved by hand."""

from collections.abc import Collection
from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Refused
from akw.journal import database, drafts, edits
from akw.journal.database import Database
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

PREFIX = "sessions__"
"""What archiving puts before a draft's file name."""


@dataclass(frozen=True)
class Archived:
    source: str
    target: str


def archive(space: Workspace, path: str) -> Archived:
    """Move a session draft to the archive, where a search does not look by default."""
    from akw.pages import move  # It loads the index, which the other users of this module do not need.

    space.actor.require_curator("archive a draft")
    source = space.vault.resolve(path)
    if not source.startswith(tiers.SESSIONS + "/"):
        raise Refused(f"{source} is not a session draft.", hint=f"Only pages under {tiers.SESSIONS}/ are archived.")
    with space.vault.change(f"Archived from {source}") as change:
        space.vault.read_bytes(source)  # Raises if there is no such page, before any link is changed.
        target = f"{tiers.ARCHIVE}/{PREFIX}{draft_name(source)}"
        move.move(space, change, {source: target}, action="archive")
        drafts.set_archive_time(space.journal, target, clock.now())
    return Archived(source, target)


def reconcile(space: Workspace) -> int:
    """Catch the journal up with drafts that were moved by hand. Returns how many there were."""
    with space.vault.change("Moved by hand"), database.transaction(space.journal):
        present = scan(space.vault.root).stamps
        moved = _follow_moves(space.journal, present)
        newly_archived = _update_archive_times(space.journal, present)
        return len(moved | newly_archived)


def draft_name(path: str) -> str:
    """A draft's file name without the archive's prefix, so the same before and after archiving."""
    return path.rpartition("/")[2].removeprefix(PREFIX)


def _follow_moves(db: Database, present: Collection[str]) -> set[str]:
    """Record the move of each draft that is gone, where a new page has its name. Returns the new paths."""
    recorded = dict.fromkeys(record.path for record in drafts.every(db))
    unrecorded_by_name = {draft_name(path): path for path in present if path not in recorded}
    targets = set()
    for source in recorded:
        if source in present:
            continue
        if target := unrecorded_by_name.get(draft_name(source)):
            _record_move(db, source, target)
            targets.add(target)
    return targets


def _record_move(db: Database, source: str, target: str) -> None:
    drafts.note_move(db, source, target)
    edit = edits.Edit(
        group_id=None,
        page_path=target,
        moved_from=source,
        tier=tiers.audit_tier(target),
        action="archive" if tiers.tier_of(target) == "session_archived" else "move",
        summary="Moved by hand",
    )
    edits.add(db, edit)


def _update_archive_times(db: Database, present: Collection[str]) -> set[str]:
    """Date the pages that are new to the archive, and drop the dates of those that left. Returns the new ones."""
    archived = {path for path in present if tiers.tier_of(path) == "session_archived" and path.isprintable()}
    dated = set(drafts.archive_times(db))
    arrived = archived - dated
    for path in arrived:
        drafts.set_archive_time(db, path, clock.now())
    for path in dated - archived:
        drafts.set_archive_time(db, path, None)
    return arrived
