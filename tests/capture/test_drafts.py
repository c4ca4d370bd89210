import pytest
from recording import say
from support import properties

from akw.capture import drafts


def test_an_empty_segment_gets_no_draft(home):
    session = home.session()
    session.start()
    session.end()

    assert home.found("session") == []
    assert home.drafts() == []


def test_an_edited_draft_is_kept_and_later_turns_continue_it(home):
    session = home.session()
    session.turn("Tell me about the wren")
    draft = home.vault / home.found("wren")[0]
    draft.write_text(edited := draft.read_text() + "\nMy own remark.\n")
    session.turn("And the robin?")
    session.end()

    assert draft.read_text() == edited
    later = home.read(home.found("robin")[0])
    assert properties(later)["continues"] == f"[[{draft.stem}]]"
    assert "^turn-2" in later


def test_a_deleted_draft_stays_deleted(home):
    session = home.session()
    session.turn("Tell me about the wren")
    (home.vault / home.found("wren")[0]).unlink()
    session.end()

    assert home.drafts() == []


def test_a_long_segment_goes_on_several_pages(home, monkeypatch):
    monkeypatch.setattr(drafts, "PAGE_CHARS", 1000)
    session = home.session()
    for bird in ("wren", "robin", "finch"):
        session.turn(bird, "word " * 150)

    assert len({home.found(bird)[0] for bird in ("wren", "robin", "finch")}) == 3


@pytest.mark.parametrize("prompt", ["CON: a/b?", "修复用户身份验证的问题", "🐘", "x" * 500])
def test_two_segments_in_one_minute_get_distinct_portable_names(home, prompt):
    home.converse(prompt)
    home.converse(prompt)

    names = [path.name for path in home.drafts()]
    assert len(set(names)) == 2
    assert not any(set(name) & set('<>:"/\\|?*#^[]') or len(name.encode()) > 100 for name in names)


def test_the_agents_summary_beats_the_compaction_summary(home):
    session = home.session()
    session.turn("Fix the pool")
    session.send("PostCompact", compact_summary="<summary>The host's words.</summary>")
    assert "The host's words." in home.read(home.found("pool")[0])
    home.akw("group", "summary", "--content", "The agent's words.", env=session.shell)
    session.end()

    assert "## Summary\n\nThe agent's words.\n" in home.draft()
    assert "Ended: The agent's words." in home.session("next").start()


def test_a_summary_given_after_the_end_reaches_the_draft(home):
    home.converse("Fix the pool")
    home.akw("group", "summary", "-g", "sess", "--content-file", "-", stdin="Late words.")

    assert properties(home.draft())["summary"] == "Late words."
    assert "There is no group" in home.akw("group", "summary", "-g", "zz", "--content", "x", code=1).stderr


def test_a_running_sessions_full_page_is_left_alone_until_its_end(home, monkeypatch):
    monkeypatch.setattr(drafts, "LIVE_PAGE_CHARS", 1000)
    say(home, "s", "wren", "word " * 250)
    full = home.draft()
    say(home, "s", "robin", "two")
    say(home, "s", "finch", "three")

    first, second = home.drafts()
    assert first.read_text() == full
    assert home.vault / home.found("finch")[0] == second
    assert "> robin\n\n^turn-2" in second.read_text()
    say(home, "s", end=True)
    assert "unfinished" not in first.read_text() + second.read_text()
