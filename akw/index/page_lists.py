"""Lists and counts of pages that DuckDB makes several times faster than Python would from entries."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from akw.base import clock
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.vault import tiers

_MAX_VALUES = 500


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


def count_by_day_and_agent(index: Index, wanted: PageFilter) -> list[tuple[str, str, int]]:
    """Each day on the user's clock and agent among the wanted pages, with how many pages have them."""
    counted = Counter((clock.local_day(dated), agent) for dated, agent in index.select("dated, agent", wanted))
    return [(day, agent, pages) for (day, agent), pages in counted.items()]


def work_statuses(index: Index) -> list[tuple[str, str, str]]:
    """The path, title and `status` property of each page under `work/`, in order of path."""
    columns = r"path, title, regexp_extract(properties, '\nstatus\t(\w+)', 1)"
    return index.select(columns, PageFilter(tiers=[tiers.WORK]), "ORDER BY path")


def distinct_values(index: Index, field: str) -> list[str]:
    """The values that entries have in a field such as `project` or `agent`, in order."""
    found = index.select(f"DISTINCT {field}", PageFilter(), f"ORDER BY 1 LIMIT {_MAX_VALUES + 1}")
    return [value for (value,) in found if value][:_MAX_VALUES]
