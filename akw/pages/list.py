"""Listing the vault's pages from the index."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from akw.base import clock
from akw.index import parts
from akw.index.index import Index, Progress
from akw.search.refresh import with_index
from akw.vault import tiers
from akw.workspace import Workspace


@dataclass
class Listed:
    path: str
    title: str
    summary: str
    tier: str


def list_pages(space: Workspace, among: Collection[str] = tiers.ALL, progress: Progress = iter) -> list[Listed]:
    """By path. It lists what is on disk, so no draft that is due is written first."""
    return [Listed(*row) for row in _select(space, "path, title, summary, tier", among, progress)]


def list_as_json(space: Workspace, among: Collection[str], progress: Progress = iter) -> bytes:
    """The same as an indented JSON array. DuckDB writes it several times faster than Python."""
    fields = ", ',', ".join(f"""'\n    "{name}": ', to_json({name})""" for name in Listed.__annotations__)
    rows = _select(space, f"encode(concat('  {{', {fields}, '\n  }}'))", among, progress)
    return b"[\n%s\n]\n" % b",\n".join([text for (text,) in rows]) if rows else b"[]\n"


def list_paths(space: Workspace, among: Collection[str], progress: Progress = iter) -> list[tuple[str, str]]:
    """Only each page's tier and path."""
    return _select(space, "tier, path", among, progress)


def _select(space: Workspace, columns: str, among: Collection[str], progress: Progress) -> list[tuple[Any, ...]]:
    space.require_initialised()
    condition = f"problem = '' AND tier IN {parts.among(among)}"

    return with_index(space, lambda index: index.select(columns, condition, "ORDER BY path"), progress=progress)


@dataclass(frozen=True)
class TaskLine:
    path: str
    title: str
    status: str


def activity(index: Index, days: int) -> dict[str, Counter[str]]:
    """For each of the last days, oldest first, each agent's sessions."""
    found = {clock.ago(days=back)[:10]: Counter[str]() for back in range(days - 1, -1, -1)}
    condition = f"tier IN {parts.among(tiers.SESSION_TIERS)} AND date IN {parts.among(found)}"
    for day, agent, sessions in index.select("date, agent, count(*)", condition, "GROUP BY ALL"):
        found[day][agent or "other"] += sessions
    return found


def tasks_by_plan(index: Index) -> dict[str, list[TaskLine]]:
    """By the plan's folder."""
    condition = "tier = 'work' AND regexp_matches(path, '^work/[^/]+/[^/]+/tasks/')"
    columns = r"path, title, regexp_extract(properties, '\nstatus\t(\w+)', 1)"
    found = defaultdict(list)
    for row in index.select(columns, condition, "ORDER BY path"):
        found[row[0].rpartition("/tasks/")[0]].append(TaskLine(*row))
    return found


def values(index: Index, column: str) -> list[str]:
    """The projects or the agents that pages name."""
    return [name for (name,) in index.select(f"DISTINCT {column}", f"{column} <> ''", "ORDER BY 1 LIMIT 500")]
