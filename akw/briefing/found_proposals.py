"""Queueing the lessons and pitfalls that are due, so that a briefing counts what `akw review` will list."""

import time

from akw.current_project import Scope
from akw.known_errors import learn
from akw.known_errors.cache import Cache
from akw.lessons import rows
from akw.review import lessons, pitfalls
from akw.review.found import Update
from akw.vault.scan import Scan
from akw.workspace import Workspace


def queue(space: Workspace, project: Scope, scanned: Scan, opened: Cache, *, deadline: float) -> Update:
    """Queue this project's, and the others' until the deadline. While pages are unread, nothing is queued."""
    if not learn.is_whole(opened) or time.monotonic() > deadline:
        return Update(is_complete=False)
    updates = [pitfalls.update(space, scanned, opened, first=project, deadline=deadline)]
    if rows.owners(opened):
        updates.append(lessons.update(space, scanned, opened, first=project, deadline=deadline))
    return Update(sum(each.grown for each in updates), all(each.is_complete for each in updates))
