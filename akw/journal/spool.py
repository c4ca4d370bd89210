"""Events that wait in files because the journal could not take them. They are redacted already."""

import json
import os
import time

from akw.base import files
from akw.base.locations import Locations
from akw.hosts.event import Event
from akw.journal.database import Database

_TIME_DIGITS = 20  # A file's name starts with its time of arrival, in nanoseconds.
_SEARCHED_FOR_MARKS = 200


def add(locations: Locations, event: Event) -> None:
    """Put an event at the end of the spool."""
    locations.make(locations.spool)
    # Names sort in order of arrival, even if the clock has jumped back since the last one.
    last = max((int(name[:_TIME_DIGITS]) for name in waiting(locations)), default=0)
    arrival = max(time.time_ns(), last + 1)
    name = f"{arrival:0{_TIME_DIGITS}}-{os.getpid()}.json"
    files.write_atomic(os.path.join(locations.spool, name), event.as_json())


def waiting(locations: Locations) -> list[str]:
    """The names of the files that wait, oldest first."""
    try:
        names = os.listdir(locations.spool)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(name for name in names if name.endswith(".json") and name[:_TIME_DIGITS].isdecimal())


def secret_marks(locations: Locations, group_id: str) -> set[str]:
    """The marks of the secrets that a session showed in the latest events that wait."""
    from akw.base.json_files import read_note

    marks: set[str] = set()
    for name in waiting(locations)[-_SEARCHED_FOR_MARKS:]:
        event = read_note(os.path.join(locations.spool, name))
        if event.get("group_id") == group_id:
            marks.update(event.get("secrets", []))
    return marks


def take(db: Database, locations: Locations, name: str) -> bytes | None:
    """A file's content, unless it was taken before. Call it in the transaction that stores the event."""
    if not db.execute("INSERT OR IGNORE INTO drained VALUES (?)", (name,)).rowcount:
        return None
    return files.read_bytes(os.path.join(locations.spool, name))


def discard(db: Database, locations: Locations, names: list[str]) -> None:
    """Delete files whose events are committed."""
    for name in names:
        files.remove(os.path.join(locations.spool, name))
    db.execute("DELETE FROM drained WHERE name IN (SELECT value FROM json_each(?))", (json.dumps(names),))
