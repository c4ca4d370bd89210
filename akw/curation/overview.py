"""The whole vault at a glance, from the index: sessions by day, and tasks by plan."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from akw.base import clock
from akw.search import parts
from akw.search.index import Index
from akw.vault import tiers


@dataclass(frozen=True)
class TaskLine:
    path: str
    title: str
    status: str


def activity(index: Index, days: int) -> dict[str, Counter[str]]:
    """For each of the last days, oldest first, each agent's sessions."""
    found = {clock.ago(days=back)[:10]: Counter[str]() for back in range(days - 1, -1, -1)}
    condition = f"tier IN {parts.among(tiers.SESSION_TIERS)} AND date IN {parts.among(found)}"
    query = f"SELECT date, agent, count(*) FROM {index.rows('pages', condition)} GROUP BY ALL"
    for day, agent, sessions in index.fetch(query) if index.totals.pages else ():
        found[day][agent or "other"] += sessions
    return found


def tasks_by_plan(index: Index) -> dict[str, list[TaskLine]]:
    """By the plan's folder."""
    condition = "tier = 'work' AND regexp_matches(path, '^work/[^/]+/[^/]+/tasks/')"
    query = (
        rf"SELECT path, title, regexp_extract(properties, '\nstatus\t(\w+)', 1) FROM {index.rows('pages', condition)}"
    )
    found = defaultdict(list)
    for row in index.fetch(f"{query} ORDER BY path") if index.totals.pages else ():
        found[row[0].rpartition("/tasks/")[0]].append(TaskLine(*row))
    return found


def values(index: Index, column: str) -> list[str]:
    """The projects or the agents that pages name."""
    query = f"SELECT DISTINCT {column} FROM {index.rows('pages')} WHERE {column} <> '' ORDER BY 1 LIMIT 500"
    return [name for (name,) in index.fetch(query)] if index.totals.pages else []
