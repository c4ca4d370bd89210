import os
import pty
import time

import click
import pytest
from proposals import propose
from support import properties

from akw.base.locations import Locations
from akw.cli import review_screen
from akw.review import inbox
from akw.workspace import Workspace

pytestmark = pytest.mark.usefixtures("akw")


def test_review_on_a_terminal(home):
    for claim in ("Alpha comes early", "Beta comes later", "Gamma rays burn"):
        propose(home, claim)
    ours, theirs = pty.openpty()
    process = home.start("review", stdin=theirs, stdout=theirs, stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    for keys, awaited in (
        ("", "uit"),
        ("a", "uit"),
        ("u", "uit"),
        ("s", "uit"),
        ("r", "Reason"),
        ("Wrong\n", "uit"),
        ("a", "finish"),
        ("q", "2 decided"),
    ):
        time.sleep(0.2)  # Keys that arrive before the terminal is raw are dropped.
        os.write(ours, keys.encode())
        shown = b""
        while awaited.encode() not in shown:
            shown += os.read(ours, 65536)

    assert process.wait(30) == 0
    assert [item["title"] for item in home.json("review")] == ["Alpha comes early"]
    assert home.json("propose", "Beta comes later")["reason"] == "Wrong"
    assert home.json("propose", "Gamma rays burn")["outcome"] == "curated"


@pytest.mark.parametrize(("keys", "command"), [("ewq", "ruff"), ("caq", "flake8 src"), ("coq", "flake8 src")])
def test_the_rule_follows_an_edit_and_a_typed_one_is_kept(home, monkeypatch, keys, command):
    propose(home, "Use ruff, not flake8")
    (draft,) = home.vault.glob("1_drafts/2_knowledges/*.md")
    reworded = draft.read_text().replace("\nUse ruff, not flake8\n", "\nUse flake8, not ruff\n")
    answers = {"Command": "flake8 src", "Action": "block"}
    monkeypatch.setattr(click, "getchar", iter(keys).__next__)
    monkeypatch.setattr(click, "edit", lambda **_: draft.write_text(reworded))
    monkeypatch.setattr(click, "prompt", lambda question, **_: answers.pop(question, ""))
    with Workspace(Locations.find(), folder=str(home.project)) as space:
        review_screen.run(space, inbox.items(space))

    (page,) = home.vault.glob("2_knowledges/**/*.md")
    assert properties(page.read_text())["when_command"] == command
