"""Every project that this machine has registered or that a page names, with how much is known of it."""

import os
from dataclasses import dataclass

from akw.index import page_lists
from akw.journal import projects
from akw.search import refresh
from akw.workspace import Workspace


@dataclass
class Listed:
    name: str
    folder: str = ""
    """Where it was last seen, or "" if it has no folder on this machine."""
    sessions: int = 0
    curated_pages: int = 0
    last_session: str = ""

    @property
    def is_gone(self) -> bool:
        return bool(self.folder) and not os.path.isdir(self.folder)


def list_projects(space: Workspace) -> list[Listed]:
    """The projects, latest session first. Pages that use an id or a former name count for the project of today."""
    found = {project.name.lower(): _listed(project) for project in projects.every(space.reader)}
    with refresh.index_of_disk(space) as index:
        counts = page_lists.by_project(index)
    for names, project_id, sessions, curated_pages, last_session in counts:
        for name in _names_meant(space, names, project_id):
            listed = found.setdefault(name.lower(), Listed(name))
            listed.sessions += sessions
            listed.curated_pages += curated_pages
            listed.last_session = max(listed.last_session, last_session)
    for source in space.sources():
        for name in _names_meant(space, source.project, ""):
            found.setdefault(name.lower(), Listed(name))
    by_name = sorted(found.values(), key=lambda listed: listed.name.lower())
    return sorted(by_name, key=lambda listed: listed.last_session, reverse=True)


def _listed(project: projects.Project) -> Listed:
    has_folder = os.path.dirname(project.path) != projects.NO_PLACE
    return Listed(project.name, project.path if has_folder else "")


def _names_meant(space: Workspace, names: str, project_id: str) -> list[str]:
    """The projects that a page is about. `names` are joined by commas, which one registered name may have too."""
    by_id = projects.named(space.reader, project_id) if project_id and ", " not in names else None
    if known := by_id or projects.named(space.reader, names):
        return [known.name]
    meant = []
    for name in filter(None, (names or project_id).split(", ")):
        known = projects.named(space.reader, name)
        meant.append(known.name if known else name)
    return meant
