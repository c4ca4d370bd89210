"""Closing the segments of sessions that died, and writing the drafts that are missing."""

from dataclasses import dataclass

from akw.base import clock
from akw.capture import drafts, recorder
from akw.capture.groups import IDLE_MINUTES
from akw.hosts import process
from akw.journal import append, database, sessions
from akw.journal.sessions import Segment
from akw.workspace import Workspace


@dataclass(frozen=True)
class Recovered:
    closed: list[str]
    """Group ids."""
    drafts: list[str]


def is_dead(segment: Segment, idle_minutes: int | None = None) -> bool:
    """Its host's process is gone, or it has been silent too long: a day if the process is known, else half an hour."""
    if idle_minutes is None:
        idle_minutes = 24 * 60 if segment.process else IDLE_MINUTES
    return process.is_gone(segment.process) or segment.latest_at <= clock.ago(minutes=idle_minutes)


def close_dead_segments(space: Workspace, *, idle_minutes: int | None = None, dry_run: bool = False) -> Recovered:
    """Closing loses nothing: a session that was only quiet goes on in a new segment."""
    own = space.own_segment()
    db = database.in_memory(space.reader) if dry_run else space.journal
    (recorder.store_spooled if dry_run else recorder.drain)(db, space.locations, space.settings)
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
