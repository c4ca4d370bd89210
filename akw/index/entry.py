"""What the index knows about a page apart from its words."""

from dataclasses import dataclass
from typing import Any

from akw.base import clock, dates
from akw.markdown import links
from akw.markdown.page import Page
from akw.vault import citations, tiers

PROJECT_PAGES = "2_knowledges/entities/projects/"

_LONG_AGO = "0001-01-01"


@dataclass(slots=True)
class Entry:
    path: str
    tier: str
    title: str = ""
    summary: str = ""
    date: str = ""
    time: str = ""
    """When a session ended. It orders the sessions of one day."""
    project: str = ""
    """Several are joined by commas."""
    project_id: str = ""
    session_id: str = ""
    agent: str = ""
    pinned: bool = False
    imported: bool = False
    said_by_user: bool = False
    supersedes: str = ""
    """Link targets, one to a line."""
    superseded_by: str = ""
    expires: str = ""
    cites: str = ""
    """A file's hash and path on each line."""
    origin: str = ""
    """For a global page, the project that those files are in."""
    problem: str = ""
    """Why the file could not be read as a page."""

    @property
    def projects(self) -> list[str]:
        return self.project.split(", ") if self.project else []


COLUMNS = {name: "VARCHAR" if kind is str else "BOOLEAN" for name, kind in Entry.__annotations__.items()}
_FLAGS = [at for at, kind in enumerate(COLUMNS.values()) if kind == "BOOLEAN"]


def entry_of(page: Page, modified: float) -> Entry:
    """`modified` dates a page that does not give its own date."""
    tier = tiers.tier_of(page.path) or ""
    is_session = tier in tiers.SESSION_TIERS or is_promoted_session(page.path)
    ended = clock.normalise(page.get("segment_end_at", "ended_at")) if is_session else None
    date = page.date or clock.from_epoch(max(min(modified, 1e11), 0))[:10]
    entry = Entry(
        path=page.path,
        tier=tier,
        title=f"{page.title}: {page.path.split('/')[-2]}" if tier == "work" and page.title == page.stem else page.title,
        summary=page.summary,
        date=date,
        time=ended or date,
        project=_project(page),
        project_id=page.get("project_id"),
        session_id=page.get("session_id", "group_id"),
        agent=page.get("agent") if is_session else "",
        pinned=tier in tiers.CURATED and (page.is_true("pinned") or page.get("scope") == "global"),
        imported=page.is_true("imported"),
        said_by_user=page.get("evidence") == "user",
    )
    if tier == "work" and page.get("superseded_in_commit"):
        entry.expires = _LONG_AGO
    elif not is_session and page.properties:
        entry.supersedes = "\n".join(map(links.target_of, page.get_list("supersedes")))
        entry.superseded_by = links.target_of(next(iter(page.get_list("superseded_by")), ""))
        is_withdrawn = page.get("status").lower() in ("superseded", "deprecated", "expired")
        entry.expires = _LONG_AGO if is_withdrawn else dates.parse(page.get("expires", "valid_until")) or ""
        entry.cites = "\n".join(f"{digest} {path}" for path, digest in citations.of_page(page).items())
        entry.origin = page.get("origin")
    return entry


def is_promoted_session(path: str) -> bool:
    """agent-knowledge files a session's summary beside its project's page. It is still a record."""
    return path.startswith(PROJECT_PAGES) and "/sessions/" in path.removeprefix(PROJECT_PAGES)


def as_fields(entry: Entry) -> list[str]:
    return [str(getattr(entry, name)) for name in COLUMNS]


def from_fields(fields: list[str]) -> Entry:
    values: list[Any] = fields
    for at in _FLAGS:
        values[at] = values[at] == "True"
    return Entry(*values)


def _project(page: Page) -> str:
    if named := page.get_list("project") or page.get_list("project_name") or page.get_list("projects"):
        return ", ".join(name.strip("[]").rpartition("/")[2] if name.startswith("[[") else name for name in named)
    if page.path.startswith(tiers.WORK + "/") and page.path.count("/") > 2:
        return page.path.split("/")[1]
    if page.path.startswith(PROJECT_PAGES):
        return page.path.removeprefix(PROJECT_PAGES).partition("/")[0].removesuffix(".md")
    return ""
