import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sample_pages import RULE, create
from support import AGENT

from akw.base.errors import AkwError
from akw.vault import guard


@pytest.mark.parametrize("env", [AGENT, {}], ids=["agent", "person"])
@pytest.mark.parametrize(
    "path",
    [
        *("2_knowledges/x.md", "1_drafts/../2_knowledges/x.md", "./2_knowledges/x.md", "2_Knowledges/x.md", "x.md"),
        *("1_drafts\\..\\2_knowledges\\x.md", "2_knowledges/preferences/x.md", "1_drafts/_archived/x.md", "work/x.md"),
        *(
            "1_drafts/_Archived/x.md",
            "1_drafts/link/x.md",
            "1_drafts/file.md",
            "1_drafts/out/x.md",
            "1_drafts/.git/x.md",
        ),
        *("{vault}/1_drafts/x.md", "../x.md", "1_drafts/CON.md", "1_drafts/a?.md", "1_drafts/x.txt", "0_configs/x.md"),
    ],
)
def test_create_writes_only_drafts(home, akw, path, env):
    (home.vault / "1_drafts/link").symlink_to("../2_knowledges")
    (home.vault / "1_drafts/file.md").symlink_to("../2_knowledges/x.md")
    (home.vault / "1_drafts/out").symlink_to(home.project)
    before = set(home.root.rglob("*.*"))

    result = create(akw, path.format(vault=home.vault), env=env, code=1)

    assert len(result.stderr.splitlines()) == 2
    assert {path for path in set(home.root.rglob("*.*")) - before if "db" not in path.parts} == set()
    if path == "2_knowledges/x.md":
        assert "Cannot write to `2_knowledges/`, a curator-only tier: 2_knowledges/x.md" in result.stderr


@pytest.mark.parametrize(
    "command", [["memory", "read"], ["memory", "rm"], ["memory", "update", "--content", "x"], ["archive"]]
)
def test_nobody_reaches_outside_the_vault(home, akw, command):
    (home.vault / "2_knowledges/link.md").symlink_to(home.data / "db/journal.db")

    for path in ("../db/journal.db", "2_knowledges/link.md"):
        assert "outside the vault" in akw(*command, path, code=1).stderr
    assert home.json("doctor")["ok"]


def test_no_path_escapes_the_guard(home, akw):
    (home.vault / "1_drafts/up").symlink_to("..")
    (home.vault / "1_drafts/out").symlink_to(home.data)
    (home.vault / "1_drafts/loop").symlink_to("loop")
    pieces = [
        "1_drafts",
        "2_knowledges",
        "_archived",
        "_ARCHIVED",
        "..",
        ".",
        "",
        "up",
        "out",
        "loop",
        "memory",
        "x.md",
        "~",
        "\0",
    ]

    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=6), st.sampled_from("/\\"))
    def check(parts, separator):
        try:
            guard.check_draft(path := guard.resolve(str(home.vault), separator.join(["1_drafts", *parts])))
        except AkwError:
            return
        real = os.path.realpath(home.vault / path).lower()
        assert real.startswith(f"{home.vault}/1_drafts/".lower())
        assert not real.startswith(f"{home.vault}/1_drafts/_archived/".lower())

    check()


@pytest.mark.parametrize(
    "command",
    [
        "memory update {} --content x",
        "memory rm {}",
        "memory undo",
        "archive {}",
        "maintain purge",
        "project ignore",
        "skill link",
    ],
)
def test_a_curators_command_is_refused_to_an_agent(home, akw, command):
    home.write(RULE, "Rule.")

    assert "--as-curator" in akw(*command.format(RULE).split(), env=AGENT, code=1).stderr
    assert home.read(RULE) == "Rule."


def test_an_agent_may_act_as_curator_when_told_to_or_inside_the_vault(home, akw):
    home.write(RULE, "Rule.")
    akw("memory", "update", RULE, "--content", "Told.", "--as-curator", env=AGENT)
    akw("memory", "update", RULE, "--content", "Inside.", env=AGENT, cwd=home.vault)

    assert [edit["actor"] for edit in home.json("memory", "history")] == ["claude", "claude"]
