import re

import click
import pytest
from failures import send as hook
from proposals import promoted, propose
from recording import send
from support import properties

import akw as package
from akw.cli import review_screen
from akw.hosts.event import END, PROMPT, RECORD, REPLY, Entry
from akw.review import inbox
from akw.vault import found_page

MOCK = "We never use unittest.mock."
TOOLS = ("black", "nose", "yarn", "gulp", "tox", "bower", "grunt")


def say(home, session_id, words):
    send(home, session_id, RECORD, Entry(PROMPT, "Test the parser"), Entry(REPLY, "I patched the kestrel clock."))
    send(home, session_id, RECORD, Entry(PROMPT, words), Entry(REPLY, "Swapped in a heron."))
    send(home, session_id, END)


def waiting(home):
    return home.json("review")


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file()).lower()


def test_a_lesson_reaches_the_inbox_by_itself_and_is_kept_without_its_conversation(home, akw):
    say(home, "a", f"No. {MOCK} Then rename the osprey module.")

    hook(home, "claude", "next", "SessionStart", source="startup")

    (file,) = home.vault.glob("1_drafts/2_knowledges/*.md")
    assert all(word in file.read_text() for word in ("kestrel", "osprey", "heron", found_page.SEAL))
    (listed,) = home.json("lessons")
    assert (listed["session_id"], listed["turn"], listed["seen"], listed["claim"]) == ("a", 2, 1, MOCK)
    assert "osprey" in listed["quote"]
    assert "confirmed" in akw("lessons", env={"CLAUDECODE": "1"}).stdout
    (item,) = waiting(home)
    assert (item["kind"], item["evidence"]) == ("lesson", "user")

    kept = home.json("promote", item["path"])["path"]

    assert not re.search(f"kestrel|osprey|heron|{found_page.SEAL}", home.read(kept))
    assert "unittest.mock" in akw("context").stdout.partition("Follow them")[2]
    say(home, "b", "Remember, never use unittest.mock here.")
    assert waiting(home) == home.json("lessons") == []
    assert properties(home.read(kept))["seen"] == 2


def test_what_was_said_again_comes_first_but_a_chore_or_a_canned_prompt_does_not(home, akw):
    canned = "You are reviewing a branch. " * 12 + "Always answer with a table."
    say(home, "once", "From now on, we always write dates in UTC.")
    for session in "ab":
        say(home, session, "Timeouts should come from the settings.")
    for session in "cde":
        say(home, f"chore-{session}", "Make sure all the tests pass before you finish")
        say(home, f"canned-{session}", canned)

    assert [(each["claim"][:8], each["seen"]) for each in home.json("lessons")] == [("Timeouts", 2), ("From now", 1)]
    assert [item["seen"] for item in waiting(home)] == [2, 1]
    with package.open(home.data, folder=home.project) as memory:
        assert [each.seen for each in memory.lessons(limit=1)] == [2]
    assert home.json("lessons", "--project", "other") == []
    home.configure(ignore=[home.project.name])
    assert home.json("lessons", "--all-projects") == waiting(home) == []


def test_a_plain_fact_is_a_lesson_once_two_sessions_hold_it(home, akw):
    say(home, "a", "The API is on port 8081")
    assert home.json("lessons") == []

    say(home, "b", "The API is on port 8081")

    assert [(item["title"], item["seen"]) for item in waiting(home)] == [("The API is on port 8081", 2)]


def test_five_wait_and_the_next_move_up_within_a_sitting(home, akw, monkeypatch, capsys):
    for tool in TOOLS:
        say(home, tool, f"We never use {tool}.")
    assert len(waiting(home)) == 5
    keys = iter("rrrrrraq")
    monkeypatch.setattr(click, "getchar", lambda: next(keys))

    with package.open(home.data, folder=home.project) as memory:
        review_screen.run(memory._space, inbox.items(memory._space))

    shown = capsys.readouterr().out
    assert "7 decided, 0 waiting" in shown
    assert "the next move up" in shown.splitlines()[-1]
    assert "session draft" not in shown
    assert "The agent had said: “I patched the kestrel clock.”" in shown


def test_the_listing_says_which_wait_and_why_the_others_do_not(home, akw):
    for tool in TOOLS[:6]:
        say(home, tool, f"We never use {tool}.")
    say(home, "vague", "I want our reports to keep the old layout")

    listed = akw("lessons").stdout

    assert [listed.count(words) for words in ("Waits in", "moves up", "if you say it again")] == [5, 1, 1]
    assert {each["proposal"] for each in home.json("lessons")} == {None, *(item["path"] for item in waiting(home))}


def test_a_dismissed_or_reworded_lesson_does_not_come_back(home, akw):
    say(home, "a", MOCK)
    say(home, "b", "Always deploy with Postgres 15.")
    mock, postgres = sorted((item["path"] for item in waiting(home)), reverse=True)
    akw("reject", mock)
    home.write(postgres, home.read(postgres).replace("\nAlways deploy with Postgres 15.", "\nShip on MySQL 8."))
    kept = home.json("promote", postgres)["path"]

    say(home, "c", "As I said before, don't use unittest.mock, we write small fakes.")
    akw("reindex", "--force")

    assert waiting(home) == home.json("lessons") == []
    assert "Postgres" not in home.read(kept)


def test_a_lesson_joins_the_page_that_covers_it_and_a_later_proposal_joins_the_lesson(home, akw):
    by_hand = home.write("2_knowledges/style.md", "# Style\n\nOn code.\n\n- Be brief.\n- Never use tabs.\n")
    curated = promoted(home, "Always write dates in UTC")
    proposal = propose(home, "Never use yarn")["path"]
    before = by_hand.read_text(), home.read(curated).partition("\n# ")[2]
    for session in "ab":
        say(home, session, "Never use tabs. We never use yarn. From now on write dates in UTC.")
    say(home, "c", MOCK)

    assert [(item["kind"], item["seen"]) for item in waiting(home)] == [("lesson", 1), ("fact", 2)]
    assert (by_hand.read_text(), home.read(curated).partition("\n# ")[2]) == before
    assert properties(home.read(curated))["seen"] == 2
    assert "kestrel" not in home.read(proposal)
    joined = propose(home, "Do not use unittest.mock", "--quote", "never use unittest.mock")
    assert (joined["outcome"], joined["kind"], joined["seen"]) == ("joined", "lesson", 1)
    assert len(waiting(home)) == 2


def test_a_proposal_that_quotes_a_lesson_in_other_words_takes_its_place(home, akw):
    say(home, "a", MOCK)
    assert len(waiting(home)) == 1

    proposal = propose(home, "Write fakes by hand for tests, never unittest.mock", "--quote", MOCK)["path"]

    assert [item["path"] for item in waiting(home)] == [proposal]


def test_a_lesson_is_reworded_as_it_is_accepted(home, akw):
    say(home, "a", MOCK)
    with package.open(home.data, folder=home.project) as memory:
        (item,) = inbox.items(memory._space)
        inbox.accept(memory._space, item, inbox.version(memory._space, item), wording="Write fakes by hand.")

    guidance = akw("context").stdout.partition("Follow them")[2].partition("\n## ")[0]
    assert "Write fakes by hand" in guidance
    assert "unittest.mock" not in guidance
    assert waiting(home) == []


def test_the_opposite_is_shown_beside_a_lesson_until_its_session_is_forgotten(home, akw):
    say(home, "a", MOCK)
    say(home, "b", "Actually, unittest.mock is fine for the old plover tests.")
    (item,) = waiting(home)
    with package.open(home.data, folder=home.project) as memory:
        (warning,) = inbox.detail(memory._space, inbox.find(memory._space, item["path"])).warnings
    assert "opposite: “unittest.mock is fine for the old plover tests.”" in warning
    assert item["warnings"] == [warning]
    assert warning in akw("review").stdout

    akw("forget", "--session", "b", "--yes")

    assert b"plover" not in everything_in(home.data)
    assert len(waiting(home)) == 1


SQUASH = "Always squash commits before merging."
POSTGRES = "We always use Postgres 15 for tests."


@pytest.mark.parametrize(
    ("first", "kept_as", "later"),
    [
        (SQUASH, SQUASH, "Actually don't squash commits before merging any more, keep the history"),
        (POSTGRES, "We always use MySQL 8 for tests.", POSTGRES),
    ],
)
def test_words_against_a_kept_lesson_are_queued_with_its_page_named(home, akw, first, kept_as, later):
    say(home, "a", first)
    (item,) = waiting(home)
    home.write(item["path"], home.read(item["path"]).replace(f"\n{first}", f"\n{kept_as}"))
    kept = home.json("promote", item["path"])["path"]
    assert waiting(home) == []

    say(home, "b", later)

    (item,) = waiting(home)
    assert item["warnings"] == [f"It may say the opposite of {kept}."]
    assert [(each["proposal"], each["contradicts"]) for each in home.json("lessons")] == [(item["path"], kept)]
    akw("reject", item["path"])
    assert waiting(home) == home.json("lessons") == []
    assert properties(home.read(kept))["seen"] == 1


@pytest.mark.parametrize("what", [("--session", "a"), ("--project", "shop"), ("--matching", "sandpiper")])
def test_forgetting_reaches_waiting_and_dismissed_lessons_and_their_cache(home, akw, what):
    say(home, "a", "Never call sandpiper directly. From now on always log errors as sandpiper records.")
    first, _ = waiting(home)
    akw("reject", first["path"])

    akw("forget", *what, "--yes")

    assert b"sandpiper" not in everything_in(home.data)


def test_a_lesson_follows_the_pages_that_come_change_and_go(home, akw):
    def listed():
        return [(each["claim"], each["contradicts"]) for each in home.json("lessons")]

    home.write("2_knowledges/other.md", "Deploys go through staging.")
    say(home, "a", MOCK)
    assert listed() == [(MOCK, None)]
    page = home.write("2_knowledges/mock.md", MOCK)
    assert listed() == []
    home.write("2_knowledges/other.md", "Deploys go through the canary.")
    assert listed() == []
    page.write_text("---\ndate: 2020-01-01\n---\nWe always use unittest.mock.")
    assert listed() == [(MOCK, "2_knowledges/mock.md")]
    page.unlink()
    assert listed() == [(MOCK, None)]


def test_a_crisp_rule_comes_first_and_one_that_cannot_stand_alone_is_only_listed(home, akw):
    crisp = "We only squash when we merge."
    hedged = "I think we should maybe always retry the upload if any part is lost."
    leaning = "No, we need to keep this list and then we always pass it on."
    for number, words in enumerate([crisp, hedged, leaning]):
        say(home, f"s{number}", words)

    listed = home.json("lessons")

    assert listed[0]["claim"] == crisp
    assert [each["claim"][:7] for each in listed if not each["is_for_review"]] == ["we need"]
    assert [item["title"][:7] for item in waiting(home)] == ["We only", "I think"]


def test_a_ban_and_what_to_do_instead_are_decided_together(home, akw):
    say(home, "a", "Stop, we don't use yarn here. Always use npm.")

    (item,) = waiting(home)
    kept = home.json("promote", item["path"])["path"]
    say(home, "b", "Never use yarn.")
    say(home, "c", "Always use npm.")

    assert "# we don't use yarn here" in home.read(kept)
    assert waiting(home) == []
