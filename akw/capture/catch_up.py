"""Catching up before anything is read: spooled events are stored, and the drafts that are due are written.

This is why a session that never ended is found with no command run by hand.
"""

import sqlite3
from dataclasses import dataclass, field

from akw.base.errors import AkwError, Unavailable
from akw.journal import database, sessions, spool
from akw.workspace import Workspace

_JOURNAL_WAIT_MS = 300


@dataclass(frozen=True)
class CaughtUp:
    written: list[str] = field(default_factory=list)
    """The paths of the drafts that were written."""
    unsaved: dict[str, str] = field(default_factory=dict)
    """By path, the text of each draft that could not be written because the data folder is read-only or busy."""


def catch_up(space: Workspace, *, include_own: bool = False, deadline: float | None = None) -> CaughtUp:
    """Store the spooled events and write the drafts that are due. The caller's own is left out unless included."""
    try:
        if not spool.waiting(space.locations) and not _due(space, include_own):
            return CaughtUp()
    except (sqlite3.DatabaseError, Unavailable) as error:
        cause = error.message if isinstance(error, Unavailable) else f"The journal cannot be read ({error})."
        space.remarks.append(f"{cause} The latest turns may be missing; run `akw doctor`.")
        space.read_from(database.in_memory())
        return CaughtUp()

    # Most reads find nothing due, and need not load these.
    from akw.capture import drafts, recorder

    try:
        with database.impatient(space.journal, _JOURNAL_WAIT_MS) as db:
            recorder.drain(db, space.locations, space.settings)
            written = drafts.write(db, space.vault, _due(space, include_own), deadline=deadline)
            return CaughtUp(written=written)
    except (sqlite3.OperationalError, OSError, AkwError):
        if spool.waiting(space.locations):
            # The journal cannot take the events, so a copy of it in memory does.
            space.read_from(database.in_memory(space.reader))
            recorder.store_spooled(space.reader, space.locations, space.settings)
        unsaved = drafts.preview(space.reader, space.vault, _due(space, include_own))
        return CaughtUp(unsaved=unsaved)


def write_own(space: Workspace) -> list[str]:
    """Write the drafts of the caller's session as it ends. If a store is busy, the next reader does it."""
    from akw.capture import drafts

    try:
        db = space.journal
        due = [segment.id for segment in sessions.of_group(db, space.actor.group_id or "") if not segment.is_drafted]
        return drafts.write(db, space.vault, due)
    except Unavailable:
        return []
    except sqlite3.OperationalError as error:
        if not database.is_busy(error):
            raise
        return []


def _due(space: Workspace, include_own: bool) -> list[int]:
    """The ids of the segments whose drafts are behind the journal."""
    own = None if include_own else space.own_segment()
    return [segment_id for segment_id in sessions.undrafted(space.reader) if segment_id != own]
