"""The properties that say in which projects a draft is to hold."""

from akw.current_project import project_given
from akw.journal import append, edits
from akw.markdown.page import Page
from akw.review import reach
from akw.workspace import Workspace


def everywhere(space: Workspace, draft: Page) -> dict[str, object]:
    """The properties that make a page hold in every project."""
    return {"scope": "global", "project": None, "project_id": None, "origin": _project_of(space, draft) or None}


def widened(space: Workspace, page: Page, wanted: reach.Reach) -> dict[str, object]:
    """The properties that make a page also hold wherever `wanted` does."""
    own = reach.of_page(page)
    if own.covers(space, wanted):
        return {}
    if wanted.is_global:
        return everywhere(space, page)
    return {"project": [*own.projects, *wanted.beyond(space, own)]}


def in_project(space: Workspace, draft: Page, chosen: str) -> dict[str, object]:
    """The properties that give a page its project. One that it names stays, unless the curator has chosen another."""
    if not chosen and draft.get("project"):
        return {}
    named = chosen or _project_of(space, draft)
    if not named:
        return {}
    project = project_given(space, named)
    return {"project": project.name, "project_id": project.id or None, "scope": None}


def _project_of(space: Workspace, draft: Page) -> str:
    """The project that a draft names, else that of the session that wrote it, else ""."""
    named = draft.get("project_id", "project")
    if named or draft.is_global:
        return named
    sessions = [edit.group_id for edit in edits.listed(space.reader, path=draft.path) if edit.group_id]
    segment = append.latest_segment(space.reader, sessions[0] if sessions else "")
    if segment is None:
        return ""
    return segment["project_id"] or ""
