"""`akw recover`: cleaning up after sessions that died, in capture and in plans."""

from dataclasses import dataclass, field

from akw.capture.recover import close_dead_segments
from akw.work import tasks
from akw.work.task_page import Task
from akw.workspace import Workspace


@dataclass(frozen=True)
class Recovery:
    dry_run: bool
    closed: list[str] = field(default_factory=list)
    """The ids of the groups whose segment was closed."""
    drafts: list[str] = field(default_factory=list)
    """The paths of the drafts that were written."""
    released: list[Task] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        released = [task.id for task in self.released]
        return {"closed": self.closed, "drafts": self.drafts, "dry_run": self.dry_run, "released": released}


def recover(space: Workspace, *, idle_minutes: int | None = None, dry_run: bool = False) -> Recovery:
    """Close the segments of dead sessions, write their drafts, and release the tasks that they had claimed."""
    if not space.is_initialised:
        return Recovery(dry_run)
    segments = close_dead_segments(space, idle_minutes=idle_minutes, dry_run=dry_run)
    released = tasks.release_dead(space, dry_run=dry_run)
    return Recovery(dry_run, segments.closed, segments.drafts, released)
