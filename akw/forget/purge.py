"""Deleting old archived drafts for good, with the turns behind them."""

import re
from dataclasses import dataclass, field

from akw.base import clock, files
from akw.blackboard import run_log
from akw.index import part_files
from akw.journal import database, drafts, erase
from akw.markdown.page import Unreadable, read_page_bytes
from akw.pages.archive import PREFIX, draft_name, reconcile
from akw.vault import tiers, tombstones
from akw.vault.scan import scan
from akw.workspace import Workspace


@dataclass(frozen=True)
class Purged:
    purged: list[str]
    kept_cited: list[str]
    older_than_days: int
    dry_run: bool
    analyses: list[str] = field(default_factory=list)
    """The folders of analysis runs that were as old."""


def purge(space: Workspace, older_than_days: int, *, dry_run: bool = False) -> Purged:
    """Delete for good what was archived that long ago, with its turns in the journal, unless a page cites it."""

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
        doomed, sorted(cited), older_than_days, dry_run, run_log.purge(space.locations, cutoff, dry_run=dry_run)
    )


def _erase(space: Workspace, paths: list[str]) -> None:
    db = space.journal
    with space.vault.change("Purged") as change:
        with database.transaction(db):
            stretches = []
            for path in paths:
                stated = _stretch_of(space, path)
                stretches += erase.erase_draft(db, path, *stated[:2]) or ([stated] if all(stated) else [])
                erase.erase_history(db, path)
            if stretches:
                tombstones.add(space.vault, purged=[f"{tombstones.key(group)} {a} {b}" for group, a, b in stretches])
        for path in paths:
            change.delete(path, keep=False)
            drafts.set_archive_time(db, path, None)
    erase.flush(db)
    part_files.remove_all(space.locations.index)


def _stretch_of(space: Workspace, path: str) -> tuple[str, str, str]:
    """The group, start and end that a page gives, for one that this journal did not write."""
    try:
        held = space.vault.read(path)
    except Unreadable:
        return "", "", ""
    start, end = (clock.normalise(held.get(key)) or "" for key in ("segment_start_at", "segment_end_at"))
    return held.get("session_id", "group_id"), start, end or start


def _cited(space: Workspace, paths: list[str]) -> set[str]:
    """Any mention of a draft's name counts, as a link or as a path, from before it was archived or after."""
    waiting, cited = {draft_name(path)[:-3].lower(): path for path in paths}, set()
    for path in scan(space.vault.root).stamps if paths else ():
        if path.startswith((tiers.KNOWLEDGE, "3_intelligences", tiers.WORK, tiers.PROPOSALS)):
            try:
                text = files.decode(read_page_bytes(space.vault.root, path)).text.lower().replace("%20", " ")
            except (Unreadable, FileNotFoundError):
                continue
            pieces = re.split(r"""\.md\b|[\[\]/|#()<>\n"'`\\,]""", text)
            spelt = {name for piece in pieces for name in (piece.strip(), *piece.split()[-1:])}
            mentioned = {name.removeprefix(PREFIX) for name in spelt}
            cited |= {waiting[name] for name in mentioned & waiting.keys()}
    return cited
