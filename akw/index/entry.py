"""What the index knows about a page apart from its words."""

from dataclasses import dataclass
from typing import Any

from akw.base import clock, dates
from akw.base.source import Source
from akw.markdown import canvas, links
from akw.markdown.page import Page
from akw.vault import citations, tiers

PROJECT_PAGES = "2_knowledges/entities/projects/"

_LONG_AGO = "0001-01-01"
_LATEST_TIME = 1e11  # Seconds since 1970. A file's time may be past any date that can be written.
_WITHDRAWN = ("superseded", "deprecated", "expired")


@dataclass(slots=True)
class Entry:
    """One page's entry. Each field is also a column of the index's `pages` table, and must be text or a flag."""

    path: str
    tier: str
    title: str = ""
    summary: str = ""
    dated: str = ""
    """The moment that dates it, in UTC, or its day if it gives no more. `date` is what a person is shown."""
    time: str = ""
    """When a session ended. It orders the sessions of one day."""
    project: str = ""
    """The project's name. Several names are joined by commas."""
    project_id: str = ""
    session_id: str = ""
    agent: str = ""
    pinned: bool = False
    imported: bool = False
    scripted: bool = False
    """Whether it is the record of a session that a script started."""
    said_by_user: bool = False
    trusted: bool = False
    """Whether it is a note in a source that the curator trusts."""
    supersedes: str = ""
    """The link targets of the pages that it replaces, one to a line."""
    superseded_by: str = ""
    expires: str = ""
    cites: str = ""
    """The files that it depends on, with a hash and a path on each line."""
    origin: str = ""
    """For a global page, the project that those files are in."""
    problem: str = ""
    """Why the file could not be read as a page."""

    @property
    def date(self) -> str:
        """Its day on the user's clock. That is not stored, since the user's zone may change."""
        return clock.local_day(self.dated)

    @property
    def projects(self) -> list[str]:
        return self.project.split(", ") if self.project else []


COLUMNS = {name: "VARCHAR" if kind is str else "BOOLEAN" for name, kind in Entry.__annotations__.items()}
"""The SQL type of each field."""
_FLAG_POSITIONS = [position for position, sql_type in enumerate(COLUMNS.values()) if sql_type == "BOOLEAN"]


def entry_of(page: Page, modified: float) -> Entry:
    """Make a page's entry. `modified` dates a page that does not give its own date."""
    tier = tiers.tier_of(page.path) or ""
    is_session = tier in tiers.SESSION_TIERS or is_promoted_session(page.path)
    ended = clock.normalise(page.get("segment_end_at", "ended_at")) if is_session else None
    dated = _dated(page, modified)
    entry = Entry(
        path=page.path,
        tier=tier,
        title=_title(page, tier),
        summary=page.summary,
        dated=dated,
        time=ended or dated[:10],
        project=_project(page),
        project_id=page.get("project_id"),
        session_id=page.get("session_id", "group_id"),
        agent=page.get("agent") if is_session else "",
        pinned=tier in tiers.CURATED and (page.is_true("pinned") or page.is_global),
        imported=page.is_true("imported"),
        scripted=is_session and page.is_true("scripted"),
        said_by_user=page.get("evidence") == "user",
    )
    if tier == "work" and page.get("superseded_in_commit"):
        entry.expires = _LONG_AGO
    elif not is_session and page.properties:
        _add_validity(entry, page)
    return entry


def note_entry(source: Source, page: Page, modified: float) -> Entry:
    """Make the entry of a note in a source. Its properties may describe it or withdraw it, and claim nothing."""
    dated = _dated(page, modified)
    return Entry(
        path=page.path,
        tier=tiers.SOURCE,
        title=page.title,
        summary=page.summary,
        dated=dated,
        time=dated[:10],
        project=source.project,
        trusted=source.is_trusted,
        expires=_last_day(page),
    )


def is_promoted_session(path: str) -> bool:
    """Whether a page is a session's summary that agent-knowledge filed beside a project's page. It is a record."""
    return path.startswith(PROJECT_PAGES) and "/sessions/" in path.removeprefix(PROJECT_PAGES)


def as_columns(entry: Entry) -> dict[str, str]:
    """An entry's fields as text, by name."""
    return {name: str(getattr(entry, name)) for name in COLUMNS}


def from_values(texts: list[str]) -> Entry:
    """Make an entry from the values of `as_columns`, in their order."""
    values: list[Any] = texts.copy()
    for position in _FLAG_POSITIONS:
        values[position] = texts[position] == "True"
    return Entry(*values)


def _dated(page: Page, modified: float) -> str:
    return page.moment or page.date or clock.from_epoch(max(min(modified, _LATEST_TIME), 0))


def _title(page: Page, tier: str) -> str:
    """A page's title. Plans all have files of the same names, so one with no title of its own also gets its folder."""
    if tier == "work" and page.title == page.stem:
        folder = page.path.split("/")[-2]
        return f"{page.title}: {folder}"
    return page.title


def _project(page: Page) -> str:
    """The projects that a page names, or else the one whose folder it is in."""
    if names := page.get_list("project") or page.get_list("project_name") or page.get_list("projects"):
        return ", ".join(map(_without_link, names))
    if page.path.startswith(tiers.WORK + "/") and page.path.count("/") > 2:
        return page.path.split("/")[1]
    if page.path.startswith(PROJECT_PAGES):
        return page.path.removeprefix(PROJECT_PAGES).partition("/")[0].removesuffix(".md").removesuffix(canvas.ENDING)
    return ""


def _without_link(name: str) -> str:
    """`[[projects/shop]]` names the project `shop`."""
    if name.startswith("[["):
        return name.strip("[]").rpartition("/")[2]
    return name


def _add_validity(entry: Entry, page: Page) -> None:
    """Fill in the fields that say whether a page still holds."""
    entry.supersedes = "\n".join(map(links.target_of, page.get_list("supersedes")))
    if successors := page.get_list("superseded_by"):
        entry.superseded_by = links.target_of(successors[0])
    entry.expires = _last_day(page)
    entry.cites = "\n".join(f"{digest} {path}" for path, digest in citations.of_page(page).items())
    entry.origin = page.get("origin")


def _last_day(page: Page) -> str:
    """The last day on which a page holds, by its own word, or ""."""
    if page.get("status").lower() in _WITHDRAWN:
        return _LONG_AGO
    return dates.parse(page.get("expires", "valid_until")) or ""
