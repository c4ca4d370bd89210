"""Approvals and conflicts name the person and the machine."""

import json

import pytest
from machines import PAGE, edit, sync
from support import git

from akw.base.identity import as_name


def test_a_conflict_says_whose_version_is_whose_and_one_decision_twice_is_none(pair, remote):
    a, b = pair
    (a.data / "config.json").write_text(json.dumps({"person": "Ada", "machine": "desk"}))
    (b.data / "config.json").write_text(json.dumps({"machine": "laptop"}))
    git(b.vault, "config", "user.name", "Bo")
    a.write("1_drafts/2_knowledges/tabs.md", "---\nscope: global\n---\nUse tabs.\n")
    a.write("notes.txt", "one")
    a.akw("sync")
    b.akw("sync")
    for machine, word in ((a, "TWO"), (b, "Two")):
        edit(machine, "two", word)
        machine.write("notes.txt", word)
        machine.akw("promote", "1_drafts/2_knowledges/tabs.md")
    ours = b.read(PAGE)

    _, second, _ = sync(a, b)

    assert second["conflicts"] == [PAGE, "notes.txt"]
    assert "approved_by: Ada on desk" in b.read("2_knowledges/concepts/tabs.md")
    assert git(remote, "log", "-1", "--format=%an", "trunk").strip() == "Bo"
    copy = second["versions"][0]["copy"]
    assert "conflict_copy_by: Bo on laptop" in a.read(copy)
    assert ["the page by Ada on desk, the copy by Bo on laptop" in x["title"] for x in a.json("review")] == [True] * 2
    a.akw("promote", copy)
    assert a.read(PAGE) == ours


def test_each_approval_names_the_person_and_the_machine(home, akw, remote):
    (home.data / "config.json").write_text(json.dumps({"person": "Ada", "machine": "desk"}))
    akw("plan", "create", "--name", "ship", "--title", "Ship", "--spec", "Ship it.")
    assert home.json("plan", "approve", "ship")["approved_by"] == "Ada on desk"
    akw("ledger", "add", "decision", "Ship on Monday", env={"CLAUDECODE": "1"})
    akw("ledger", "lock", "all", "--as-curator", env={"CLAUDECODE": "1"})
    assert "(Ada on desk, through claude)" in akw("ledger", "log").stdout

    home.write("1_drafts/2_knowledges/tabs.md", "---\nscope: global\nstatus: accepted\n---\nUse tabs.\n")
    akw("sync", "--remote", remote, "--as-curator", env={"CLAUDECODE": "1"})
    assert "approved_by: Ada on desk\n" in home.read("2_knowledges/concepts/tabs.md")


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("Zoë O'Neil-李", "Zoë O'Neil-李"),
        ("Eve\npinned: true", "Eve pinned true"),
        ("\x1b[2JEve\u202e\u2028# [[x]] `y` <z>", "Eve x y z"),
        ("---", ""),
    ],
)
def test_a_name_is_only_text(given, name):
    assert as_name(given) == name
