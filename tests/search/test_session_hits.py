import json
import time

import pytest
from transcripts import claude_rows, write_lines

import akw as library
from akw.base import clock
from akw.capture import echoes
from akw.search.sessions_meant import meant_in

NOW = "2026-05-06T23:00:00.000000Z"  # 09:00 on Thursday 7 May in Brisbane.
CORRECTION = "No, don't use LIKE, filter in Python"
PLAN = "Implement the following plan:\n\n# Plan: Rotate the kestrel certificate\n\nThe signing certificate expires."


def write_session(home, name, *texts, at="2026-04-01T09:00", **fields):
    messages = [("assistant" if number % 2 else "user", text) for number, text in enumerate(texts)]
    rows = [row | fields for row in claude_rows(name, home.project, messages)]
    for number, row in enumerate(rows):
        row["timestamp"] = f"{at}:{number:02}.000Z"
    write_lines(home.folder / f".claude/projects/-shop/{name}.jsonl", rows)


def pointed(home, prompt):
    return [hit["session_id"] for hit in home.json("recall", prompt)["pointers"]]


def found(home, words):
    return [hit["session_id"] for hit in home.json("search", words)]


@pytest.fixture
def in_brisbane(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "AEST-10")
        patch.setattr(clock, "now", lambda: NOW)
        time.tzset()
        yield
    time.tzset()


def test_a_hit_or_pointer_on_a_corrected_turn_shows_the_correction(home, akw):
    asked = "How should we match invoice numbers by prefix?"
    write_session(home, "s", asked, "Match the invoice prefix with LIKE in SQL.", CORRECTION, "It uses startswith.")
    akw("import")

    (hit,) = home.json("search", "invoice prefix")
    text = akw("search", "invoice prefix").stdout
    assert (hit["turn"], hit["correction"], hit["correction_turn"]) == (1, CORRECTION, 2)
    assert f"Corrected by the user in turn 2: {CORRECTION}" in text
    assert f"turn 2: {CORRECTION}" in home.json("recall", "match invoice numbers by prefix")["text"]
    assert home.json("search", "startswith")[0]["correction"] is None
    assert CORRECTION not in echoes.without_marked(text + json.dumps(hit))
    with library.open() as memory:
        assert memory.search("invoice prefix")[0].correction == CORRECTION


def test_a_rolled_back_turn_is_marked_and_never_recalled(home, akw):
    write_session(home, "s", "Tidy the invoices", "Sorted them.", "Drop the kestrel audit table", "It is dropped.")
    akw("import")
    assert pointed(home, "drop the kestrel audit table") == ["s"]
    (draft,) = home.vault.glob("1_drafts/sessions/*/*.md")
    draft.write_text(
        draft.read_text().replace("\nIt is dropped.\n", "\nIt is dropped.\n\n*This turn was rolled back.*\n")
    )

    assert home.json("search", "kestrel")[0]["rolled_back"]
    assert "this turn was rolled back" in akw("search", "kestrel").stdout
    assert pointed(home, "drop the kestrel audit table") == []


def test_scripted_and_unanswered_sessions_give_way(home, akw):
    write_session(home, "person", "Why does the refund webhook fire twice?", "The gateway retries the refund webhook.")
    write_session(home, "script", "Describe the refund webhook", "refund webhook", entrypoint="sdk-cli")
    write_session(home, "only", "Rotate the kestrel certificate", "Kestrel is rotated.", entrypoint="sdk-cli")
    write_session(home, "unanswered", "Purge the osprey cache", "", "Purge the osprey cache nightly")
    akw("import")

    hits = home.json("search", "refund webhook")
    assert [(hit["session_id"], hit["scripted"]) for hit in hits] == [("person", False), ("script", True)]
    assert pointed(home, "the refund webhook fires twice") == ["person"]
    assert "scripted run" in home.json("recall", "rotate the kestrel certificate")["text"]
    assert pointed(home, "purge the osprey cache") == []


def test_recall_reads_plans_and_passes_over_preambles_and_the_briefing(home, akw):
    write_session(home, "kestrel", "Rotate the kestrel signing certificate", "The kestrel certificate is rotated.")
    akw("import")
    preamble = "<system_instruction>\nRotate the kestrel signing certificate\n</system_instruction>\n\nPaint the shed"

    assert pointed(home, PLAN) == ["kestrel"]
    assert pointed(home, preamble) == []
    assert "kestrel" in home.session("unbriefed").prompt(PLAN)
    briefed = home.session("briefed")
    assert "kestrel" in briefed.start()
    as_the_hook = ("recall", "--session", "claude", "briefed")
    assert akw(*as_the_hook, PLAN).stdout.strip() == ""
    assert '(meant by "last session")' in akw(*as_the_hook, "Carry on from the last session").stdout


def test_a_time_finds_its_session_by_the_users_own_day(home, akw, in_brisbane):
    write_session(home, "week", "Paint the shed", "Changes to the shed: it is green.", at="2026-04-29T03:00")
    write_session(home, "tuesday", "Oil the gate", "Yesterday's changes left the gate loud.", at="2026-05-05T03:00")
    write_session(home, "fence", "Mend the fence", "The fence has new posts.", at="2026-05-05T22:00")
    write_session(home, "pond", "Drain the pond", "The pond pump is replaced.", at="2026-05-06T04:00")
    write_session(home, "morning", "Sow the lawn", "The lawn has seed.", at="2026-05-06T22:00")
    akw("import")

    for words, sessions in {
        "Yesterday's changes": ["pond", "fence"],
        "what did we do this morning?": ["morning"],
        "last session": ["morning"],
        "the work from last week": ["week"],
        "The changes yesterday made the fence posts lean": ["fence"],
    }.items():
        assert pointed(home, words) == sessions
        assert found(home, words)[: len(sessions)] == sessions
    assert pointed(home, "Yesterday's changes slowed the startup") == ["pond", "fence"]


@pytest.mark.parametrize(
    "prompt",
    [
        "show last week's orders on the dashboard",
        "we need to fix the parser today",
        "done for today",
        "invalidate the previous session on login",
        "we added a filter for yesterday's orders",
        "the fix must ship today",
    ],
)
def test_a_time_that_is_about_the_product_means_no_session(prompt):
    assert meant_in(prompt) is None
