"""The archive of session drafts: putting one there, noticing those moved by hand, and purging old ones."""

import re
from dataclasses import dataclass, field

from akw.base import clock, files
from akw.base.errors import Refused
from akw.journal import database, drafts, edits, erasing
from akw.search import parts
from akw.vault import page, tiers, tombstones
from akw.vault.scan import scan
from akw.workspace import Workspace

PREFIX = "sessions__"


@dataclass(frozen=True)
class Archived:
    source: str
    target: str


@dataclass(frozen=True)
class Purged:
    purged: list[str]
    kept_cited: list[str]
    older_than_days: int
    dry_run: bool
    analyses: list[str] = field(default_factory=list)
    """The folders of analysis runs that were as old."""


def archive(space: Workspace, path: str) -> Archived:
    from akw.curation import moving

    space.actor.require_curator("archive a draft")
    source = space.vault.resolve(path)
    if not source.startswith(tiers.SESSIONS + "/"):
        raise Refused(f"{source} is not a session draft.", hint=f"Only pages under {tiers.SESSIONS}/ are archived.")
    with space.vault.change(f"Archived from {source}") as change:
        space.vault.read_bytes(source)
        target = f"{tiers.ARCHIVE}/{PREFIX}{draft_name(source)}"
        moving.move(space, change, {source: target}, action="archive")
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


def purge(space: Workspace, older_than_days: int, *, dry_run: bool = False) -> Purged:
    """Delete for good what was archived that long ago, with its turns in the journal, unless a page cites it."""
    from akw.analysis import records

    if not dry_run:
        space.actor.require_curator("purge the archive")
        reconcile(space)
    times, cutoff = drafts.archive_times(space.reader), clock.ago(days=older_than_days)
    archived = (
        path for path in scan(space.vault.root, tiers.ARCHIVE).stamps if tiers.tier_of(path) == "session_archived"
    )
    old = sorted(path for path in archived if times.get(path, "9999" if older_than_days else "") <= cutoff)
    cited = _cited(space, old)
    doomed = [path for path in old if path not in cited]
    if doomed and not dry_run:
        _erase(space, doomed)
    return Purged(
        doomed, sorted(cited), older_than_days, dry_run, records.purge(space.locations, cutoff, dry_run=dry_run)
    )


def _erase(space: Workspace, paths: list[str]) -> None:
    db = space.journal
    with space.vault.change("Purged") as change:
        with database.transaction(db):
            stretches = []
            for path in paths:
                stated = _stretch_of(space, path)
                stretches += erasing.erase_draft(db, path, *stated[:2]) or ([stated] if all(stated) else [])
                erasing.erase_history(db, path)
            if stretches:
                tombstones.add(space.vault, purged=[f"{tombstones.key(group)} {a} {b}" for group, a, b in stretches])
        for path in paths:
            change.delete(path, keep=False)
            drafts.set_archive_time(db, path, None)
    erasing.flush(db)
    parts.remove_all(space.locations.index)


def _stretch_of(space: Workspace, path: str) -> tuple[str, str, str]:
    """The group, start and end that a page gives, for one that this journal did not write."""
    try:
        held = space.vault.read(path)
    except page.Unreadable:
        return "", "", ""
    start, end = (clock.normalise(held.get(key)) or "" for key in ("segment_start_at", "segment_end_at"))
    return held.get("session_id", "group_id"), start, end or start


def _cited(space: Workspace, paths: list[str]) -> set[str]:
    """Any mention of a draft's name counts, as a link or as a path, from before it was archived or after."""
    waiting, cited = {draft_name(path)[:-3].lower(): path for path in paths}, set()
    for path in scan(space.vault.root).stamps if paths else ():
        if path.startswith((tiers.KNOWLEDGE, "3_intelligences", tiers.WORK, tiers.PROPOSALS)):
            try:
                text = files.decode(page.read_file(space.vault.root, path)).text.lower().replace("%20", " ")
            except (page.Unreadable, FileNotFoundError):
                continue
            pieces = re.split(r"""\.md\b|[\[\]/|#()<>\n"'`\\,]""", text)
            spelt = {name for piece in pieces for name in (piece.strip(), *piece.split()[-1:])}
            mentioned = {name.removeprefix(PREFIX) for name in spelt}
            cited |= {waiting[name] for name in mentioned & waiting.keys()}
    return cited


def draft_name(path: str) -> str:
    """A draft's file name, the same in the archive as before."""
    return path.rpartition("/")[2].removeprefix(PREFIX)
