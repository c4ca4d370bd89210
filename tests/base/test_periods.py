from datetime import date

import pytest

from akw.base import dates


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("what broke last March", "2026-03-01", "2026-03-31"),
        ("last December", "2025-12-01", "2025-12-31"),
        ("on the 4th of May, 2023", "2023-05-04", "2023-05-04"),
        ("yesterday", "2026-12-24", "2026-12-24"),
        ("last week", "2026-12-14", "2026-12-20"),
    ],
)
def test_periods(text, first, last):
    assert dates.periods_in(text, date(2026, 12, 25)) == [(date.fromisoformat(first), date.fromisoformat(last))]
    assert dates.periods_in("it may march on 31 February 2026", date(2026, 12, 25)) == []
