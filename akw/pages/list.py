"""Listing the vault's pages: all of them for `akw memory ls`, and at a glance for the web page."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta

from akw.base import clock
from akw.current_project import Scope
from akw.index import page_lists
from akw.index.entry import Entry
from akw.index.filter import PageFilter
from akw.index.index import Index, Progress
from akw.search import refresh
from akw.search.search import of_project
from akw.search.source_index import with_sources
from akw.vault import filenames, tiers
from akw.workspace import Workspace

_TASK_PAGE = re.compile(r"work/[^/]+/[^/]+/tasks/[^/]+")


@dataclass
class Listed:
    path: str
    title: str
    summary: str
    tier: str


_LISTED_FIELDS = list(Listed.__annotations__)


@dataclass(frozen=True)
class TaskLine:
    path: str
    title: str
    status: str


@dataclass(frozen=True)
class Sessions:
    latest: list[Entry]
    """The last page of each."""
    total: int


def list_pages(space: Workspace, among: Collection[str] = tiers.ALL, progress: Progress = iter) -> list[Listed]:
    """The pages of these tiers, by path. It lists what is on disk, so no draft that is due is written first."""
    space.require_initialised()
    with _index_of(space, among, progress) as index:
        return [Listed(*fields) for fields in page_lists.by_path(index, _LISTED_FIELDS, PageFilter(tiers=among))]


def list_as_json(space: Workspace, among: Collection[str], progress: Progress = iter) -> bytes:
    """The same as `list_pages`, as an indented JSON array. This is several times quicker for a large vault."""
    space.require_initialised()
    with _index_of(space, among, progress) as index:
        return page_lists.by_path_as_json(index, _LISTED_FIELDS, PageFilter(tiers=among))


def list_paths(space: Workspace, among: Collection[str], progress: Progress = iter) -> list[tuple[str, str]]:
    """The same as `list_pages`, with only each page's tier and path."""
    space.require_initialised()
    with _index_of(space, among, progress) as index:
        return page_lists.by_path(index, ("tier", "path"), PageFilter(tiers=among))


@contextmanager
def _index_of(space: Workspace, among: Collection[str], progress: Progress) -> Iterator[Index]:
    """Open an index that has the pages of these tiers."""
    with (
        refresh.index_of_disk(space, progress=progress) as own,
        with_sources(space, own, among, progress=progress) as index,
    ):
        yield index


def activity(space: Workspace, days: int) -> dict[str, Counter[str]]:
    """How many sessions each agent had on each of the user's last days, oldest day first.

    A session that was resumed counts once, on the first of these days that it began or ended on.
    """
    today = date.fromisoformat(clock.local_day(clock.now()))
    by_day = {str(today - timedelta(back)): Counter[str]() for back in reversed(range(days))}
    recent = PageFilter(tiers=tiers.SESSION_TIERS, since=str(today - timedelta(days + 1)))
    counted = set()
    with refresh.index_of_disk(space) as index:
        for session, agent, began, ended in page_lists.session_times(index, recent):
            day = next((day for day in map(clock.local_day, (began, ended)) if day in by_day), None)
            if day and session not in counted:
                counted.add(session)
                by_day[day][agent or "other"] += 1
    return by_day


def latest_sessions(space: Workspace, limit: int, project: Scope | None = None) -> Sessions:
    """The latest sessions of a project, or of all."""
    wanted = PageFilter(tiers=["session_draft"], project=of_project(space, project) if project else None)
    with refresh.index_of_disk(space) as index:
        return Sessions(page_lists.latest_sessions(index, wanted, limit), page_lists.count_sessions(index, wanted))


def tasks_by_plan(space: Workspace) -> dict[str, list[TaskLine]]:
    """Every task, by its plan's folder. Stray notes and a sync's copies are left out."""
    by_plan = defaultdict(list)
    with refresh.index_of_disk(space) as index:
        for path, title, status in page_lists.task_statuses(index):
            if _TASK_PAGE.fullmatch(path) and not filenames.is_conflict_copy(path):
                plan_folder = path.rpartition("/tasks/")[0]
                by_plan[plan_folder].append(TaskLine(path, title, status))
    return by_plan


def agents(space: Workspace) -> list[str]:
    """The agents that pages name."""
    with refresh.index_of_disk(space) as index:
        return page_lists.distinct_values(index, "agent")
