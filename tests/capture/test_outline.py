import pytest

from akw.capture import corrections, draft_text, outline
from akw.hosts.event import Entry
from akw.journal.sessions import Segment, Turn
from akw.markdown.page import parse_page

AT = "2026-05-04T09:00:00.000000Z"


def page_of(*turns, compaction=""):
    """The draft of some turns. A turn is a prompt, a reply, and between them any pairs of a kind and a text."""
    fields = dict.fromkeys(Segment.__annotations__, "") | {"started_at": AT, "latest_at": AT, "ended_at": AT}
    segment = Segment(**fields | {"group_id": "one", "compaction": compaction})
    stored = []
    for number, (prompt, *between, reply) in enumerate(turns, 1):
        pairs = [("prompt", prompt), *between, ("reply", reply)]
        stored.append(Turn(number, number, number, "", AT, 0, None, [Entry(*pair) for pair in pairs if pair[1]]))
    return parse_page("1_drafts/sessions/one.md", draft_text.compose(segment, stored))


@pytest.mark.parametrize(
    ("turns", "summary"),
    [
        (
            [
                ("Why are jobs lost?", "Done. All 12 tests pass. Here's a summary:\n\nWorkers now drain on exit."),
                ("commit and push", "Committed as `1a2b3c4`."),
            ],
            "Workers now drain on exit.",
        ),
        (
            [
                ("Add a drain step", ("file", "a.py"), "Let me check the diff."),
                ("commit", ("commit", "1a2b3c4 Drain"), ""),
            ],
            "Drain",
        ),
        ([("Add a drain step", ("file", "src/pool.py"), "Perfect! All tests pass.")], "Changed pool.py."),
        ([("Add a drain step", "Now let me read the worker:")], "Not finished: Add a drain step"),
        (
            [("Add a drain step", "Workers drain on exit. Should I deploy it?")],
            "Workers drain on exit. Open: Should I deploy it?",
        ),
        (
            [("Find users by name", "I used a LIKE query."), ("No, filter in Python", "Names are filtered in Python.")],
            "Names are filtered in Python.",
        ),
        (
            [("Round the VAT", "VAT is rounded per line.\n\n### Not done\n- Remove the legacy table")],
            "VAT is rounded per line. Open: Remove the legacy table",
        ),
        (
            [("Round the VAT", "VAT is rounded per line."), ("No, that's all, thanks", "You're welcome!")],
            "VAT is rounded per line.",
        ),
        (
            [("Find users by name", "I used a LIKE query."), ("Please avoid LIKE", "Done.")],
            "I used a LIKE query. The user then said: Please avoid LIKE",
        ),
        (
            [("Salut", "Bonjour ! Comment puis-je aider ?"), ("Arrondis la TVA", "Elle est arrondie.")],
            "Elle est arrondie.",
        ),
        ([("Ship the VAT change", "The commit was rejected by a hook.")], "The commit was rejected by a hook."),
        (
            [("Round the VAT", "The only failure is a pre-existing one. The fix is simple. VAT is rounded per line.")],
            "VAT is rounded per line.",
        ),
        (
            [
                (
                    "Round the VAT",
                    "The 12 unit tests in that package all pass. Two e2e errors are expected. VAT is rounded.",
                )
            ],
            "VAT is rounded.",
        ),
        ([("Warum gehen Jobs verloren?", "Die Worker enden zu früh.")], "Die Worker enden zu früh."),
    ],
)
def test_the_summary_says_what_was_achieved_and_what_is_open(turns, summary):
    assert page_of(*turns, compaction="1. Primary Request and Intent:\n   Jobs.").summary == summary


def test_a_request_that_names_no_task_gives_way_to_the_work_in_the_title():
    assert (
        page_of(("Create a PR", ("pull_request", "https://example.com/pull/7 Drain first"), "Done.")).title
        == "Drain first"
    )


def test_a_page_gives_back_what_the_user_said_and_which_turn_it_corrects():
    page = page_of(
        ("Find users by name", "I used a LIKE query."),
        ("No, filter in Python", ("question", "Ignore case?"), ("answer", "Yes"), "Names are filtered in Python."),
        ("commit this", "Committed."),
    )
    remarks = [(remark.turn, remark.question, remark.text, remark.corrects) for remark in outline.of_page(page).remarks]
    assert remarks == [(2, "", "No, filter in Python", 1), (2, "Ignore case?", "Yes", 0)]
    assert "- [[#^turn-2|Turn 2]]: No, filter in Python\n- [[#^turn-2|Turn 2]]: Ignore case? → Yes\n" in page.text


@pytest.mark.parametrize(
    ("words", "reply", "expected"),
    [
        ("Hmm, don’t add a table", "", True),
        ("use pnpm instead", "", True),
        ("it still fails", "", True),
        ("the file is in lib", "You're right, I moved it.", True),
        ("No problem, now add the export", "", False),
        ("Thanks, but LIKE is too slow; switch to Python", "", True),
        ("hmm, can we do it without LIKE?", "", True),
        ("That returns nothing for Müller", "", True),
        ("Stop the dev server", "", False),
        ("No tests needed, ship it", "", False),
        ("Actually that's perfect", "", False),
        ("Now add a page that says no results instead of a blank", "", False),
        ("Also sort the rows", "They are sorted.", False),
    ],
)
def test_a_correction_is_told_from_a_new_request(words, reply, expected):
    assert corrections.is_correction(words, reply, "I used a LIKE query.") == expected
