"""The columns that the index works out from a page, beside those of its `Entry`.

To add one, add it to `FACETS` or `TEXT_FIELDS` at the end of this file: rows and tables follow from those. As with any
change to what is stored, raise `part_files.FORMAT`.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b

from akw.base import clock, dates
from akw.base.text import clean, shorten
from akw.hosts import event
from akw.index import error_terms
from akw.index.entry import Entry
from akw.index.passages import Passage
from akw.markdown import links
from akw.markdown.page import Page
from akw.vault import episodes, session_page, tiers

_LEAD_CHARS = 400
_PLAN_CHARS = 600
_MAX_VALUE_CHARS = 300
_MAX_VALUES = 100  # Of one property.
_PLAN_MARKS = [session_page.callout(kind, "").partition("\n")[0] for kind in event.PLANS]
_PLAN = re.compile(rf"\n(?:{'|'.join(map(re.escape, _PLAN_MARKS))})((?:\n>.*){{1,30}})")
_ERROR = re.compile(rf"\n{re.escape(session_page.ERROR_MARK)}(?:\n>.*)+")


@dataclass(slots=True)
class Source:
    """What a page's columns are worked out from."""

    page: Page
    entry: Entry
    passages: list[Passage]
    is_captured: bool
    """Whether it is a session that akw wrote."""


@dataclass(frozen=True)
class Facet:
    """A column of the `pages` table, for filters and boosts."""

    sql_type: str
    value: Callable[[Source], int | str]


def digest(page: Page) -> int:
    """A number that stands for all that the page's vectors are made from."""
    # Vectors are kept by passage number, and release 0.3.0 cut a session's passages at other places.
    layout = "2\n" if session_page.is_captured(page) else ""
    return number_for(f"{layout}{page.title}\n{page.body}")


def number_for(text: str) -> int:
    """A 64-bit hash of a text that is the same in every process."""
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def _as_list(items: list[str]) -> str:
    """A list as filters search it: in lower case, with a line end before and after each item."""
    if not items:
        return ""
    return clean("\n" + "\n".join(items) + "\n").lower()


def _properties(source: Source) -> str:
    """An item for each value of each property: the name, a tab and the value."""
    items = []
    for key in source.page.properties:
        name = str(key).lower()
        for value in source.page.get_list(name)[:_MAX_VALUES] or [""]:
            on_one_line = " ".join(value.split())
            items.append(f"{clean(name)}\t{on_one_line[:_MAX_VALUE_CHARS]}")
    return _as_list(items)


def _changed_files(source: Source) -> str:
    if not source.entry.session_id:
        return ""
    return _as_list(session_page.changed_files(source.page))


def _started(source: Source) -> str:
    """When a session began. One that gives only its day is put at noon."""
    entry = source.entry
    if entry.tier not in tiers.SESSION_TIERS:
        return ""
    started = source.page.get("segment_start_at", "started_at") or entry.time
    return clock.normalise(f"{started}T12:00" if len(started) == len("YYYY-MM-DD") else started) or ""


def _minutes(source: Source) -> str:
    """The minutes, in UTC, by which a date filter finds a page: a session's turns, or else the moment that dates it.

    A page that gives only its day has none.
    """
    entry = source.entry
    moments = list(session_page.turn_times(source.page).values()) if source.is_captured else []
    if not moments and "T" in entry.dated:
        moments = [moment for moment in (entry.dated, entry.time) if "T" in moment]
    return " ".join(dict.fromkeys(moment[:16] for moment in moments))


def _linked_names(source: Source) -> str:
    return _as_list([links.name_of(link.target) for link in links.found_in(source.page.text)])


def _title(source: Source) -> str:
    return " ".join([source.entry.title, *source.page.aliases])


def _labels(source: Source) -> str:
    """A page's tags, headings and file name. A session has its tags, its changed files and its errors."""
    page = source.page
    if source.is_captured:
        changed = session_page.changed_files(page)
        return " ".join([*(tag for tag in page.tags if tag != "session"), *changed, *_errors(page)])
    headings = dict.fromkeys(passage.heading for passage in source.passages if passage.heading != source.entry.title)
    return " ".join([*page.tags, *headings, page.stem, page.get("name")])


def _errors(page: Page) -> list[str]:
    """The terms of a session's errors. Only their callouts are read, which is far quicker than the whole page."""
    callouts = Page(page.path, "\n".join(_ERROR.findall(page.text)), {}, 0)
    return error_terms.of([line for episode in episodes.of_page(callouts) for line in episode.lines])


def _context(source: Source) -> str:
    """A page's folders, date and project. A session has its summary in place of folders."""
    page = source.page
    entry = source.entry
    words = [entry.summary] if source.is_captured else page.path.split("/")[1:-1]
    if day := page.date:
        month = int(day[5:7])
        words += [day, dates.MONTHS[month - 1]]
    return " ".join([*words, entry.project])


def _lead(source: Source) -> str:
    """A page's summary and the opening of its text. A session has the opening of its first plan, which says why."""
    if source.is_captured:
        plan = _PLAN.search(source.page.text)
        return shorten(plan[1], _PLAN_CHARS) if plan else ""
    opening = " ".join(passage.text[:_LEAD_CHARS] for passage in source.passages[:2])
    opening = opening.lstrip("# ").removeprefix(source.entry.title)
    if len(opening) >= _LEAD_CHARS:
        opening = opening[:_LEAD_CHARS].rpartition(" ")[0]
    return f"{source.page.get('summary', 'description')} {opening}"


FACETS = {
    "day": Facet("INTEGER", lambda source: date.fromisoformat(source.entry.dated[:10]).toordinal()),
    "digest": Facet("BIGINT", lambda source: digest(source.page)),
    "tie": Facet("BIGINT", lambda source: number_for(source.page.path)),  # Orders pages that are otherwise equal.
    "started": Facet("VARCHAR", _started),
    "minutes": Facet("VARCHAR", _minutes),
    "tags": Facet("VARCHAR", lambda source: _as_list(source.page.tags)),
    "properties": Facet("VARCHAR", _properties),
    "files": Facet("VARCHAR", _changed_files),
    "links": Facet("VARCHAR", _linked_names),
}

TEXT_FIELDS: dict[str, Callable[[Source], str]] = {
    "title": _title,
    "labels": _labels,
    "context": _context,
    "lead": _lead,
}
"""The texts whose terms are counted beside the body's, each in a column of `postings`. `search.rank` weighs them."""
