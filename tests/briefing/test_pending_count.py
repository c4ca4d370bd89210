"""The briefing's count of what waits, against what `akw review` then lists."""

import pytest
from recording import say

from akw.briefing import session_start
from akw.known_errors import learn
from akw.review import lesson_cover


@pytest.fixture(autouse=True)
def _unhurried(monkeypatch):
    for name in ("_DRAFTING_TIME", "_LEARNING_TIME"):
        monkeypatch.setattr(session_start, name, 600)


@pytest.fixture
def elsewhere(home, akw):
    """A lesson in each of two projects."""
    say(home, "a", "From now on, we always write dates in UTC.", "Done.", end=True)
    home.project = home.root / "other"
    home.project.mkdir()
    say(home, "b", "We never use unittest.mock.", "Done.", end=True)


def counted(home):
    briefing = home.json("context")
    line = briefing["text"].partition("Pending curation: ")[2].partition(".")[0]
    return line, briefing["pending"].get("is_complete")


def test_other_projects_lessons_are_counted_among_many_pages(home, elsewhere):
    for number in range(501):
        home.write(f"2_knowledges/{number}.md", f"# Part {number}\n\nIt is on shelf {number}.\n")

    assert counted(home) == ("2 proposals", True)
    assert len(home.json("review")) == 2


def test_a_count_that_leaves_a_project_out_says_so_until_review_has_looked(home, elsewhere, monkeypatch):
    monkeypatch.setattr(lesson_cover.Covers, "are_many", True)

    assert counted(home) == ("at least 1 proposal", False)
    assert len(home.json("review")) == 2
    assert counted(home) == ("2 proposals", True)


def test_a_count_that_leaves_pages_unread_says_so_until_review_has_looked(home, elsewhere, monkeypatch):
    home.write("1_drafts/2_knowledges/queue.md", "# Use one queue\n")
    for name in ("_ALWAYS_READ", "_LONG_BACKLOG", "_BACKLOG_SECONDS"):
        monkeypatch.setattr(learn, name, -1)

    assert counted(home) == ("at least 1 proposal", False)
    assert len(home.json("review")) == 3
    assert counted(home) == ("3 proposals", True)
