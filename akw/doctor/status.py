"""Counting what the data folder holds."""

import os
from collections import Counter
from dataclasses import dataclass

from akw.base import clock
from akw.base.text import clean
from akw.index import part_files
from akw.journal import drafts, projects, sessions
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace


@dataclass(frozen=True)
class Groups:
    total: int
    open: int
    orphaned: int
    closed_no_draft_segments: int


@dataclass(frozen=True)
class Pending:
    unarchived_session_drafts: int
    """From before today."""
    incomplete_segments: int


@dataclass(frozen=True)
class Status:
    initialized: bool
    data_dir: str
    projects: int
    groups: Groups
    turns: int
    last_capture: str | None
    pending: Pending
    pages: dict[str, int]
    """By tier."""
    index_built: bool


@dataclass(frozen=True)
class StalePage:
    path: str
    tier: str
    last_modified: str


@dataclass(frozen=True)
class Stats:
    pages: dict[str, int]
    stale_pages: list[StalePage]
    groups: Groups


def status(space: Workspace) -> Status:
    totals, paths = sessions.totals(space.reader), list(scan(space.locations.vault).stamps)
    counts = Counter(map(tiers.tier_of, paths))
    return Status(
        space.is_initialised,
        space.locations.data,
        len(projects.every(space.reader)),
        _groups(totals),
        totals.turns,
        totals.last_capture,
        Pending(_unarchived(space, paths), totals.incomplete),
        {tier: counts[tier] for tier in tiers.ALL},
        bool(part_files.listed(space.locations.index)),
    )


def pending(space: Workspace) -> Pending:
    paths = list(scan(space.locations.vault, tiers.SESSIONS).stamps)
    return Pending(_unarchived(space, paths), sessions.totals(space.reader).incomplete)


def stats(space: Workspace, stale_days: int) -> Stats:
    """Every markdown file counts here, also archived ones and a skill's resources. Stale pages come oldest first."""
    space.require_initialised()
    paths = list(scan(space.locations.vault).stamps)
    folders = {"knowledge": tiers.KNOWLEDGE, "skills": tiers.SKILLS, "agents": tiers.AGENTS, "drafts": "1_drafts"}
    cutoff, stale = clock.ago(days=stale_days), []
    for path in paths:
        if (tier := tiers.tier_of(path)) in tiers.CURATED:
            modified = clock.from_epoch(os.stat(os.path.join(space.locations.vault, path)).st_mtime)
            if modified < cutoff:
                stale.append(StalePage(clean(path), tier, modified.replace("Z", "+00:00")))
    return Stats(
        {name: sum(path.startswith(folder + "/") for path in paths) for name, folder in folders.items()},
        sorted(stale, key=lambda page: (page.last_modified, page.path)),
        _groups(sessions.totals(space.reader)),
    )


def _groups(totals: sessions.Totals) -> Groups:
    return Groups(totals.groups, totals.open, totals.orphaned, totals.closed_no_draft)


def _unarchived(space: Workspace, paths: list[str]) -> int:
    today = clock.today()
    excused, compact = drafts.not_pending(space.reader, today), today.replace("-", "")
    listed = (path for path in paths if path.startswith(tiers.SESSIONS + "/"))
    return sum(path not in excused and today not in path and compact not in path for path in listed)
