import re
from pathlib import Path

import pytest

from akw.lessons import find, signs
from akw.markdown.page import parse_page
from akw.vault import session_page

MOCK = "we never use unittest.mock."


def found(prompt, kind="prompt", properties="", reply="Done."):
    """The candidates of a prompt that follows a reply."""
    turns = f"### Turn 1\n\nI added the tests.\n\n### Turn 2\n\n{session_page.callout(kind, prompt)}\n\n{reply}\n"
    return find.on_page(parse_page("s.md", f"---\nsession_id: s\n{properties}---\n# S\n\n## Conversation\n\n{turns}"))


def rules(prompt):
    return [candidate.claim for candidate in found(prompt) if candidate.is_a_rule]


@pytest.mark.parametrize(
    ("prompt", "claims"),
    [
        (f"Add tests for the parser. By the way, {MOCK} Then open the README.", [MOCK]),
        (f"Fix the parser, and {MOCK}", [MOCK]),
        (f"No, {MOCK} Use the fakes in tests/fakes.", [f"{MOCK} Use the fakes in tests/fakes."]),
        ("Write tests for the cart (we never use mocks).", ["we never use mocks"]),
        ("Fix the failing test, and from now on run mypy first.", ["from now on run mypy first."]),
        ("No, use pnpm, not npm.", ["use pnpm, not npm."]),
        ("No, don't put SQL in the handlers.", ["don't put SQL in the handlers."]),
        (
            "Wrong place: migrations go in db/changes, not in src.",
            ["Wrong place: migrations go in db/changes, not in src."],
        ),
        ("You edited the lock file by hand. Never do that.", ["You edited the lock file by hand. Never do that."]),
        ("Stop, we don't use yarn here. Always use npm.", ["we don't use yarn here. Always use npm."]),
        ("Always use the logger. Never use print.", ["Always use the logger. Never use print."]),
        ("Never push to main. Always push to a branch.", ["Never push to main. Always push to a branch."]),
        ("Never edit dist. Always rebuild it instead.", ["Never edit dist. Always rebuild it instead."]),
        ("Never use mocks. Always use UTC for dates.", ["Never use mocks.", "Always use UTC for dates."]),
        ("Never commit secrets. Always write tests.", ["Never commit secrets.", "Always write tests."]),
        ("Stop using yarn in this repo, we use npm.", ["Stop using yarn in this repo, we use npm."]),
        ("Never push to master.", ["Never push to master."]),
        ("Code must never have hardcoded keys.", ["Code must never have hardcoded keys."]),
        ("Never forget to run mypy.", ["Never forget to run mypy."]),
        ("Use cents, never floats", ["Use cents, never floats"]),
        ("Store dates as text, never numbers.", ["Store dates as text, never numbers."]),
        ("Can you always run mypy first?", ["Can you always run mypy first?"]),
        ("I prefer small commits.", ["I prefer small commits."]),
        ("Bitte immer Tabs verwenden.", ["Bitte immer Tabs verwenden."]),
        (
            f"Fix the form. Also {MOCK} Rename x. From now on write dates in UTC.",
            [MOCK, "From now on write dates in UTC."],
        ),
    ],
)
def test_a_rule_said_in_passing_is_cut_out_of_its_request(prompt, claims):
    assert sorted(rules(prompt)) == sorted(claims)


@pytest.mark.parametrize(
    "lead_in",
    [
        *("Actually,", "Actually", "No, actually", "Hmm, actually,", "Actually…", "Oh and also", "No", "btw -", "FYI:"),
        *("Stop,", "No no, stop -", "Hold on,", "Hey,", "That's wrong,"),
    ],
)
def test_a_lead_in_stays_in_the_quote_but_not_in_the_claim(lead_in):
    assert [(each.claim, each.quote) for each in found(f"{lead_in} {MOCK}")] == [(MOCK, f"{lead_in} {MOCK}")]


@pytest.mark.parametrize("prompt", ["No tabs in our Makefiles, we use spaces.", "Actually-used flags must be listed."])
def test_words_that_only_look_like_a_lead_in_stay(prompt):
    assert [each.claim for each in found(prompt)] == [prompt]


@pytest.mark.parametrize(
    "prompt",
    [
        "The page never loads, and the total is always null.",
        "I want a login page for our app.",
        "No, the total should be 5.",
        "Don't commit yet.",
        "I always get a 500 when I upload.",
        "I always forget how this works, explain it",
        "The request must never have reached the server, look at nginx.",
        "No, never do that.",
        "Please don't ever do this again!",
        "No, that didn't work.",
        "Never mind, carry on with the form.",
        "Why do we always get a timeout?",
        "No, didnt we have a hint in CLAUDE.md to add a changeset, when we create a PR?",
        "Don't we always squash",
        "Have we always pinned the version?",
        "Upload hangs, never finishes",
        "Run the tests, never mind the lint",
        "I don't remember where the config is.",
        "We need to add a retry to the uploader.",
        "Make sure all the tests pass, then commit and push.",
        "Look at this:\n```\n# Always close the file.\n```",
        "<system-reminder>You must never use tabs.</system-reminder>",
    ],
)
def test_an_everyday_prompt_states_no_rule(prompt):
    assert rules(prompt) == []


@pytest.mark.parametrize(
    ("prompt", "is_a_fact"),
    [
        ("Staging deploys go through the release branch.", True),
        ("Errors get logged with structlog", True),
        ("The API is on port 8081", True),
        ("Add a health check. The worker listens on port 9000.", True),
        ("The billing service uses Redis.", True),
        ("Verify the API is on port 8081", False),
        ("The API is on port 8081?", False),
        ("The tests are failing on main", False),
        ("The build is stuck in the queue again", False),
        ("The PR is merged into main", False),
        ("Here is the log", False),
        ("Deploy to staging", False),
        ("Kick off test runs on staging", False),
        ("Looks good to me", False),
    ],
)
def test_a_plain_fact_is_told_from_a_job_or_news(prompt, is_a_fact):
    assert any(not candidate.is_a_job for candidate in found(prompt)) == is_a_fact


@pytest.mark.parametrize(("prompt", "reply"), [("Wait for ever", "Done."), ("/skill:tidy the cart", "Noted.")])
def test_a_bare_order_is_not_listed(prompt, reply):
    assert all(each.score < find.LEAST_FOR_A_LESSON for each in found(prompt, reply=reply))


def test_only_the_persons_own_words_count():
    assert found(MOCK)
    assert not found(MOCK, properties="scripted: true\n")
    assert not any(found(MOCK, kind) for kind in ("peer", "attached", session_page.HANDED_IN))


def test_no_phrase_of_a_sign_lacks_its_cue():
    tests = Path(__file__).parents[1]
    files = [*tests.glob("lessons/*.py"), *tests.glob("review/*.py"), *tests.parent.glob("docs/*.md")]
    lines = {line.lower() for path in files for line in path.read_text().splitlines() if line.isascii()}
    for sign in signs._SIGNS:
        with_phrase = [line for line in lines if sign.phrases and re.search(sign.phrases, line)]
        assert [line for line in with_phrase if sign.cues.isdisjoint(re.findall(r"\w+", line))] == []
