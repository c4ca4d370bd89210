"""Storing events: each goes to its own group, segment and turn, or to the spool if the journal cannot take it."""

import json
import os
import sqlite3

from akw.base import known_secrets
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.capture import echoes, privacy
from akw.hosts import event as kinds
from akw.hosts.event import Event
from akw.journal import database, failures, recording, spool
from akw.journal.database import Database, transaction


def capture(locations: Locations, settings: Settings, event: Event, *, wait: float) -> bool:
    """Store an event. Returns False, and writes nothing, if its session is opted out.

    An event that the journal cannot take is spooled. That is a recorded failure unless the journal was only busy.
    """
    privacy.scrub(event)
    db = None
    try:
        if os.path.exists(locations.journal):
            db = database.connect(locations, wait=wait)
        if privacy.is_opted_out(locations, settings, db, event.folder, event.project):
            return False
        db = db or database.connect(locations, wait=wait)
        drain(db, locations, settings)
        with transaction(db):
            apply(db, event)
    except (sqlite3.Error, Unavailable) as error:
        if privacy.is_opted_out(locations, settings, None, event.folder, event.project):
            return False
        spool.add(locations, vars(_without_known_secrets(locations, db, event)))
        if not database.is_busy(error):
            failures.record(locations, event.agent, error)
    finally:
        if db:
            db.close()
    return True


def _without_known_secrets(locations: Locations, db: Database | None, event: Event) -> Event:
    """For an event that is to wait in a file. A journal that is busy can still be read."""
    marks = spool.secret_marks(locations, event.group_id)
    try:
        marks |= recording.injected(db, event.group_id) if db else set()
    except sqlite3.Error:
        pass
    event.entries = [(kind, known_secrets.without(text, marks), host_id) for kind, text, host_id in event.entries]
    return event


def drain(db: Database, locations: Locations, settings: Settings) -> None:
    if names := store_spooled(db, locations, settings):
        spool.discard(db, locations, names)


def store_spooled(db: Database, locations: Locations, settings: Settings) -> list[str]:
    """Store the spooled events, in order and once each. Returns the names of their files."""
    if not (names := spool.waiting(locations)):
        return []
    with transaction(db):
        for name in names:
            if (content := spool.take(db, locations, name)) is None:
                continue
            try:
                event = Event(**json.loads(content))
            except (ValueError, TypeError):
                failures.record(locations, "spool", Unavailable(f"The spooled event {name} is damaged."))
                continue
            if not privacy.is_opted_out(locations, settings, db, event.folder, event.project):
                apply(db, event)
    return names


def apply(db: Database, event: Event) -> None:
    """Add a scrubbed event to the journal, inside the caller's transaction."""
    latest = recording.latest_segment(db, event.group_id)
    current = latest if latest and latest["ended_at"] is None else None
    if event.kind == kinds.END:
        if current:
            recording.close_segment(db, current["id"], event.at)
    elif event.kind == kinds.RECORD:
        _record(db, event, latest)
        if event.secrets:
            recording.add_injected(db, event.group_id, set(event.secrets))
    elif current is None:
        _open_segment(db, event, latest)
    elif event.kind == kinds.START and current["has_turns"]:
        # Resumed with no end event in between: the earlier process was killed.
        recording.close_segment(db, current["id"], current["latest_at"], "idle_close")
        _open_segment(db, event, latest)
    elif event.process:
        recording.set_process(db, current["id"], event.process)


def _open_segment(db: Database, event: Event, earlier: sqlite3.Row | None) -> int:
    from akw.base.repository import Checkout
    from akw.journal import projects

    checkout = Checkout(event.folder)
    kept_project = earlier["project_id"] if earlier and not event.project else None
    return recording.open_segment(
        db,
        event.group_id,
        project_id=kept_project or projects.register(db, checkout, event.project).id,
        agent=event.agent,
        folder=event.folder,
        branch=privacy.scrub_id(checkout.branch),
        process=event.process,
        origin=event.origin,
        at=event.at,
    )


def _record(db: Database, event: Event, latest: sqlite3.Row | None) -> None:
    if not event.entries:
        return
    injected = recording.injected(db, event.group_id)
    entries = []
    for kind, said, host_id in event.entries:
        text = known_secrets.without(said, injected)
        entries.append((kind, echoes.without_injected(text, injected) if kind in _BY_THE_AGENT else text, host_id))
    first_kind, first_text, _ = entries[0]
    if first_kind == kinds.COMPACTION and latest:
        recording.set_compaction(db, event.group_id, first_text)
    elif first_kind == kinds.SUMMARY and latest:
        recording.set_summary(db, latest["id"], first_text)
    elif first_kind in (kinds.COMPACTION, kinds.SUMMARY):
        _open_segment(db, event, None)
        _record(db, event, recording.latest_segment(db, event.group_id))
    elif event.turn_id and (turn := recording.turn_with_host_id(db, event.group_id, event.turn_id)):
        # A hook that is registered twice sends each event twice. A late one still joins its turn after the end.
        if new := [entry for entry in entries if not recording.has_entry(db, turn["id"], *entry)]:
            recording.add_entries(db, turn["segment_id"], turn["id"], new, event.at)
    else:
        segment_id = latest["id"] if latest and latest["ended_at"] is None else _open_segment(db, event, latest)
        continues = not event.turn_id and first_kind != kinds.PROMPT
        turn_id = recording.unanswered_turn(db, segment_id) if continues else None
        turn_id = turn_id or recording.add_turn(db, segment_id, event.turn_id, event.at)
        recording.add_entries(db, segment_id, turn_id, entries, event.at)


_BY_THE_AGENT = (kinds.REPLY, kinds.SUMMARY, kinds.COMPACTION)
