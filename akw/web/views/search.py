"""Searching the vault."""

from starlette.responses import Response

from akw.base import dates
from akw.base.errors import Invalid
from akw.base.source import is_in_source
from akw.base.text import shorten
from akw.pages.list import agents
from akw.projects.list import list_projects
from akw.search.search import SearchFilter, search_window
from akw.vault import tiers
from akw.web import long_lists
from akw.web.site import Given, Site
from akw.workspace import Workspace

_FIELDS = ("q", "tier", "project", "agent", "since", "until")
_KINDS = {
    "knowledge": "Knowledge",
    "session_draft": "Sessions",
    "knowledge_draft": "Proposals",
    "note_draft": "Notes",
    "research_draft": "Research",
    "work": "Plans",
    "skill": "Skills",
    "agent": "Personas",
    "all": "All, with the archive",
}
_PERIODS = {"7d": "Last week", "30d": "Last month", "1y": "Last year"}


def search(site: Site, space: Workspace, given: Given) -> Response:
    """Show a page of hits. A filter that cannot be used is explained in their place, so that the form stays."""
    values: dict[str, object] = {}
    if any(given.get(field, "").strip() for field in _FIELDS):
        try:
            values = _results(space, given)
        except Invalid as error:
            values = {"error": error}
    projects = sorted((project.name for project in list_projects(space)), key=str.lower)
    return site.render(
        "search.html",
        space,
        400 if "error" in values else 200,
        given=given,
        kinds=_kinds(space),
        projects={name: name for name in projects},
        agents={name: name for name in agents(space)},
        since=dates.parse_option(given.get("since", "")),
        until=dates.parse_option(given.get("until", ""), last=True),
        periods={label: dates.parse_option(period) for period, label in _PERIODS.items()},
        **values,
    )


def _kinds(space: Workspace) -> dict[str, str]:
    """The label of each kind on offer. A source is a kind too, and goes by the start of its notes' paths."""
    sources = {source.prefix: f"Source: {source.name}" for source in space.sources()}
    return _KINDS | ({tiers.SOURCE: "Every source"} if len(sources) > 1 else {}) | sources


def _results(space: Workspace, given: Given) -> dict[str, object]:
    """The hits of the page that is asked for, or of the last if there are no longer so many."""
    words = given.get("q", "")
    only = _filter(given)
    count_all = given.get("count") == "all"
    start = long_lists.start_of(given)
    found = search_window(space, words, only, start=start, size=long_lists.SIZE, count_all=count_all)
    if start > long_lists.last_start(found.total):
        start = long_lists.last_start(found.total)
        found = search_window(space, words, only, start=start, size=long_lists.SIZE, count_all=count_all)
    return {"found": found, "pages": long_lists.Pages(given, start, found.total)}


def _filter(given: Given) -> SearchFilter:
    since = _day(given.get("since", ""))
    until = _day(given.get("until", ""), last=True)
    if since and until and until < since:
        raise Invalid(f"The last day, {until}, is before the first, {since}.", hint="Change one of the dates.")
    kind = given.get("tier", "")
    among, under = ([tiers.SOURCE], kind) if is_in_source(kind) else (tiers.searched(kind), "")
    return SearchFilter(among, under, given.get("project", ""), since, until, given.get("agent", ""))


def _day(text: str, *, last: bool = False) -> str:
    if not text.strip():
        return ""
    day = dates.parse_option(text.strip(), last=last)
    if day is None:
        raise Invalid(f"{shorten(text, 40)!r} is not a date.", hint="Give a day such as 2026-05-04.")
    return day
