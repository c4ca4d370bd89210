"""Storing events: each goes to its own group, segment and turn, or to the spool if the journal cannot take it."""

import os
import sqlite3

from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.capture import echoes, privacy
from akw.hosts.event import COMPACTION, END, PROMPT, RECORD, REPLY, START, SUMMARY, Event
from akw.journal import append, database, hook_errors, shown, spool
from akw.journal.database import Database, transaction
from akw.redaction import known_secrets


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
        spool.add(locations, _without_known_secrets(locations, db, event))
        if not database.is_busy(error):
            hook_errors.record(locations, event.agent, error)
    finally:
        if db:
            db.close()
    return True


def _without_known_secrets(locations: Locations, db: Database | None, event: Event) -> Event:
    """For an event that is to wait in a file. A journal that is busy can still be read."""
    marks = spool.secret_marks(locations, event.group_id)
    try:
        marks |= shown.secret_marks(db, event.group_id) if db else set()
    except sqlite3.Error:
        pass
    event.entries = [entry.with_text(known_secrets.without(entry.text, marks)) for entry in event.entries]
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
                event = Event.from_json(content)
            except (ValueError, TypeError):
                hook_errors.record(locations, "spool", Unavailable(f"The spooled event {name} is damaged."))
                continue
            if not privacy.is_opted_out(locations, settings, db, event.folder, event.project):
                apply(db, event)
    return names


def apply(db: Database, event: Event) -> None:
    """Add a scrubbed event to the journal, inside the caller's transaction."""
    latest = append.latest_segment(db, event.group_id)
    current = latest if latest and latest["ended_at"] is None else None
    if event.kind == END:
        if current:
            append.close_segment(db, current["id"], event.at)
    elif event.kind == RECORD:
        _record(db, event, latest)
        if event.secrets:
            shown.add(db, event.group_id, secret_marks=event.secrets)
    elif current is None:
        _open_segment(db, event, latest)
    elif event.kind == START and current["has_turns"]:
        # Resumed with no end event in between: the earlier process was killed.
        append.close_segment(db, current["id"], current["latest_at"], "idle_close")
        _open_segment(db, event, latest)
    elif event.process:
        append.set_process(db, current["id"], event.process)


def _open_segment(db: Database, event: Event, earlier: sqlite3.Row | None) -> int:
    from akw.base.checkout import Checkout
    from akw.journal import projects

    checkout = Checkout(event.folder)
    kept_project = earlier["project_id"] if earlier and not event.project else None
    return append.open_segment(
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
    secret_marks = shown.secret_marks(db, event.group_id)
    shown_lines = shown.line_fingerprints(db, event.group_id)
    entries = []
    for entry in event.entries:
        text = known_secrets.without(entry.text, secret_marks)
        if entry.kind in _BY_THE_AGENT:
            text = echoes.without_shown_lines(text, shown_lines)
        entries.append(entry.with_text(text))
    first_kind, first_text = entries[0].kind, entries[0].text
    if first_kind == COMPACTION and latest:
        append.set_compaction(db, event.group_id, first_text)
    elif first_kind == SUMMARY and latest:
        append.set_summary(db, latest["id"], first_text)
    elif first_kind in (COMPACTION, SUMMARY):
        _open_segment(db, event, None)
        _record(db, event, append.latest_segment(db, event.group_id))
    elif event.turn_id and (turn := append.turn_with_host_id(db, event.group_id, event.turn_id)):
        # A hook that is registered twice sends each event twice. A late one still joins its turn after the end.
        if new := [entry for entry in entries if not append.has_entry(db, turn["id"], entry)]:
            append.add_entries(db, turn["segment_id"], turn["id"], new, event.at)
    else:
        segment_id = latest["id"] if latest and latest["ended_at"] is None else _open_segment(db, event, latest)
        continues = not event.turn_id and first_kind != PROMPT
        turn_id = append.unanswered_turn(db, segment_id) if continues else None
        turn_id = turn_id or append.add_turn(db, segment_id, event.turn_id, event.at)
        append.add_entries(db, segment_id, turn_id, entries, event.at)


_BY_THE_AGENT = (REPLY, SUMMARY, COMPACTION)
