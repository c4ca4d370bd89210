"""Closing the segments of sessions that died, and writing the drafts that are missing."""

from dataclasses import dataclass

from akw.base import clock
from akw.capture import drafts, recorder
from akw.capture.groups import IDLE_MINUTES
from akw.hosts import process
from akw.journal import append, database, sessions
from akw.journal.sessions import Segment
from akw.workspace import Workspace

_IDLE_MINUTES_WITH_PROCESS = 24 * 60


@dataclass(frozen=True)
class Recovered:
    closed: list[str]
    """The group id of each segment that was closed."""
    drafts: list[str]
    """The paths of the drafts that were written."""


def is_dead(segment: Segment, idle_minutes: int | None = None) -> bool:
    """Whether an open segment's host process is gone, or it has been silent for too long.

    By default that is a day if the process is known, and half an hour if not.
    """
    if idle_minutes is None:
        idle_minutes = _IDLE_MINUTES_WITH_PROCESS if segment.process else IDLE_MINUTES
    return process.is_gone(segment.process) or segment.latest_at <= clock.ago(minutes=idle_minutes)


def close_dead_segments(space: Workspace, *, idle_minutes: int | None = None, dry_run: bool = False) -> Recovered:
    """Close every dead segment but the caller's own, and draft each closed segment that has no draft.

    Closing loses nothing: a session that was only quiet goes on in a new segment.
    """
    own = space.own_segment()
    if dry_run:
        db = database.in_memory(space.reader)
        recorder.store_spooled(db, space.locations, space.settings)
    else:
        db = space.journal
        recorder.drain(db, space.locations, space.settings)
    with database.transaction(db):
        undrafted = sessions.closed_without_draft(db)
        for segment in undrafted:
            append.close_segment(db, segment.id, segment.ended_at or "", segment.recovery_kind or "closed_no_draft")
        dead = [segment for segment in sessions.still_open(db) if segment.id != own and is_dead(segment, idle_minutes)]
        for segment in dead:
            append.close_segment(db, segment.id, segment.latest_at, "idle_close")
    due = [segment.id for segment in undrafted + dead]
    written = list(drafts.preview(db, space.vault, due)) if dry_run else drafts.write(db, space.vault, due)
    return Recovered([segment.group_id for segment in dead], written)
