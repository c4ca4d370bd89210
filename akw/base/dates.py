"""Dates as people write them."""

import re
from datetime import date

from akw.base import clock

MONTHS = "january february march april may june july august september october november december".split()

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMERIC = r"(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?!\d)|(\d{4})(\d\d)(\d\d)(?!\d)"
_DAY_FIRST = r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4})(?!\d)"
_WORDED = r"(?:(\d{1,2})(?:st|nd|rd|th)?[ -](?:of )?)?([a-z]{3,9})\.?,?[ -](?:(\d{1,2})(?:st|nd|rd|th)?,? )?(\d{4})"


def parse(text: str) -> str | None:
    """`YYYY-MM-DD` for the date at the start of `text`, or None. `3/4/2026` is March, and `3.4.2026` April."""
    text = text.strip("[]\"' ").lower()
    if match := re.match(_NUMERIC, text):
        return _valid(*(int(part) for part in match.groups() if part))
    if match := re.match(_DAY_FIRST, text):
        day, month, year = int(match[1]), int(match[3]), int(match[4])
        first, second = ((day, month), (month, day)) if match[2] == "/" else ((month, day), (day, month))
        return _valid(year, *first) or _valid(year, *second)
    if (match := re.search(_WORDED, text[:60])) and (month_number := month_named(match[2])):
        return _valid(int(match[4]), month_number, int(match[1] or match[3] or 1))
    return None


def is_ambiguous(text: str) -> bool:
    """Such as `3/4/2026`, whose month depends on who wrote it."""
    match = re.match(_DAY_FIRST, text.strip("[]\"' "))
    return bool(
        match and match[2] != "." and int(match[1]) != int(match[3]) and max(int(match[1]), int(match[3])) <= 12
    )


def parse_option(text: str, *, last: bool = False) -> str | None:
    """As `parse`, and also a month or a year for its first or `last` day, `yesterday`, `monday`, `last week`, `30d`."""
    text = text.lower().removeprefix("last ")
    text = {"today": "0d", "yesterday": "1d", "week": "1w", "month": "1m", "year": "1y"}.get(text, text)
    if text in WEEKDAYS:
        text = f"{(date.fromisoformat(clock.today()).weekday() - WEEKDAYS.index(text)) % 7}d"
    if age := re.fullmatch(r"(\d{1,3}) ?([dwmy])[a-z]*(?: ago)?", text):
        return clock.ago(days=int(age[1]) * {"d": 1, "w": 7, "m": 30, "y": 365}[age[2]])[:10]
    if not re.fullmatch(r"\d{4}(?:-\d\d)?", text):
        return parse(text)
    month = text if "-" in text else f"{text}-{12 if last else 1}"
    return next(filter(None, (parse(f"{month}-{day}") for day in ((31, 30, 29, 28) if last else (1,)))), None)


def month_named(word: str) -> int | None:
    """The number of a month, from its name or at least three letters of it."""
    return next((n for n, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word)), None)


def _valid(year: int, month: int, day: int) -> str | None:
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
