"""Doctor's check for sessions that an earlier release recorded, and that an import would repair."""

import sqlite3
from collections.abc import Iterator

from akw.base.errors import AkwError
from akw.base.text import count
from akw.doctor.check import WARNING, Check
from akw.journal import repair
from akw.workspace import Workspace


def check(space: Workspace) -> Iterator[Check]:
    try:
        waiting = repair.sessions_awaiting(space.reader)
    except (sqlite3.Error, AkwError):
        return  # The journal's own check reports this.
    if waiting:
        detail = f"An earlier release recorded {count(waiting, 'session')}, and kept less of what you said."
        yield Check("old sessions", WARNING, detail, "Run `akw import` to repair those whose transcripts still exist.")
