"""Dates as people write them."""

import re
from datetime import date, timedelta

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


Period = tuple[date, date]

_YEARS_BACK = 10
_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_WORDED_PERIOD = (
    rf"\b(?:(?P<lead>last|this|in|on|of|since|during|from|early|late|mid)[ -])?(?:(?P<before>\d\d?)(?:st|nd|rd|th)? "
    rf"(?:of )?)?{_MONTH}\b\.?(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>[12]\d{{3}})\b)?"
)
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "couple of": 2, "few": 3}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}


def periods_in(text: str, today: date) -> list[Period]:
    """A month with no year stands for that month in each of the last years."""
    text = text.lower()
    try:
        return _numeric(text) or _worded(text, today) or _relative(text, today)
    except (ValueError, OverflowError):  # No such day.
        return []


def _numeric(text: str) -> list[Period]:
    if "20" in text and (match := re.search(r"(?<![\w-])(20\d\d)-(\d\d)(?:-(\d\d))?(?![\w-])", text)):
        return [_day_or_month(int(match[1]), int(match[2]), int(match[3] or 0))]
    return []


def _worded(text: str, today: date) -> list[Period]:
    if not any(month[:3] in text for month in MONTHS):
        return []
    for match in re.finditer(_WORDED_PERIOD, text):
        month, day = month_named(match["month"]) or 1, int(match["before"] or match["after"] or 0)
        if match["year"]:
            return [_day_or_month(int(match["year"]), month, day)]
        if match["lead"] in ("last", "this"):
            is_past = month < today.month or (match["lead"] == "this" and month == today.month)
            return [_day_or_month(today.year - (not is_past), month, day)]
        if match["lead"] or day:  # Alone, "may" and "march" are verbs.
            return [_day_or_month(today.year - back, month, day) for back in range(_YEARS_BACK)]
    return []


def _relative(text: str, today: date) -> list[Period]:
    def back(first: int, last: int) -> list[Period]:
        return [(today - timedelta(first), today - timedelta(max(last, 0)))]

    if not any(word in text for word in ("day", "ago", "last ", "this ", " 20")):
        return []
    if match := re.search(r"\b(?:yesterday|last night|(today|this morning))\b", text):
        return back(0, 0) if match[1] else back(1, 1)
    if match := re.search(rf"\b(\d{{1,3}}|{'|'.join(_NUMBERS)}) ({'|'.join(_DAYS)})s? ago\b", text):
        unit = _DAYS[match[2]]
        days = (_NUMBERS.get(match[1]) or int(match[1])) * unit
        return back(days + unit // 2, days - unit // 2)
    if match := re.search(rf"\b(?:last|on) ({'|'.join(WEEKDAYS)})\b", text):
        days = (today.weekday() - WEEKDAYS.index(match[1])) % 7 or 7
        return back(days, days)
    if match := re.search(r"\b(last|this) (week|month|year)\b", text):
        into = {"week": today.weekday(), "month": today.day - 1, "year": today.timetuple().tm_yday - 1}[match[2]]
        return back(into + _DAYS[match[2]], into + 1) if match[1] == "last" else back(into, 0)
    if match := re.search(r"\b(?:in|during|of) (20\d\d)\b", text):
        return [(date(int(match[1]), 1, 1), date(int(match[1]), 12, 31))]
    return []


def _day_or_month(year: int, month: int, day: int) -> Period:
    first = date(year, month, day or 1)
    return first, first if day else date(year + month // 12, month % 12 + 1, 1) - timedelta(1)
