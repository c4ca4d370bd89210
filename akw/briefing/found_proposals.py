"""Queueing the lessons and pitfalls that are due, so that a briefing counts what `akw review` will list."""

import time

from akw.current_project import Scope
from akw.known_errors import learn
from akw.known_errors.cache import Cache
from akw.known_errors.project_errors import ProjectErrors
from akw.lessons import rows
from akw.vault.scan import Scan
from akw.workspace import Workspace


def queue(space: Workspace, project: Scope, scanned: Scan, opened: Cache, *, deadline: float, propose: bool) -> int:
    """Returns by how many proposals the inbox grew. Pitfalls are queued only with `propose`."""
    if not learn.is_whole(opened) or time.monotonic() > deadline:
        return 0
    added = 0
    if rows.owners(opened):
        from akw.review import lessons

        added += lessons.update(space, scanned, opened, first=project, deadline=deadline)
    errors = ProjectErrors(space, opened, project)
    if propose and errors.has_sessions and space.settings.errors:
        from akw.review import pitfalls

        added += pitfalls.update_project(space, scanned, errors)
    return added
