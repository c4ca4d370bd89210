"""The sessions that a program started, which give no lessons."""

from akw.journal import sessions
from akw.review.inbox_order import Order
from akw.workspace import Workspace


def count(space: Workspace, project: str, *, all_projects: bool) -> int:
    """How many there are in the project that is named, or else in the caller's."""
    scope = None if all_projects else Order.of(space, project).project
    return sessions.count_scripted(space.reader, scope.id if scope else None)
