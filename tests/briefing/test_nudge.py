"""The line that asks the agent to propose what the user has just taught."""

from pathlib import Path

import pytest
import recording
from failures import send

from akw.hosts.event import END, PROMPT, RECORD, REPLY, Entry
from akw.lessons import plain_signs

RULE = "we never use unittest.mock"


def prompt(home, text, session="one", **fields):
    return send(home, "claude", session, "UserPromptSubmit", prompt=text, **fields)


@pytest.mark.parametrize(
    "text",
    [
        RULE,
        "from now on always run the linter",
        "Add a test for the parser. From now on, always put fixtures in conftest.py.",
        "No, we use pnpm here, not npm",
        "Never commit straight to main.",
        "I prefer small commits",
        "btw we use pnpm in this repo, not npm",
        "no, money is stored as integer cents here, never floats. fix that and rerun",
    ],
)
def test_a_stated_rule_is_plain(text):
    assert plain_signs.lesson_in(text) in text
    assert plain_signs.lesson_in(text)


def test_everyday_prompts_are_not():
    prompts = (Path(__file__).parents[1] / "fixtures/everyday-prompts.txt").read_text().splitlines()
    prompts += ["the page never loads", "never mind, go on", "why is it always so slow?", f"```\n{RULE}\n```"]
    prompts += ["No, never do that.", "The request must never have reached the server.", "it hangs, never finishes"]

    assert list(filter(plain_signs.lesson_in, prompts)) == []


def test_a_session_is_asked_three_times_at_most_and_once_for_each_rule(home, akw):
    home.configure(recall=False)

    line = prompt(home, RULE)

    assert "propose" in line
    assert "\n" not in line
    assert prompt(home, RULE) == ""
    assert [bool(prompt(home, f"we never use {name}")) for name in ("tabs", "yarn")] == [True, True]
    send(home, "claude", "one", "SessionStart", source="compact")
    assert prompt(home, "we never use eval") == ""
    assert prompt(home, RULE, "two") == line


def test_only_the_persons_own_new_words_count(home, akw, monkeypatch):
    home.configure(recall=False)
    home.write("2_knowledges/tabs.md", "---\nproject: shop\n---\n# Indents\n\nNever use tabs in Makefiles.\n")
    home.write("2_knowledges/yarn.md", "---\nproject: other\n---\n# Tools\n\nNever use yarn workspaces.\n")

    assert prompt(home, "we never use tabs in Makefiles") == ""
    assert prompt(home, "we never use yarn workspaces")
    assert prompt(home, f"<system_instruction>\n{RULE}\n</system_instruction>\n\nrun the tests") == ""
    assert prompt(home, f'<teammate-message teammate_id="lead">\n{RULE}\n</teammate-message>') == ""
    assert prompt(home, RULE, agent_id="helper") == ""
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert prompt(home, RULE, "script") == ""
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ATTENDED")
    home.configure(recall=False, nudge=False)
    assert prompt(home, RULE, "off") == ""


def test_a_lesson_that_was_dismissed_or_kept_in_any_words_is_not_asked_about(home, akw):
    home.configure(recall=False)
    rules = [RULE, "Always deploy with Postgres 15.", "we never use yarn. Use the pnpm that is in the image."]
    for number, rule in enumerate(rules):
        recording.send(
            home, f"s{number}", RECORD, Entry(PROMPT, f"{rule}\n\nNever push to master."), Entry(REPLY, "Ok.")
        )
        recording.send(home, f"s{number}", END)
    postgres, _, mock, yarn = sorted(item["path"] for item in home.json("review"))
    akw("reject", mock)
    home.write(postgres, home.read(postgres).replace(f"\n{rules[1]}", "\nShip on the old database."))
    akw("promote", postgres)
    akw("promote", yarn)
    home.write("2_knowledges/style.md", "# Style\n\nWe like short files. Never use `eval`. Ask if in doubt.\n")

    said_again = [
        f"Actually, {RULE}",
        "No, never use unittest.mock",
        rules[1],
        "btw we never use yarn",
        "Never use eval",
    ]

    assert [words for words in said_again if prompt(home, words, words)] == []
    assert prompt(home, "Never push to master.")
    assert prompt(home, "From now on always use unittest.mock")


def test_it_comes_beside_recall(home, akw):
    home.write("2_knowledges/a.md", "# Kestrel queue retries\n\nThe kestrel queue retries a failed webhook twice.\n")

    given = home.session().prompt(f"Look at the kestrel queue webhook retries. And {RULE}")

    assert "2_knowledges/a.md" in given
    assert given.endswith("</akw-hint>")
