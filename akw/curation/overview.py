"""The whole vault at a glance, from the index: sessions by day, and tasks by plan."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from akw.base import clock
from akw.index import parts
from akw.index.index import Index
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
