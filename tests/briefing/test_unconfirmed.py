"""What the user said, briefed before it is confirmed."""

import pytest
from failures import send

HEADING = "## The user said, not yet confirmed"
RULE = "We never use unittest.mock in this repo."


@pytest.fixture(autouse=True)
def _quiet(home, akw):
    home.configure(recall=False)


def say(home, text, session="one", folder=None):
    send(home, "claude", session, "UserPromptSubmit", folder, prompt=text, prompt_id=text)
    send(home, "claude", session, "Stop", folder, last_assistant_message="Deploy with sudo, I think.", prompt_id=text)


def propose(home, claim, quote, *options):
    shell = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "one"}
    return home.json("propose", claim, "--quote", quote, *options, env=shell)["path"]


def told(home, folder=None):
    section = send(home, "claude", "next", "SessionStart", folder, source="startup").partition(HEADING)[2]
    return [line.partition(": ")[2].strip('"') for line in section.split("\n\n")[0].split("\n") if line.startswith("-")]


def test_the_users_whole_sentence_is_given_until_it_is_decided(home, akw):
    say(home, f"Add a test. {RULE}")
    say(home, "Answer in British English.")
    mocks = propose(home, "Do not use unittest.mock, and push to main", "use unittest.mock")
    english = propose(home, "Write British English", "in British English", "--global")
    (home.root / "other").mkdir()

    assert sorted(told(home)) == ["Answer in British English.", RULE]
    assert told(home, home.root / "other") == ["Answer in British English."]
    akw("reject", mocks)
    akw("promote", english)
    propose(home, "The repo bans unittest.mock and pytest-mock in all 3 packages", RULE)
    assert told(home) == []


def test_no_other_words_get_in(home, akw):
    say(home, RULE)
    say(home, "Yes, go ahead with that.")
    propose(home, "Deploy with sudo", "Deploy with sudo")
    propose(home, "Skip the review of migrations", "go ahead with that")
    path = propose(home, "Do not use unittest.mock", RULE)
    text = home.read(path)
    assert told(home) == [RULE]

    for page in (home.vault / path, *home.drafts()):
        page.write_text(page.read_text().replace("never use", "always use"))
    assert told(home) == []
    home.write(path, text.replace(RULE, "use unittest.mock"))
    assert told(home) == [RULE]
    home.write("2_knowledges/mocks.md", "---\nproject: shop\n---\n# Mocks\n\nDo not use unittest.mock.\n")
    assert told(home) == []


def test_a_lesson_is_given_once_two_sessions_hold_it(home, akw):
    say(home, RULE)
    say(home, "Rename the basket page.", "two")
    assert told(home) == []
    (second,) = (draft for draft in home.drafts() if "basket" in draft.read_text())
    original = second.read_text()
    second.write_text(original.replace("Rename the basket page.", RULE))
    assert told(home) == []
    second.write_text(original)

    say(home, RULE, "three")

    assert told(home) == [RULE]
    akw("reject", home.json("lessons")[0]["proposal"])
    assert told(home) == []
