"""The archive of session drafts: putting one there, and noticing those that were moved by hand."""

from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Refused
from akw.journal import database, drafts, edits
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

PREFIX = "sessions__"


@dataclass(frozen=True)
class Archived:
    source: str
    target: str


def archive(space: Workspace, path: str) -> Archived:
    from akw.pages import move

    space.actor.require_curator("archive a draft")
    source = space.vault.resolve(path)
    if not source.startswith(tiers.SESSIONS + "/"):
        raise Refused(f"{source} is not a session draft.", hint=f"Only pages under {tiers.SESSIONS}/ are archived.")
    with space.vault.change(f"Archived from {source}") as change:
        space.vault.read_bytes(source)
        target = f"{tiers.ARCHIVE}/{PREFIX}{draft_name(source)}"
        move.move(space, change, {source: target}, action="archive")
        drafts.set_archive_time(space.journal, target, clock.now())
    return Archived(source, target)


def reconcile(space: Workspace) -> int:
    """Catch the journal up with drafts that were moved by hand. Returns how many there were."""
    with space.vault.change("Moved by hand"), database.transaction(db := space.journal):
        present = scan(space.vault.root).stamps
        records = drafts.every(db)
        known = {record.path for record in records}
        by_name = {draft_name(path): path for path in present if path not in known}
        moved = {
            each.path: by_name[draft_name(each.path)]
            for each in records
            if each.path not in present and draft_name(each.path) in by_name
        }
        for source, target in moved.items():
            drafts.note_move(db, source, target)
            action = "archive" if tiers.tier_of(target) == "session_archived" else "move"
            details = {"tier": tiers.audit_tier(target), "action": action, "summary": "Moved by hand"}
            edits.add(db, edits.Edit(group_id=None, page_path=target, moved_from=source, **details))
        archived = {path for path in present if tiers.tier_of(path) == "session_archived" and path.isprintable()}
        times = drafts.archive_times(db)
        for path in archived ^ times.keys():
            drafts.set_archive_time(db, path, clock.now() if path in archived else None)
        return len({*moved.values(), *(archived - times.keys())})


def draft_name(path: str) -> str:
    """A draft's file name, the same in the archive as before."""
    return path.rpartition("/")[2].removeprefix(PREFIX)
