"""Time, as UTC text with six decimals. In that one form, text order is time order."""

from datetime import UTC, datetime, timedelta


def stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def now() -> str:
    return stamp(datetime.now(UTC))


def ago(*, days: float = 0, hours: float = 0, minutes: float = 0) -> str:
    return stamp(datetime.now(UTC) - timedelta(days=days, hours=hours, minutes=minutes))


def today() -> str:
    return now()[:10]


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
    """`2026-05-04T090000-000000`, which sorts the same and is valid in a file's name everywhere."""
    return time.removesuffix("Z").replace(":", "").replace(".", "-")


def to_minute(time: str) -> str:
    """`2026-05-04 09:00`, for people."""
    return time[:16].replace("T", " ")
