"""How the time to sort sessions into projects grows with their number. The journal is locked for that time."""

import sqlite3
import time

from harness import bench, report

from akw.base import layouts
from akw.journal import append, regroup
from akw.journal.traces import Trace

AT = "2026-05-04T09:00:00.000000Z"
SESSIONS_PER_REPOSITORY = 40


def trace(number):
    """A session with no remote, in one of a repository's worktrees, siblings or clones."""
    group = number // SESSIONS_PER_REPOSITORY
    name = "".join(chr(ord("a") + int(digit)) for digit in f"{group:03}") + "shop"
    folders = [f"/code/{name}", f"/code/{name}-{number}", f"/u/.codex/worktrees/{number}/{name}", f"/other/{name}"]
    folder = folders[number % len(folders)]
    files = [f"src/{name}/part{(number + each) % 9}.py" for each in range(5)]
    return Trace(folder, layouts.of(folder), [], "main", lambda: files, f"session-{number}", AT)


def seconds_for(count):
    """The CPU time to place this many new sessions, and to weigh them again once they are stored."""
    with bench() as home:
        home.akw("group", "start")
        db = sqlite3.connect(home.data / "db/journal.db")
        db.row_factory = sqlite3.Row
        traces = [trace(number) for number in range(count)]
        started = time.process_time()
        placed = regroup.settle(db, traces)
        first = time.process_time() - started
        for each in traces:
            project_id = placed[each.session_id]
            append.open_segment(
                db, each.session_id, project_id=project_id, agent="claude", folder=each.folder, at=AT, origin="import"
            )
        started = time.process_time()
        regroup.settle(db, traces)
        return first, time.process_time() - started


def main():
    small, large = seconds_for(500), seconds_for(2000)
    for what, before, after in zip(("new", "stored"), small, large, strict=True):
        report(f"four times the {what} sessions", after / before, 6, detail=f"{after:.2f} s for 2,000")


if __name__ == "__main__":
    main()
