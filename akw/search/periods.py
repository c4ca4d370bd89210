"""The time that a question speaks of, such as "last March" or "on 4 May 2026"."""

import re
from datetime import date, timedelta

from akw.base import dates

Period = tuple[date, date]

_YEARS_BACK = 10
_MONTH = rf"(?P<month>{'|'.join(dates.MONTHS)}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)"
_WORDED = (
    rf"\b(?:(?P<lead>last|this|in|on|of|since|during|from|early|late|mid)[ -])?(?:(?P<before>\d\d?)(?:st|nd|rd|th)? "
    rf"(?:of )?)?{_MONTH}\b\.?(?: (?P<after>\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?(?P<year>[12]\d{{3}})\b)?"
)
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "couple of": 2, "few": 3}
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}


def named_in(text: str, today: date) -> list[Period]:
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
    if not any(month[:3] in text for month in dates.MONTHS):
        return []
    for match in re.finditer(_WORDED, text):
        month, day = dates.month_named(match["month"]) or 1, int(match["before"] or match["after"] or 0)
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
    if match := re.search(rf"\b(?:last|on) ({'|'.join(dates.WEEKDAYS)})\b", text):
        days = (today.weekday() - dates.WEEKDAYS.index(match[1])) % 7 or 7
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
