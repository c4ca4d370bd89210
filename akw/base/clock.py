"""Time, as UTC text with six decimals. In that one form, text order is time order.

A time is stored in UTC, and put on the user's clock only when it is shown or compared with a day.
"""

import sys
import time
from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    """A moment in our form, such as `2026-05-04T09:00:00.000000Z`."""
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def ago(*, days: float = 0, hours: float = 0, minutes: float = 0) -> str:
    return stamp(datetime.now(UTC) - timedelta(days=days, hours=hours, minutes=minutes))


def today() -> str:
    """The user's day, as `YYYY-MM-DD`."""
    return local_day(now())


def follow_zone() -> None:
    """Read the user's time zone again. A process that stays running would keep the one that it started in."""
    if sys.platform != "win32":
        time.tzset()


def from_epoch(seconds: float) -> str:
    return stamp(datetime.fromtimestamp(seconds, UTC))


def normalise(text: str) -> str | None:
    """Any ISO 8601 time in our form, or None. A time with no zone is taken as UTC."""
    try:
        moment = datetime.fromisoformat(text.strip())
        return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, OverflowError):
        return None


def for_name(time: str) -> str:
    """A time for a file's name, such as `2026-05-04T090000-000000`. It sorts the same, and is valid everywhere."""
    return time.removesuffix("Z").replace(":", "").replace(".", "-")


def to_minute(time: str) -> str:
    """A time for people to read, such as `2026-05-04 09:00`."""
    return time[:16].replace("T", " ")


def as_local(time: str) -> str:
    """A time on this machine's clock, such as `2026-05-04T11:00:00`. Obsidian reads only this form as a date."""
    try:
        return datetime.fromisoformat(time).astimezone().isoformat(timespec="seconds")[:19]
    except (ValueError, OverflowError, OSError):  # It is too near the first or the last year that can be written.
        return time[:19]


def local_day(time: str) -> str:
    """The user's day at a stored time, such as `2026-05-04`. A bare date, or what is no time, stays as it is."""
    return as_local(time)[:10] if len(time) > len("YYYY-MM-DD") else time


def local_minute(time: str) -> str:
    """A stored time on the user's clock, for people to read, such as `2026-05-04 11:00`."""
    return to_minute(as_local(time)) if len(time) > len("YYYY-MM-DD") else time
