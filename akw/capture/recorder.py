"""Storing events: each goes to its own group, segment and turn, or to the spool if the journal cannot take it."""

from __future__ import annotations

import os
import sqlite3

from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.capture import echoes, privacy, tail
from akw.hosts.event import (
    COMMANDS,
    COMPACTION,
    END,
    OPENERS,
    PLANS,
    PROMPT,
    RECORD,
    REPLY,
    START,
    SUBAGENT_START,
    SUMMARY,
    UNDONE,
    Entry,
    Event,
)
from akw.journal import append, database, hook_errors, shown, spool
from akw.journal.database import Database, transaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BY_THE_AGENT = (REPLY, SUMMARY, COMPACTION, *PLANS)


def capture(
    locations: Locations,
    settings: Settings,
    event: Event,
    *,
    wait: float,
    release: Callable[[Database], None] = Database.close,
) -> bool:
    """Store an event. Returns False, and writes nothing, if its session is opted out.

    An event that the journal cannot take is spooled. That is a recorded failure unless the journal was only busy.
    `release` is handed the journal at the end, if that was opened. A caller that has more use for it can keep it.
    """
    event.entries = [entry for entry in event.entries if privacy.is_kept(settings, entry.kind)]
    privacy.scrub(event)
    db = None
    try:
        # A session that is opted out must not even create the journal.
        if os.path.exists(locations.journal):
            db = database.connect(locations, wait=wait)
        if privacy.is_opted_out(locations, settings, db, event.folder, event.project):
            if db and settings.ignore and event.kind == START:
                _remember_worktrees(db, event.folder)
            return False
        if event.kind == SUBAGENT_START:
            return True
        db = db or database.connect(locations, wait=wait)
        drain(db, locations, settings)
        with transaction(db):
            _add_missed(db, settings, event)
            apply(db, event)
    except (sqlite3.Error, Unavailable) as error:
        if privacy.is_opted_out(locations, settings, None, event.folder, event.project):
            return False
        _remove_known_secrets(locations, db, event)
        spool.add(locations, event)
        if not database.is_busy(error):
            hook_errors.record(locations, event.agent, error)
    finally:
        if db:
            release(db)
    return True


def drain(db: Database, locations: Locations, settings: Settings) -> None:
    """Store the spooled events, and delete their files."""
    if names := store_spooled(db, locations, settings):
        spool.discard(db, locations, names)


def store_spooled(db: Database, locations: Locations, settings: Settings) -> list[str]:
    """Store the spooled events, in order and once each. Returns the names of their files."""
    names = spool.waiting(locations)
    if not names:
        return []
    with transaction(db):
        for name in names:
            content = spool.take(db, locations, name)
            if content is None:
                continue
            try:
                event = Event.from_json(content)
            except (ValueError, TypeError):
                hook_errors.record(locations, "spool", Unavailable(f"The spooled event {name} is damaged."))
                continue
            event.entries = [entry for entry in event.entries if privacy.is_kept(settings, entry.kind)]
            if not privacy.is_opted_out(locations, settings, db, event.folder, event.project):
                apply(db, event)
    return names


def apply(db: Database, event: Event) -> None:
    """Add a scrubbed event to the journal, inside the caller's transaction."""
    latest = append.latest_segment(db, event.group_id)
    if event.kind == END and event.entries:  # A run's last reply may be the only sign of its end.
        _record(db, event, latest)
        latest = append.latest_segment(db, event.group_id)
    current = latest if latest and latest["ended_at"] is None else None
    if current and event.title:
        append.set_title(db, current["id"], event.title)
    if event.kind == END:
        if current:
            append.close_segment(db, current["id"], event.at)
    elif event.kind == RECORD:
        _record(db, event, latest)
    elif event.kind == SUBAGENT_START:
        return
    elif current is None:
        _open_segment(db, event, latest)
    elif event.kind == START and current["has_turns"]:
        # Resumed with no end event in between: the earlier process was killed.
        append.close_segment(db, current["id"], current["latest_at"], "idle_close")
        _open_segment(db, event, latest)
    elif event.process:
        append.set_process(db, current["id"], event.process)
    if event.secrets and event.kind in (RECORD, END):
        shown.add(db, event.group_id, secret_marks=event.secrets)


def _add_missed(db: Database, settings: Settings, event: Event) -> None:
    """Store what the transcript shows to have happened before this event, and no hook has told of."""
    for turn, late in tail.missed(db, event):
        for entry in _without_repeats(db, late):
            is_settled = entry.kind in COMMANDS and append.settle_command(db, turn, entry, late.at)
            if not is_settled and privacy.is_kept(settings, entry.kind) and not _was_carried(db, turn, entry):
                append.add_entries(db, turn["segment_id"], turn["id"], [entry], late.at)
        if late.secrets:
            shown.add(db, late.group_id, secret_marks=late.secrets)


def _was_carried(db: Database, turn: sqlite3.Row, entry: Entry) -> bool:
    """Whether a hook brought this message, typed during a turn. With no id, it opened a turn of its own."""
    if entry.kind != PROMPT:
        return False
    last = append.last_turn(db, turn["segment_id"]) or turn
    return append.has_entry(db, turn["id"], entry) or append.has_entry(db, last["id"], entry)


def _remove_known_secrets(locations: Locations, db: Database | None, event: Event) -> None:
    """Take the secrets that its session showed earlier out of an event that is to wait in the spool."""
    marks = spool.secret_marks(locations, event.group_id)
    if db:
        try:
            marks |= shown.secret_marks(db, event.group_id)  # A journal that is busy can still be read.
        except sqlite3.Error:
            pass
    event.entries = [privacy.without_known_secrets(entry, marks) for entry in event.entries]


def _open_segment(db: Database, event: Event, earlier: sqlite3.Row | None) -> int:
    """Start a segment, and return its id. It keeps the earlier segment's project, unless the event names one."""
    # Most events join an open segment, and a hook need not load these for them.
    from akw.base.checkout import Checkout
    from akw.journal import arrival

    checkout = Checkout(event.folder)
    kept_project = earlier["project_id"] if earlier and not event.project else None
    return append.open_segment(
        db,
        event.group_id,
        project_id=kept_project or arrival.register(db, checkout, event.project).id,
        agent=event.agent,
        folder=event.folder,
        branch=privacy.scrub_id(checkout.branch),
        process=event.process,
        origin=event.origin,
        at=event.at,
        scripted=not event.attended,
    )


def _record(db: Database, event: Event, latest: sqlite3.Row | None) -> None:
    """Store an event's entries: a summary on its segment, and anything else in a turn."""
    if not event.entries:
        return
    entries = _without_repeats(db, event)
    first = entries[0]
    if first.kind not in (COMPACTION, SUMMARY):
        _add_to_turn(db, event, entries, latest)
    elif latest is None:
        _open_segment(db, event, None)
        _record(db, event, append.latest_segment(db, event.group_id))
    elif first.kind == COMPACTION:
        append.set_compaction(db, event.group_id, first.text)
    else:
        append.set_summary(db, latest["id"], first.text)


def _without_repeats(db: Database, event: Event) -> list[Entry]:
    """The event's entries, without the secrets that its session showed earlier or the agent's repeats of akw."""
    secret_marks = shown.secret_marks(db, event.group_id)
    shown_lines = shown.line_fingerprints(db, event.group_id)
    entries = []
    for entry in event.entries:
        text = privacy.without_known_secrets(entry, secret_marks).text
        if entry.kind in _BY_THE_AGENT:
            text = echoes.without_shown_lines(text, shown_lines)
        entries.append(entry.with_text(text))
    return entries


def _add_to_turn(db: Database, event: Event, entries: list[Entry], latest: sqlite3.Row | None) -> None:
    """Add entries to the turn that the host names, or else to the one that awaits a reply, or else to a new one."""
    named = append.turn_with_host_id(db, event.group_id, event.turn_id) if event.turn_id else None
    if named:
        # A hook that is registered twice sends each event twice. A late one still joins its turn after the end.
        if new := [entry for entry in entries if not append.has_entry(db, named["id"], entry)]:
            append.add_entries(db, named["segment_id"], named["id"], new, event.at)
        return
    if entries[0].kind == UNDONE:
        return  # Its turn is not stored.

    segment_id = latest["id"] if latest and latest["ended_at"] is None else _open_segment(db, event, latest)
    continues_a_turn = not event.turn_id and (entries[0].kind not in OPENERS or _is_tool_call(entries[0]))
    unanswered = append.unanswered_turn(db, segment_id) if continues_a_turn else None
    turn_id = unanswered or append.add_turn(db, segment_id, event.turn_id, event.at)
    append.add_entries(db, segment_id, turn_id, entries, event.at)


def _is_tool_call(entry: Entry) -> bool:
    return entry.kind in PLANS and bool(entry.call_id)


def _remember_worktrees(db: Database, folder: str) -> None:
    from akw.base.checkout import Checkout
    from akw.capture import ignore

    try:
        with transaction(db):
            ignore.remember_worktrees(db, Checkout(folder))
    except sqlite3.Error:
        pass  # The event must not be spooled for this. The next session's start tries again.
