"""Counting what the data folder holds."""

import os
from collections import Counter
from dataclasses import dataclass

from akw import sources
from akw.base import clock, dates
from akw.base.text import clean
from akw.doctor import watch_check
from akw.hosts import known_profiles
from akw.index import part_files
from akw.journal import drafts, projects, sessions
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

_COUNTED_FOLDERS = {"knowledge": tiers.KNOWLEDGE, "skills": tiers.SKILLS, "agents": tiers.AGENTS, "drafts": "1_drafts"}


@dataclass(frozen=True)
class Groups:
    total: int
    open: int
    orphaned: int
    closed_no_draft_segments: int


@dataclass(frozen=True)
class Pending:
    """What waits for a curator."""

    unarchived_session_drafts: int
    """Only drafts from before today count, and no imported one does."""
    incomplete_segments: int


@dataclass(frozen=True)
class ProfileState:
    host: str
    folder: str
    connected: bool


@dataclass(frozen=True)
class Status:
    initialized: bool
    data_dir: str
    memory_dir: str
    projects: int
    groups: Groups
    turns: int
    last_capture: str | None
    pending: Pending
    pages: dict[str, int]
    """The number of pages in each tier."""
    index_built: bool
    sources: list[sources.Listed]
    watch: str
    """How `akw watch` is doing."""
    profiles: list[ProfileState]
    """Each profile of a host that has more than its default one."""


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
    """The counts that `akw status` shows."""
    totals = sessions.totals(space.reader)
    paths = list(scan(space.locations.vault).stamps)
    pages_by_tier = Counter(map(tiers.tier_of, paths))
    return Status(
        initialized=space.is_initialised,
        data_dir=space.locations.data,
        memory_dir=space.locations.vault,
        projects=len(projects.every(space.reader)),
        groups=_groups(totals),
        turns=totals.turns,
        last_capture=totals.last_capture,
        pending=Pending(_count_unarchived(space, paths), totals.incomplete),
        pages={tier: pages_by_tier[tier] for tier in tiers.ALL},
        index_built=bool(part_files.listed(space.locations.page_index)),
        sources=sources.every(space),
        watch=watch_check.check(space.locations).detail,
        profiles=[
            ProfileState(each.host, clean(each.folder), known_profiles.is_connected(space.locations, each))
            for each in known_profiles.side_by_side(space.locations)
        ],
    )


def pending(space: Workspace) -> Pending:
    """Count only what waits for a curator, which needs no walk of the whole vault."""
    paths = list(scan(space.locations.vault, tiers.SESSIONS).stamps)
    return Pending(_count_unarchived(space, paths), sessions.totals(space.reader).incomplete)


def stats(space: Workspace, stale_days: int) -> Stats:
    """The counts that `akw maintain stats` shows. Archived pages and skills' resources count too."""
    space.require_initialised()
    paths = list(scan(space.locations.vault).stamps)
    pages = {name: len(_inside(folder, paths)) for name, folder in _COUNTED_FOLDERS.items()}
    return Stats(pages, _stale_pages(space, paths, stale_days), _groups(sessions.totals(space.reader)))


def _stale_pages(space: Workspace, paths: list[str], days: int) -> list[StalePage]:
    """The curated pages that have not changed for this many days, oldest first."""
    cutoff = clock.ago(days=days)
    stale = []
    for path in paths:
        tier = tiers.tier_of(path)
        if tier not in tiers.CURATED:
            continue
        modified = clock.from_epoch(os.path.getmtime(os.path.join(space.locations.vault, path)))
        if modified < cutoff:
            stale.append(StalePage(clean(path), tier, modified.replace("Z", "+00:00")))
    return sorted(stale, key=lambda page: (page.last_modified, page.path))


def _groups(totals: sessions.Totals) -> Groups:
    return Groups(totals.groups, totals.open, totals.orphaned, totals.closed_no_draft)


def _count_unarchived(space: Workspace, paths: list[str]) -> int:
    """Count the session drafts, less those that the journal excuses and those with today's date in their path."""
    today = clock.now()[:10]  # A draft's name has its day in UTC.
    compact_today = today.replace("-", "")
    excused = drafts.not_pending(space.reader, dates.span_of(clock.today())[0])
    session_drafts = _inside(tiers.SESSIONS, paths)
    return sum(path not in excused and today not in path and compact_today not in path for path in session_drafts)


def _inside(folder: str, paths: list[str]) -> list[str]:
    prefix = folder + "/"
    return [path for path in paths if path.startswith(prefix)]
