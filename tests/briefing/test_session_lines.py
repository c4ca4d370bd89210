import pytest
from recording import say, send

from akw.hosts.event import END, PROMPT, RECORD, REPLY, SUMMARY, UNDONE, Entry

ASKED = "Find customers by surname"
WRONG = "The query matches surnames with LIKE."
CORRECTION = "No, don't use LIKE, filter in Python"
RIGHT = "Surnames are now filtered in Python after loading."
OLD_PAGE = """---
summary: {summary}
project: shop
session_id: old
---
# Old

## Summary

{head}

## Conversation

### Turn 1 · 10:00 UTC

> [!question] User
> <system_instruction>
> You are inside a workspace app.
> </system_instruction>
>
> Find customers by surname

^turn-1

The query matches surnames with LIKE.

### Turn 2 · 10:01 UTC

> [!question] User
> No, don't use LIKE, filter in Python

^turn-2

Surnames are now filtered in Python after loading.

### Turn 3 · 10:02 UTC

> [!question] User
> commit this please

^turn-3

Committed as abc1234.
"""

pytestmark = pytest.mark.usefixtures("akw")


def records(home):
    return home.json("context")["sessions"]


def test_a_corrected_answer_gives_way_to_the_users_words(home, akw):
    say(home, "a", ASKED, WRONG, CORRECTION, f"{RIGHT} The export still needs the same change.", end=True)

    text = akw("context").stdout

    assert f"  Asked: {ASKED}\n  Ended: {RIGHT}" in text
    assert f"  Open: The export still needs the same change.\n  User corrected: {CORRECTION}\n" in text
    assert WRONG not in text


def test_the_agents_summary_comes_with_the_users_corrections(home):
    say(home, "a", ASKED, WRONG, CORRECTION, RIGHT)
    send(home, "a", RECORD, Entry(SUMMARY, "Added a search by surname."))
    send(home, "a", END)

    assert [(each["ended"], each["corrections"]) for each in records(home)] == [
        ("Added a search by surname.", [CORRECTION])
    ]


def test_a_resumed_session_is_told_once_as_if_it_had_not_stopped(home, akw):
    def told():
        (record,) = records(home)
        return [record[key] for key in ("asked", "answered", "last_asked", "ended", "corrections")]

    more, indexed = "Add an index on orders", "Orders have an index on their date."
    say(home, "a", ASKED, WRONG, end=True)
    say(home, "a", CORRECTION, RIGHT, end=True)
    assert told() == [ASKED, "", "", RIGHT, [CORRECTION]]

    say(home, "a", more, indexed, end=True)
    assert told() == [ASKED, RIGHT, more, indexed, [CORRECTION]]
    assert "add-an-index" in records(home)[0]["path"]

    say(home, "a", "commit this please", "Committed as abc1234.", end=True)
    say(home, "a", "thanks", "You are welcome.", end=True)
    assert told() == [ASKED, RIGHT, more, indexed, [CORRECTION]]
    assert "earlier session draft" not in akw("context").stdout


def test_a_turn_that_was_rolled_back_is_not_the_outcome(home, akw):
    say(home, "a", ASKED, RIGHT)
    send(home, "a", RECORD, Entry(PROMPT, "Drop the table"), Entry(REPLY, "It is gone for good."), Entry(UNDONE, "1"))
    send(home, "a", END)

    assert [each["ended"] for each in records(home)] == [RIGHT]
    assert "for good" not in akw("context").stdout


@pytest.mark.parametrize("place", ["**Result:** ", "summary: ", "## Summary\n\n"])
def test_a_summary_that_a_curator_edited_is_given(home, place):
    say(home, "a", ASKED, WRONG, CORRECTION, RIGHT, end=True)
    page = home.vault / records(home)[0]["path"]
    before, _, after = page.read_text().partition(place)
    rest = after.partition("\n")[2]
    page.write_text(f"{before}{place}We moved to Typesense.\n{rest}")

    assert [(each["ended"], each["corrections"]) for each in records(home)] == [
        ("We moved to Typesense.", [CORRECTION])
    ]


@pytest.mark.parametrize(
    ("summary", "head", "ended"),
    [
        ("Committed as abc1234.", "**Asked:** You are inside\n\n**Ended:** Committed as abc1234.", RIGHT),
        ("Committed as abc1234.", "**Ended:** We moved to Typesense.", "We moved to Typesense."),
        ("We moved to Typesense.", "**Ended:** Committed as abc1234.", "We moved to Typesense."),
        ("1. Primary Request and Intent", "1. Primary Request and Intent: use LIKE.", RIGHT),
    ],
)
def test_a_page_of_release_0_3_is_read_by_todays_rules(home, summary, head, ended):
    home.write("1_drafts/sessions/shop/old.md", OLD_PAGE.format(summary=summary, head=head))

    (record,) = records(home)

    assert (record["asked"], record["ended"], record["corrections"]) == (ASKED, ended, [CORRECTION])


def test_scripted_and_unanswered_sessions_take_only_the_room_that_is_left(home, akw):
    def write_scripted(number):
        head = f"---\nproject: shop\nscripted: true\ndate: 2999-01-0{number}\n---\n"
        home.write(f"1_drafts/sessions/shop/{number}.md", f"{head}# Write commit message {number}\n\nchore: tidy")

    say(home, "a", ASKED, RIGHT, end=True)
    say(home, "b", "Why is the export slow?", end=True)
    for number in range(1, 7):
        write_scripted(number)

    assert [each["asked"] for each in records(home)][:3] == [ASKED, "Why is the export slow?", "Write commit message 6"]
    assert akw("context").stdout.count(", scripted: ") == 3

    for number in range(4):
        say(home, f"c{number}", f"Tune the queue, step {number}", "The queue drains faster.", end=True)
    say(home, "d", "Why is the import slow?", end=True)
    assert [each["ended"] for each in records(home)] == ["The queue drains faster."] * 4 + [RIGHT]
