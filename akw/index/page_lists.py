"""Lists and counts of pages that DuckDB makes several times faster than Python would from entries."""

from collections.abc import Sequence
from typing import Any

from akw.index.entry import Entry
from akw.index.filter import Operator, PageFilter
from akw.index.index import Index
from akw.vault import tiers

_MAX_VALUES = 500
_SESSION = "if(session_id = '', path, session_id)"


def by_path(index: Index, fields: Sequence[str], wanted: PageFilter) -> list[tuple[Any, ...]]:
    """List these fields of each wanted page's entry, in order of path."""
    return index.select(", ".join(fields), wanted, "ORDER BY path")


def by_path_as_json(index: Index, fields: Sequence[str], wanted: PageFilter) -> bytes:
    """The same as `by_path`, as an indented JSON array of objects."""
    members = ", ',', ".join(f"""'\n    "{name}": ', to_json({name})""" for name in fields)
    objects = index.select(f"encode(concat('  {{', {members}, '\n  }}'))", wanted, "ORDER BY path")
    if not objects:
        return b"[]\n"
    return b"[\n%s\n]\n" % b",\n".join([text for (text,) in objects])


def count_pages(index: Index, wanted: PageFilter) -> int:
    counted = index.select("count(*)", wanted)
    return int(counted[0][0]) if counted else 0


def session_times(index: Index, wanted: PageFilter) -> list[tuple[str, str, str, str]]:
    """For each wanted page, oldest first: its session, its agent, and when it began and ended."""
    began = "if(started = '' OR started = time || 'T12:00:00.000000Z', time, started)"  # Noon stands for "that day".
    return index.select(f"{_SESSION}, agent, {began}, time", wanted, "ORDER BY 3")


def latest_sessions(index: Index, wanted: PageFilter, limit: int) -> list[Entry]:
    """The last page of each of the latest sessions."""
    last_pages = index.select(
        "arg_max(path, time)", wanted, f"GROUP BY {_SESSION} ORDER BY max(time) DESC, 1 LIMIT {limit}"
    )
    entries = index.entries(PageFilter(paths=[path for (path,) in last_pages]))
    return sorted(entries, key=lambda entry: (entry.time, entry.path), reverse=True)


def count_sessions(index: Index, wanted: PageFilter) -> int:
    """How many sessions the wanted pages are of. One that was resumed has several pages."""
    counted = index.select(f"count(DISTINCT {_SESSION})", wanted)
    return int(counted[0][0]) if counted else 0


def by_project(index: Index) -> list[tuple[str, str, int, int, str]]:
    """Each project and id that pages give, with how many sessions and curated pages do, and the last session's end."""
    is_session = PageFilter(tiers=["session_draft"]).sql()
    sessions = f"count(DISTINCT {_SESSION}) FILTER ({is_session})"
    curated = f"count(*) FILTER ({PageFilter(tiers=tiers.CURATED).sql()})"
    latest = f"coalesce(max(time) FILTER ({is_session}), '')"
    wanted = PageFilter(tiers=tiers.ALL, names_a_project=True)
    return index.select(f"project, project_id, {sessions}, {curated}, {latest}", wanted, "GROUP BY ALL ORDER BY 1, 2")


def task_statuses(index: Index) -> list[tuple[str, str, str]]:
    """The path, title and `status` of each page under `work/` that has a task's properties, in order of path."""
    columns = r"path, title, regexp_extract(properties, '\nstatus\t(\w+)', 1)"
    needed = [Operator("property", "", key) for key in ("id", "status", "created_at", "updated_at")]
    return index.select(columns, PageFilter(tiers=[tiers.WORK], operators=needed), "ORDER BY path")


def distinct_values(index: Index, field: str) -> list[str]:
    """The values that entries have in a field such as `project` or `agent`, in order."""
    found = index.select(f"DISTINCT {field}", PageFilter(), f"ORDER BY 1 LIMIT {_MAX_VALUES + 1}")
    return [value for (value,) in found if value][:_MAX_VALUES]
