"""What no hook carries, from the tail of the host's transcript: refusals, interruptions, late outcomes, rollbacks.

Each event looks through the bytes that are new since the last one. It reads rows only if one of the host's marks is
among them, so most events load no reader. A rollback leaves no mark, so the session's end reads rows in any case.
"""

from __future__ import annotations

import sqlite3

from akw import hosts
from akw.hosts import event, file_end
from akw.hosts.event import Event
from akw.journal import append
from akw.journal.database import Database

_MAX_NEW_BYTES = 16_000_000  # Anything before these waits for `akw import`.
_EARLIER_BYTES = 2_000_000  # A call's row comes some way before its result's.
_EARLIER_BYTES_AT_END = 8_000_000
_MARK_OVERLAP = 100  # The last look may have ended inside a mark.


def missed(db: Database, arrived: Event) -> list[tuple[sqlite3.Row, Event]]:
    """What happened before this event and is not stored, as scrubbed events, each with its turn's row."""
    size = file_end.size(arrived.transcript)
    read_to = append.move_read_mark(db, arrived.group_id, size) if size else None
    if read_to is None:
        return []
    marks = hosts.load_hooks(arrived.agent).TAIL_MARKS
    is_end = arrived.kind == event.END and bool(marks)
    if read_to == size and not is_end:
        return []
    start = max(read_to if read_to <= size else 0, size - _MAX_NEW_BYTES)
    new = file_end.read(arrived.transcript, start - _MARK_OVERLAP, size)
    if not is_end and not any(mark.encode() in new for mark in marks):
        return []
    if not new.endswith(b"\n"):
        append.move_read_mark(db, arrived.group_id, start)  # The host is still writing the last row.
    first = max(0, start - (_EARLIER_BYTES_AT_END if is_end else _EARLIER_BYTES))
    data = file_end.read(arrived.transcript, first, size)
    seen = data.rfind(b"\n", 0, start - first) + 1

    from akw.capture import uncarried

    return uncarried.in_rows(db, arrived, data[:seen], data[seen:])
