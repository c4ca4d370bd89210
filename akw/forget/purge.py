"""Deleting old archived drafts for good, with the turns behind them, and old versions of pages."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from akw.base import clock, files
from akw.blackboard import run_log
from akw.capture import rollback
from akw.forget import kept_copies
from akw.index import part_files
from akw.journal import database, drafts, edits, erase
from akw.markdown.page import Unreadable, read_page_bytes
from akw.pages import archive
from akw.vault import tiers, tombstones
from akw.vault.matcher import MARK
from akw.vault.scan import scan
from akw.workspace import Workspace

_CITING_FOLDERS = (tiers.KNOWLEDGE, "3_intelligences", tiers.WORK, tiers.PROPOSALS)
_AROUND_A_NAME = r"""\.md\b|[\[\]/|#()<>\n"'`\\,]"""


@dataclass(frozen=True)
class Purged:
    purged: list[str]
    kept_cited: list[str]
    """The drafts that were as old, and stay because a page cites them."""
    older_than_days: int
    dry_run: bool
    analyses: list[str] = field(default_factory=list)
    """The folders of analysis runs that were as old."""
    history_changes: int = 0
    """How many changes lost their earlier versions, and with them their undo."""
    history_bytes: int = 0
    """The size of those versions."""


class _Stretch(NamedTuple):
    """The part of a session that one page covers. What is not known is ""."""

    group_id: str = ""
    start: str = ""
    end: str = ""


def purge(space: Workspace, older_than_days: int, *, dry_run: bool = False) -> Purged:
    """Delete for good what was archived that long ago, with its turns in the journal, unless a page cites it."""
    if not dry_run:
        space.actor.require_curator("purge the archive")
        archive.reconcile(space)
    cutoff = clock.ago(days=older_than_days)
    archived_at = drafts.archive_times(space.reader)
    # A draft whose time of archiving is not known goes only when the whole archive does.
    if_unknown = "9999" if older_than_days else ""
    old = [path for path in _archived_drafts(space) if archived_at.get(path, if_unknown) <= cutoff]
    cited = _cited(space, old)
    doomed = [path for path in old if path not in cited]
    if doomed and not dry_run:
        _erase(space, doomed)
    analyses = run_log.purge(space.locations, cutoff, dry_run=dry_run)
    dropped = edits.past_bound(space.reader, superseded_before=cutoff) if dry_run else _trim_history(space, cutoff)
    return Purged(doomed, sorted(cited), older_than_days, dry_run, analyses, len(dropped), sum(dropped.values()))


def _trim_history(space: Workspace, cutoff: str) -> dict[str, int]:
    """Drop old versions of pages, and give the journal's free space back. Returns the bytes dropped, by change."""
    db = space.journal
    with space.vault.change("Purged"), database.transaction(db):
        dropped = edits.past_bound(db, superseded_before=cutoff)
        edits.drop_contents(db, dropped)
    (free_pages,) = db.execute("PRAGMA freelist_count").fetchone()
    if dropped or free_pages:
        db.execute("VACUUM")
        erase.flush(db)
    return dropped


def _archived_drafts(space: Workspace) -> list[str]:
    paths = scan(space.vault.root, tiers.ARCHIVE).stamps
    return sorted(path for path in paths if tiers.tier_of(path) == "session_archived")


def _erase(space: Workspace, paths: list[str]) -> None:
    """Remove these drafts with their turns and history, and write a tombstone for the times that they covered."""
    db = space.journal
    with space.vault.change("Purged") as change:
        with database.transaction(db):
            stretches = []
            for path in paths:
                stated = _stated_stretch(space, path)
                if erased := erase.erase_draft(db, path, stated.group_id, stated.start):
                    stretches += erased
                elif all(stated):
                    stretches.append(stated)
            erase.replace_remarks(db, partial(_without_names, {archive.draft_name(path) for path in paths}))
            entries = [f"{tombstones.key(group_id)} {start} {end}" for group_id, start, end in stretches]
            entries += map(kept_copies.purged_page_entry, paths)
            tombstones.add(space.vault, purged=entries)
        rollback.keep_tombstones(db, space.vault)
        for path in paths:
            erase.erase_history(db, path, rows_too=True)  # A draft's name quotes its prompt.
            change.erase(path, noted_as=f"{tiers.FOLDER_OF['session_archived']}/{MARK}.md")
    erase.flush(db)
    part_files.remove_all(space.locations.index)


def _without_names(names: set[str], summary: str) -> str:
    """An edit's summary without these drafts' names. A page whose link followed a draft's move has one in it."""
    return re.sub(r"[^\s/]+\.md\b", lambda name: MARK if archive.draft_name(name[0]) in names else name[0], summary)


def _stated_stretch(space: Workspace, path: str) -> _Stretch:
    """The stretch that a page's properties give. It is all that is known of a page that this journal did not write."""
    try:
        page = space.vault.read(path)
    except Unreadable:
        return _Stretch()
    start = clock.normalise(page.get("segment_start_at")) or ""
    end = clock.normalise(page.get("segment_end_at")) or start
    return _Stretch(page.get("session_id", "group_id"), start, end)


def _cited(space: Workspace, paths: list[str]) -> set[str]:
    """Those of these drafts that a curated page, a work page or a proposal cites.

    Any mention of a draft's name counts, as a link or as a path, from before it was archived or after.
    """
    if not paths:
        return set()
    by_name = {archive.draft_name(path)[: -len(".md")].lower(): path for path in paths}
    cited: set[str] = set()
    for path in scan(space.vault.root).stamps:
        if not path.startswith(_CITING_FOLDERS):
            continue
        try:
            text = files.decode(read_page_bytes(space.vault.root, path)).text
        except (Unreadable, FileNotFoundError):
            continue
        cited.update(by_name[name] for name in _possible_names(text) & by_name.keys())
    return cited


def _possible_names(text: str) -> set[str]:
    """All that could be a draft's name in a text, in lower case and without the archive's prefix."""
    names = set()
    for piece in re.split(_AROUND_A_NAME, text.lower().replace("%20", " ")):
        names.add(piece.strip())
        if words := piece.split():
            names.add(words[-1])  # A bare name ends a run of prose, as in "see NAME.md".
    return {name.removeprefix(archive.PREFIX) for name in names}
