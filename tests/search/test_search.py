import json
import os

import pytest

HIT_KEYS = ["path", "title", "summary", "tier", "score", "snippet", "line", "date", "project", "session_id"]


@pytest.fixture
def pages(home, akw):
    home.write("2_knowledges/crash.md", "# Workers crash after deploy\n\nIntro.\n\nThe pool opens before the fork.\n")
    home.write("2_knowledges/other.md", "# Deploy steps\n\nTag, build, push.\n")
    home.write("1_drafts/2_notes/note.md", "A note on workers.\n")
    home.write("3_intelligences/skills/ops/restart/SKILL.md", "---\ndescription: Restart workers\n---\nSteps.\n")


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


def test_an_edit_a_rename_and_a_deletion_show_at_once(home, pages):
    page = home.write("2_knowledges/bird.md", "a heron")
    assert home.found("heron") == ["2_knowledges/bird.md"]
    before = page.stat()
    page.write_text("a raven")
    os.utime(page, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (home.found("heron"), home.found("raven")) == ([], ["2_knowledges/bird.md"])
    moved = page.rename(home.vault / "1_drafts/2_notes/bird.md")
    assert home.found("raven") == ["1_drafts/2_notes/bird.md"]
    moved.unlink()
    assert home.found("raven") == []
    assert len(list((home.data / "index").glob("*.duckdb"))) == 1


def test_the_index_persists_and_is_not_rewritten_without_cause(home, pages):
    home.found("workers")
    files = {path: path.stat().st_mtime_ns for path in (home.data / "index").iterdir()}
    home.found("deploy")

    assert files
    assert files == {path: path.stat().st_mtime_ns for path in (home.data / "index").iterdir()}


@pytest.mark.parametrize("damage", ["garbage", "truncated", "middle"])
def test_a_damaged_index_rebuilds_itself(home, pages, damage):
    expected = home.found("workers")
    (part,) = (home.data / "index").glob("*.duckdb")
    data = part.read_bytes()
    part.write_bytes(
        {"garbage": b"junk", "truncated": data[:20_000], "middle": data[:13_000] + bytes(len(data) - 13_000)}[damage]
    )

    assert home.found("workers") == expected


def test_an_agent_does_not_find_its_own_live_segment_unless_it_asks(home):
    session = home.converse("the kestrel, yesterday")
    session.start("resume")
    session.turn("the kestrel, today")

    assert len(home.found("kestrel")) == 2
    assert [hit["title"] for hit in home.json("search", "kestrel", env=session.shell)] == ["the kestrel, yesterday"]
    assert len(home.found("kestrel", "--include-current", env=session.shell)) == 2


def test_search_works_in_a_read_only_data_folder_and_sees_new_pages(home, pages):
    home.found("workers")
    home.write("2_knowledges/new.md", "a heron")

    ran = home.run("search", "heron workers", "--json", prefix=home.read_only())

    assert (ran.stderr, len(json.loads(ran.stdout))) == ("", 3)


def test_a_large_build_is_written_as_several_parts(home, pages, monkeypatch):
    expected = home.json("search", "workers deploy")
    monkeypatch.setattr("akw.index.index._PART_PAGES", 3)
    home.akw("reindex", "--force")

    assert len(list((home.data / "index").glob("*.duckdb"))) > 2
    assert home.json("search", "workers deploy") == expected
