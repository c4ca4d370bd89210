from datetime import date

import pytest

from akw.base import clock, dates

TODAY = date(2026, 12, 25)  # A Friday.


@pytest.fixture(autouse=True)
def fixed_clock(monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: f"{TODAY}T12:00:00.000000Z")


def periods(text):
    return [(first.isoformat(), last.isoformat()) for first, last in dates.periods_in(text, TODAY)]


@pytest.mark.parametrize("text", ["2026-05-04", "4 May 2026", "4th of May, 2026", "May 4, 2026", "May. 4th 2026"])
def test_a_property_an_option_and_a_query_read_a_plain_date_alike(text):
    assert dates.parse(text) == dates.parse_option(text) == "2026-05-04"
    assert periods(f"what broke on {text}?") == [("2026-05-04", "2026-05-04")]


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2026/5/4", "2026-05-04"),
        ("2026年5月4日", "2026-05-04"),
        ("20260504T0900", "2026-05-04"),
        ("2026-05-04T09:00:00Z", "2026-05-04"),
        ('"[[2026-05-04]]"', "2026-05-04"),
        ("5/4/2026", "2026-05-04"),
        ("4.5.2026", "2026-05-04"),
        ("25/12/2026", "2026-12-25"),
        ("04-May-2026", "2026-05-04"),
        ("Monday, Septem. 7, 2026", "2026-09-07"),
        ("30 Jan-5 Feb 2026", "2026-02-05"),
        ("Week 12, March 2026", "2026-03-01"),
        ("31 Dec 9999", "9999-12-31"),
    ],
)
def test_a_property_or_an_option_may_spell_a_date_loosely(text, day):
    assert dates.parse(text) == dates.parse_option(text) == day


@pytest.mark.parametrize("text", ["", "soon", "2026", "2026-05", "2026-02-30", "dismay 2026", "4 May", "yesterday"])
def test_a_property_must_name_a_day_that_exists(text):
    assert dates.parse(text) is None


def test_a_date_is_ambiguous_when_either_number_could_be_its_month():
    texts = ["3/4/2026", "3-4-2026", "3.4.2026", "4/4/2026", "13/4/2026", "2026-03-04"]

    assert [text for text in texts if dates.is_ambiguous(text)] == ["3/4/2026", "3-4-2026"]


@pytest.mark.parametrize(
    ("text", "since", "until"),
    [
        ("2024", "2024-01-01", "2024-12-31"),
        ("2024-02", "2024-02-01", "2024-02-29"),
        ("9999-12", "9999-12-01", "9999-12-31"),
        ("today", "2026-12-25", "2026-12-25"),
        ("Yesterday", "2026-12-24", "2026-12-24"),
        ("30d", "2026-11-25", "2026-11-25"),
        ("last 2 wks", "2026-12-11", "2026-12-11"),
        ("two weeks ago", "2026-12-11", "2026-12-11"),
        ("last monday", "2026-12-21", "2026-12-21"),
        ("friday", "2026-12-25", "2026-12-25"),
        ("last week", "2026-12-18", "2026-12-18"),
        ("month", "2026-11-25", "2026-11-25"),
        ("this week", "2026-12-21", "2026-12-25"),
        ("2026-13", None, None),
        ("a minute ago", None, None),
        ("", None, None),
    ],
)
def test_an_option_gives_the_first_or_the_last_day(text, since, until):
    assert (dates.parse_option(text), dates.parse_option(text, last=True)) == (since, until)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("the 2026-02 outage", "2026-02-01", "2026-02-28"),
        ("last March", "2026-03-01", "2026-03-31"),
        ("last December", "2025-12-01", "2025-12-31"),
        ("this December", "2026-12-01", "2026-12-31"),
        ("it may have been sept 2024", "2024-09-01", "2024-09-30"),
        ("last night", "2026-12-24", "2026-12-24"),
        ("a couple of weeks ago", "2026-12-08", "2026-12-14"),
        ("last Friday", "2026-12-18", "2026-12-18"),
        ("the week view, last week", "2026-12-14", "2026-12-20"),
        ("this year", "2026-01-01", "2026-12-25"),
        ("during 2024", "2024-01-01", "2024-12-31"),
    ],
)
def test_a_query_speaks_of_a_period(text, first, last):
    assert periods(text) == [(first, last)]


def test_a_month_with_no_year_is_that_month_in_each_recent_year():
    assert periods("in May") == [(f"{year}-05-01", f"{year}-05-31") for year in range(2026, 2016, -1)]


@pytest.mark.parametrize(
    "text",
    [
        "it may march",
        "port may 8080",
        "ask marc 2026",
        "in marketing",
        "version 2026.5.4",
        "release-2026-05",
        "CVE-2024-12345",
        "lines 2010-2020 or 1000-12 or 2026-5",
        "build 20260504",
        "1.2.2026",
        "ttl 30d",
        "monday week view",
        "31 February 2026",
    ],
)
def test_ordinary_query_text_holds_no_date(text):
    assert periods(text) == []


def test_a_query_with_no_sign_of_a_date_compiles_no_pattern(monkeypatch):
    monkeypatch.setattr(dates, "re", None)

    assert periods("this summary decorator failed with 200 on the last holiday") == []


@pytest.mark.parametrize("text", ["5 minutes ago", "30min", "2 decades"])
def test_an_option_does_not_mistake_another_unit_for_days_or_months(text):
    assert dates.parse_option(text) is None


def test_a_full_stop_may_follow_the_day():
    assert dates.parse("4. March 2026") == "2026-03-04"
