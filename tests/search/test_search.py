import json

import pytest
from search_pages import write_birds, write_worker_pages

HIT_KEYS = ["path", "title", "summary", "tier", "score", "snippet", "line", "date", "project", "session_id"]


@pytest.fixture
def birds(home, akw):
    write_birds(home)


@pytest.fixture
def pages(home, akw):
    write_worker_pages(home)


def test_a_hit_says_where_it_matched(home, pages):
    (hit,) = home.json("search", "pool", "fork")

    assert list(hit)[:10] == HIT_KEYS
    assert (hit["title"], hit["summary"], hit["tier"], hit["line"]) == (
        "Workers crash after deploy",
        "Intro.",
        "knowledge",
        5,
    )
    assert "The pool opens before the fork." in hit["snippet"]


def test_an_absent_word_does_not_empty_the_results(home, pages):
    assert home.found("why do workers crash right after a deploy?")[0] == "2_knowledges/crash.md"


def test_tiers_and_limits(home, akw, pages):
    assert home.found("workers", "-t", "1_drafts") == ["1_drafts/2_notes/note.md"]
    assert home.found("restart", "-t", "skill") == ["3_intelligences/skills/ops/restart/SKILL.md"]
    assert len(home.found("workers")) == 2
    assert len(home.found("workers", "--limit", 1)) == 1
    assert "session_draft" in akw("search", "workers", "-t", "nope", code=1).stderr


@pytest.mark.parametrize("query", ["", "   ", "zzzzqq", "'; DROP TABLE pages; --", "(((", '"', "\\"])
def test_finding_nothing_is_not_an_error(akw, pages, query):
    assert akw("search", query).stdout == "No results found.\n"


def test_before_init_a_search_creates_nothing(home):
    assert home.json("search", "anything") == []
    assert not home.data.exists()


def test_an_agent_does_not_find_its_own_live_segment_unless_it_asks(home):
    session = home.converse("the kestrel, yesterday")
    session.start("resume")
    session.turn("the kestrel, today")

    assert len(home.found("kestrel")) == 2
    assert [hit["title"] for hit in home.json("search", "kestrel", env=session.shell)] == ["the kestrel, yesterday"]
    assert len(home.found("kestrel", "--include-current", env=session.shell)) == 2


def test_sessions_are_found_by_agent_and_by_changed_file(home):
    session = home.session()
    session.prompt("Mend the pool")
    session.tool("Edit", file_path=str(home.project / "src/pool.py"))
    session.end()
    home.converse("Talk about the pool", session_id="other")

    for file in ("src/pool.py", "pool.py", "./src", home.project / "src/pool.py"):
        assert [hit["title"] for hit in home.json("search", "--file", file)] == ["Mend the pool"]
    assert home.found("--file", "ool.py") == home.found("pool", "--agent", "codex") == []
    assert len(home.found("pool", "--agent", "claude")) == 2


def test_a_hit_points_to_its_turn(home):
    session = home.session()
    for number in range(5):
        session.turn(f"Question {number}", "The kestrel hovers." if number == 3 else "Nothing.")
    (hit,) = home.json("search", "kestrel")

    assert (hit["turn"], hit["matched"]) == (4, ["kestrel"])
    assert "kestrel" in home.akw("memory", "read", hit["path"], "--lines", hit["line"]).stdout


def test_batch_answers_every_line(akw, birds):
    lines = akw("search", "--batch", "--limit", 1, stdin="raven\n\nzzzz\npump").stdout.splitlines()

    assert [len(json.loads(line)) for line in lines] == [1, 0, 0, 1]


def test_open_hands_the_top_hit_to_obsidian(home, birds):
    opener = home.root / "tmp/xdg-open"
    opener.write_text(f'#!/bin/sh\necho "$1" > {home.root}/opened\n')
    opener.chmod(0o755)

    home.akw("search", "raven", "--open", env={"PATH": str(opener.parent)})

    assert (home.root / "opened").read_text().startswith("obsidian://open?path=%2F")
    assert (home.root / "opened").read_text().endswith("raven.md\n")
