"""Listing the vault's pages: all of them for `akw memory ls`, and at a glance for the web page."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from akw.base import clock
from akw.index import page_lists
from akw.index.filter import PageFilter
from akw.index.index import Index, Progress
from akw.search import refresh
from akw.search.source_index import with_sources
from akw.vault import tiers
from akw.workspace import Workspace

_TASK_PAGE = re.compile(r"work/[^/]+/[^/]+/tasks/")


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
    """How many sessions each agent had on each of the last days, oldest day first."""
    last_days = [clock.local_day(clock.ago(days=back)) for back in reversed(range(days))]
    by_day = {day: Counter[str]() for day in last_days}
    recent = PageFilter(tiers=tiers.SESSION_TIERS, since=min(by_day), until=max(by_day))
    with refresh.index_of_disk(space) as index:
        for day, agent, sessions in page_lists.count_by_day_and_agent(index, recent):
            if day in by_day:
                by_day[day][agent or "other"] += sessions
    return by_day


def tasks_by_plan(space: Workspace) -> dict[str, list[TaskLine]]:
    """Every task, by its plan's folder."""
    by_plan = defaultdict(list)
    with refresh.index_of_disk(space) as index:
        for path, title, status in page_lists.work_statuses(index):
            if _TASK_PAGE.match(path):
                plan_folder = path.rpartition("/tasks/")[0]
                by_plan[plan_folder].append(TaskLine(path, title, status))
    return by_plan


def projects_and_agents(space: Workspace) -> tuple[list[str], list[str]]:
    """The projects and the agents that pages name."""
    with refresh.index_of_disk(space) as index:
        return page_lists.distinct_values(index, "project"), page_lists.distinct_values(index, "agent")
