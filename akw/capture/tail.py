"""What no hook carries, from the tail of the host's transcript: refusals and their reasons, plans, rollbacks.

Each event looks through the bytes that are new since the last one. It reads rows only if one of the host's marks is
among them, so most events load no reader.
"""

from __future__ import annotations

import sqlite3

from akw import hosts
from akw.capture import privacy
from akw.hosts import event, file_end
from akw.hosts.event import Entry, Event
from akw.journal import append
from akw.journal.database import Database

_MAX_NEW_BYTES = 16_000_000  # Anything before these waits for `akw import`.
_EARLIER_BYTES = 2_000_000  # A call's row comes some way before its result's.
_MARK_OVERLAP = 100  # The last look may have ended inside a mark.
_UNCARRIED = (
    event.QUESTION,
    event.ANSWER,
    event.REASON,
    *event.PLANS,
    event.FAILED_COMMAND,
    event.REFUSED_COMMAND,
    event.INTERRUPTED_COMMAND,
    event.REFUSED_FILE,
    event.PULL_REQUEST,
    event.UNDONE,
)


def missed(db: Database, arrived: Event) -> list[tuple[sqlite3.Row, Event]]:
    """What happened before this event and is not stored, as scrubbed events, each with its turn's row.

    Only turns that hooks stored are added to, so a fork's copies and forgotten turns do not come in this way.
    """
    rows = _new_rows(db, arrived)
    if not rows:
        return []
    found = []
    for turn_id, entries in _uncarried(arrived, rows).items():
        turn = _stored_turn(db, arrived.group_id, turn_id)
        if turn is None:
            continue
        known = append.calls_in(db, turn["id"]) | {(entry.kind, entry.call_id) for entry in arrived.entries}
        new = [entry for entry in entries if (entry.kind, privacy.short_id(entry.call_id)) not in known]
        late = Event(event.RECORD, arrived.agent, arrived.group_id, folder=arrived.folder, entries=new, at=arrived.at)
        privacy.scrub(late)
        if late.entries:
            found.append((turn, late))
    return found


def _new_rows(db: Database, arrived: Event) -> bytes:
    """The end of the transcript, if its new part holds a mark."""
    size = file_end.size(arrived.transcript)
    read_to = append.move_read_mark(db, arrived.group_id, size) if size else None
    if read_to is None or read_to == size:
        return b""
    start = max(read_to if read_to < size else 0, size - _MAX_NEW_BYTES)
    new = file_end.read(arrived.transcript, start - _MARK_OVERLAP, size)
    if not any(mark.encode() in new for mark in hosts.load_hooks(arrived.agent).TAIL_MARKS):
        return b""
    if not new.endswith(b"\n"):
        append.move_read_mark(db, arrived.group_id, start)  # The host is still writing the last row.
    return file_end.read(arrived.transcript, start - _EARLIER_BYTES, size)


def _uncarried(arrived: Event, data: bytes) -> dict[str, list[Entry]]:
    """The entries in these rows that no hook carries, by their turn's id. The last turn's are also under ""."""
    from akw.hosts import json_lines

    rows = filter(None, map(json_lines.parse, data.decode(errors="replace").split("\n")))
    by_turn: dict[str, list[Entry]] = {}
    current = ""
    last_worked_in = ""
    for step in hosts.load_tail(arrived.agent).read_rows(rows, arrived.transcript):
        turn_id = step.of_turn or step.turn_id or current
        if step.kind != event.UNDONE:
            current = turn_id
        if step.kind not in (*event.OPENERS, event.APP, event.UNDONE) and step.text:
            last_worked_in = turn_id
        is_pasted_plan = step.kind == event.APPROVED_PLAN and not step.call_id
        if step.kind in _UNCARRIED and not is_pasted_plan:
            by_turn.setdefault(turn_id, []).append(Entry(step.kind, step.text, step.call_id))
    return by_turn | {"": by_turn.get(last_worked_in, [])}


def _stored_turn(db: Database, group_id: str, turn_id: str) -> sqlite3.Row | None:
    """The turn with this id. "" stands for the last turn, where the host's hooks give no ids."""
    if turn_id:
        return append.turn_with_host_id(db, group_id, privacy.scrub_id(turn_id))
    segment = append.latest_segment(db, group_id)
    turn = append.last_turn(db, segment["id"]) if segment else None
    return turn if turn and not turn["host_id"] else None
