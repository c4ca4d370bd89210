"""Dates as people write them: in a page's property, in an option such as `--since`, or inside a query.

Each form of a date is written once, below. `parse`, `parse_option` and `periods_in` differ in which forms they look
for and in what they make of them. A property or an option is known to hold a date, so a loose spelling is first put
into the plain one. A query is mostly other words, so only the plain spelling counts there.

The forms are strings, not compiled patterns: a search pays only for those that its query may hold.
"""

import re
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta

from akw.base import clock

Period = tuple[date, date]
"""A first and a last day, both included."""
Span = tuple[str, str]
"""A first moment and the moment after the last, as `clock.stamp` writes them."""

MONTHS = "january february march april may june july august september october november december".split()

_MONTH_WORDS = frozenset([*MONTHS, *(name[:3] for name in MONTHS), "sept"])
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_DAYS_AGO = {
    "day before yesterday": 2,
    "today": 0,
    "this morning": 0,
    "this afternoon": 0,
    "yesterday": 1,
    "last night": 1,
}
_HOURS = {"this morning": (0, 13), "this afternoon": (12, 24), "last night": (17, 30)}
"""The parts of a day, in hours from its start."""
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "couple of": 2, "few": 3}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_UNIT_BY_INITIAL = {unit[0]: unit for unit in _UNIT_DAYS}

# 2026-05-04, 2026-05 or 2026
_YEAR_FIRST = r"(?P<year>\d{4})(?:-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?(?!\d)"
# 20260504
_COMPACT = r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?!\d)"
# 4.5.2026 or 5/4/2026
_YEAR_LAST = r"(?P<first>\d\d?)(?P<separator>[-/.])(?P<second>\d\d?)(?P=separator)(?P<year>\d{4})(?!\d)"
# 4th of May, May 4 or May; and the year that follows one of them
_ORDINAL = r"(?:st|nd|rd|th)?"
_WORDED = (
    rf"(?:(?P<day_before>\d\d?){_ORDINAL} (?:of )?)?"
    rf"(?<![a-z])(?P<month>{'|'.join(sorted(_MONTH_WORDS))})\b\.?"
    rf"(?: (?P<day_after>\d\d?){_ORDINAL}\b)?"
)
_WORDED_YEAR = r",? ?(?P<year>\d{4})"
# yesterday
_NAMED_DAY = rf"(?P<name>{'|'.join(_DAYS_AGO)})"
# 3 weeks ago
_AGO = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) (?P<unit>{'|'.join(_UNIT_DAYS)})s? ago"
# monday
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})"
# last week, this month or year
_CALENDAR_UNIT = r"(?:(?P<which>last|this) )?(?P<unit>week|month|year)"

_WRAPPING = "[]\"' "  # A property's date may be quoted, or be a link to a daily note.
_AS_HYPHENS = str.maketrans("/.年月", "----")
_WORDED_WITHIN_CHARS = 60
_MONTH_LEAD = r"(?:(?P<lead>last|this|in|on|of|since|during|from|early|late|mid)[ -])?"
_LIKELY_YEARS = range(1000, 3000)
_YEARS_BACK = 10
_BEFORE_ALL, _AFTER_ALL = "0000", "9999-99"


def parse(text: str) -> str | None:
    """The day that a property gives, as `YYYY-MM-DD`, or None. `3/4/2026` is in March, and `3.4.2026` in April.

    A date in numbers must start the text. One in words may follow other words, and is the first of its month if it
    has no day.
    """
    text = text.strip(_WRAPPING).lower()
    if not text:
        return None
    match = re.match(_YEAR_FIRST, text.translate(_AS_HYPHENS)) or re.match(_COMPACT, text)
    if match and match["day"]:
        return _iso(int(match["year"]), int(match["month"]), int(match["day"]))
    if match := re.match(_YEAR_LAST, text):
        return _year_last_day(match)
    if match := re.search(_WORDED + _WORDED_YEAR, _plainly_worded(text[:_WORDED_WITHIN_CHARS])):
        return _iso(int(match["year"]), _month_number(match["month"]), _worded_day(match, default=1))
    return None


def is_ambiguous(text: str) -> bool:
    """Whether a date's month depends on who wrote it, as with `3/4/2026`."""
    match = re.match(_YEAR_LAST, text.strip(_WRAPPING))
    if not match or match["separator"] == ".":
        return False
    first, second = int(match["first"]), int(match["second"])
    return first != second and max(first, second) <= len(MONTHS)


def parse_option(text: str, *, last: bool = False) -> str | None:
    """The day that an option gives, as `YYYY-MM-DD`, or None.

    It takes what `parse` does, and also `30d`, `yesterday`, `monday` and `last week`. A whole period, such as
    `2026-05` or `this week`, stands for its first day, or for its `last`.
    """
    text = text.lower()
    today = date.fromisoformat(clock.today())
    try:
        period = _option_period(text, today) or _option_period(text.removeprefix("last "), today)
    except ValueError:  # There is no such month.
        return None
    if period is None:
        return parse(text.removeprefix("last "))
    first_day, last_day = period
    return (last_day if last else first_day).isoformat()


def periods_in(text: str, today: date) -> list[Period]:
    """The time that a query speaks of, such as "last March" or "on 4 May 2026", or an empty list.

    A month with no year stands for that month in each of the last years.
    """
    text = text.lower()
    words = _words(text)
    has_year = any(len(word) == 4 and word.startswith("20") for word in words)
    try:
        if has_year and (period := _numeric_period(text)):
            return [period]
        if words & _MONTH_WORDS and (periods := _worded_periods(text, today)):
            return periods
        if relative := _relative_period(text, words, today):
            return [relative[1]]
        if has_year and (period := _year_period(text)):
            return [period]
    except (ValueError, OverflowError):  # There is no such day.
        pass
    return []


def recent_in(text: str, now: str) -> tuple[re.Match[str], Span] | None:
    """Where a text in lower case names a time such as "yesterday" or "last week", and that time on the user's clock."""
    try:
        relative = _relative_period(text, _words(text), local_day(now))
        if relative is None:
            return None
        match, (first, last) = relative
        start_hour, end_hour = _HOURS.get(match[0], (0, 24))
        return match, (_moment(first, start_hour), _moment(last, end_hour))
    except (ValueError, OverflowError, OSError):  # It is too long ago for the calendar.
        return None


def local_day(moment: str) -> date:
    """The day on the user's clock at a moment."""
    return date.fromisoformat(clock.as_local(moment)[:10])


def span_of(first: str, last: str = "") -> Span:
    """From the start of one of the user's days to the end of another. With "" for either day, that side is open."""
    return _edge(first, 0) or _BEFORE_ALL, _edge(last, 24) or _AFTER_ALL


def days_of(span: Span) -> tuple[str, str]:
    """The user's first and last day in a span. A night belongs to the day on which it began."""
    first, after = map(local_day, span)
    return first.isoformat(), max(first, after - timedelta(1)).isoformat()


def _edge(day: str, hours: int) -> str:
    try:
        return _moment(date.fromisoformat(day), hours)
    except (ValueError, OverflowError, OSError):  # It is no day, or one that the system's calendar does not reach.
        return day


def _moment(day: date, hours: int) -> str:
    return clock.stamp(datetime.combine(day, time()) + timedelta(hours=hours))


def _words(text: str) -> set[str]:
    return set("".join(char if char.isalnum() else " " for char in text).split())


def _year_last_day(match: re.Match[str]) -> str | None:
    """The month comes first with slashes, and second otherwise, unless only the other order makes a date."""
    year, first, second = int(match["year"]), int(match["first"]), int(match["second"])
    month_first = _iso(year, first, second)
    day_first = _iso(year, second, first)
    if match["separator"] == "/":
        return month_first or day_first
    return day_first or month_first


def _plainly_worded(text: str) -> str:
    """Respell a date such as `4-sept.-2026` as `4 september 2026`. Any start of a month's name will do."""

    def full_name(word: re.Match[str]) -> str:
        number = _month_number(word[1])
        return MONTHS[number - 1] if number else word[0]

    text = re.sub(r"(?<=\d)\.(?= [a-z])", "", text)  # As in "4. March".
    return re.sub(r"([a-z]{3,})\.?,?(?=[ -])", full_name, text).replace("-", " ")


def _plain_age(text: str) -> str:
    """Respell `30d` or `30 dys` as `30 day ago`. Minutes and decades are no such units."""
    short = re.fullmatch(r"(\d+) ?(?!mi|dec)([dwmy])[a-z]*", text.removesuffix(" ago"))
    return f"{short[1]} {_UNIT_BY_INITIAL[short[2]]} ago" if short else text


def _option_period(text: str, today: date) -> Period | None:
    """An option is a bound, so "last week" and "a week ago" are both the day seven days back."""
    if match := re.fullmatch(_NAMED_DAY, text):
        return _day_back(today, _DAYS_AGO[match["name"]])
    if match := re.fullmatch(_AGO, _plain_age(text)):
        return _day_back(today, _age_in_days(match))
    if match := re.fullmatch(_WEEKDAY, text):
        return _day_back(today, _days_since(match["weekday"], today))
    if match := re.fullmatch(_CALENDAR_UNIT, text):
        if match["which"] == "this":
            return _calendar_period(match, today)
        return _day_back(today, _UNIT_DAYS[match["unit"]])
    match = re.fullmatch(_YEAR_FIRST, text)
    if match and not match["day"]:
        return _year_first_period(match)
    return None


def _numeric_period(text: str) -> Period | None:
    """Only `20YY-MM` and `20YY-MM-DD` count. Any other numbers in a query may be a version or a range."""
    for match in re.finditer(rf"(?<![\w-]){_YEAR_FIRST}(?![\w-])", text):
        if match[0].startswith("20") and len(match[0]) in (len("YYYY-MM"), len("YYYY-MM-DD")):
            return _year_first_period(match)
    return None


def _year_period(text: str) -> Period | None:
    """A year alone counts only after a word such as "in"."""
    match = re.search(r"\b(?:in|during|of) (20\d\d)\b", text)
    return _whole_year(int(match[1])) if match else None


def _worded_periods(text: str, today: date) -> list[Period]:
    for match in _phrases(f"{_MONTH_LEAD}{_WORDED}(?:{_WORDED_YEAR})?", text):
        month = _month_number(match["month"])
        day = _worded_day(match, default=0)
        if match["year"] and int(match["year"]) in _LIKELY_YEARS:
            return [_day_or_month(int(match["year"]), month, day)]
        if match["lead"] in ("last", "this"):
            is_this_year = month < today.month or (match["lead"] == "this" and month == today.month)
            return [_day_or_month(today.year if is_this_year else today.year - 1, month, day)]
        if match["lead"] or day:  # Alone, "may" and "march" are verbs.
            return [_day_or_month(today.year - back, month, day) for back in range(_YEARS_BACK)]
    return []


def _relative_period(text: str, words: set[str], today: date) -> tuple[re.Match[str], Period] | None:
    if any(name in text for name in _DAYS_AGO):
        for match in re.finditer(rf"\b{_NAMED_DAY}(?=s?\b)", text):  # People leave the apostrophe out.
            return match, _day_back(today, _DAYS_AGO[match["name"]])
    if "ago" in words:
        for match in _phrases(_AGO, text):
            days = _age_in_days(match)
            leeway = _UNIT_DAYS[match["unit"]] // 2  # Nobody means "two weeks ago" to the day.
            return match, (today - timedelta(days + leeway), today - timedelta(max(days - leeway, 0)))
    if words.intersection(_WEEKDAYS):
        for match in _phrases(f"(?:last|on) {_WEEKDAY}", text):
            return match, _day_back(today, _days_since(match["weekday"], today) or len(_WEEKDAYS))
    if words.intersection(_UNIT_DAYS):
        for match in _phrases(_CALENDAR_UNIT, text):
            if match["which"]:
                return match, _calendar_period(match, today)
    return None


def _phrases(form: str, text: str) -> Iterator[re.Match[str]]:
    """Each place where a form stands in the text as whole words."""
    return re.finditer(rf"\b{form}\b", text)


def _month_number(word: str) -> int:
    """The number, from 1, of the month whose name starts with this word, or 0."""
    for number, name in enumerate(MONTHS, 1):
        if name.startswith(word):
            return number
    return 0


def _worded_day(match: re.Match[str], *, default: int) -> int:
    return int(match["day_before"] or match["day_after"] or default)


def _age_in_days(match: re.Match[str]) -> int:
    count = _COUNTS.get(match["count"]) or int(match["count"])
    return count * _UNIT_DAYS[match["unit"]]


def _days_since(weekday: str, today: date) -> int:
    return (today.weekday() - _WEEKDAYS.index(weekday)) % len(_WEEKDAYS)


def _calendar_period(match: re.Match[str], today: date) -> Period:
    """This week, month or year so far, or one unit's worth of days before it began."""
    starts = {
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    start = starts[match["unit"]]
    if match["which"] == "this":
        return start, today
    return start - timedelta(_UNIT_DAYS[match["unit"]]), start - timedelta(1)


def _year_first_period(match: re.Match[str]) -> Period:
    if not match["month"]:
        return _whole_year(int(match["year"]))
    return _day_or_month(int(match["year"]), int(match["month"]), int(match["day"] or 0))


def _day_back(today: date, days: int) -> Period:
    day = today - timedelta(days)
    return day, day


def _day_or_month(year: int, month: int, day: int) -> Period:
    """One day, or the whole month if `day` is 0."""
    if day:
        return date(year, month, day), date(year, month, day)
    first = date(year, month, 1)
    if month == len(MONTHS):
        return first, date(year, month, 31)
    return first, date(year, month + 1, 1) - timedelta(1)


def _whole_year(year: int) -> Period:
    return date(year, 1, 1), date(year, 12, 31)


def _iso(year: int, month: int, day: int) -> str | None:
    """`YYYY-MM-DD`, or None if there is no such day."""
    try:
        return date(year, month, day).isoformat()
    except ValueError:
        return None
