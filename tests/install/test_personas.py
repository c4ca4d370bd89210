import tomllib

import pytest
from support import properties

from akw.base.locations import Locations
from akw.doctor import persona_checks
from akw.workspace import Workspace

PAGE = "3_intelligences/agents/eng/reviewer.md"
STYLED = """\
---
name: Code Reviewer
description: "Reviews: slowly"
tags: [review]
tools: Read, Grep, Bash(git diff *), mcp__docs__find
disallowedTools: [Bash]
color: blue
model: sonnet
temperature: 0.2
---
Look in ${HOME}.
"""
FILES = {
    "claude": ".claude/agents/reviewer.md",
    "codex": ".codex/agents/reviewer.toml",
    "gemini": ".gemini/agents/reviewer.md",
    "opencode": ".config/opencode/agents/reviewer.md",
}


@pytest.fixture
def given(home, akw):
    """Where each host keeps the persona."""
    home.write(PAGE, STYLED)
    paths = {host: home.folder / name for host, name in FILES.items()}
    for path in paths.values():
        path.parent.mkdir(parents=True)
    return paths


def faults():
    with Workspace(Locations.find()) as space:
        checks = [check for check in persona_checks.every(space) if check.status != "ok"]
    return {check.name.removesuffix(" personas"): check.status for check in checks}


def test_each_host_gets_only_what_it_accepts_and_uninstall_takes_it_away(home, akw, given):
    akw("agent", "link", "reviewer")

    assert given["claude"].resolve() == home.vault / PAGE
    assert tomllib.loads(given["codex"].read_text())["sandbox_mode"] == "read-only"
    assert properties(given["gemini"].read_text()) == {
        "name": "code-reviewer",
        "description": "Reviews: slowly",
        "tools": ["read_file", "grep_search"],
        "temperature": 0.2,
    }
    assert given["gemini"].read_text().endswith("---\nLook in $\\{HOME}.\n")
    assert properties(given["opencode"].read_text()) == {
        "description": "Reviews: slowly",
        "mode": "subagent",
        "temperature": 0.2,
        "permission": dict.fromkeys(["glob", "edit", "bash", "webfetch", "websearch", "task"], "deny"),
    }
    assert {each["state"] for each in home.json("agent", "link", "reviewer")} == {"unchanged"}
    akw("uninstall")
    assert [path for path in given.values() if path.parent.exists()] == []


@pytest.mark.parametrize("mend", ["doctor --fix", "install", "agent link reviewer"])
def test_links_from_an_earlier_release_are_found_and_mended(home, akw, given, mend):
    akw("install")
    for host in ("claude", "gemini", "opencode"):
        given[host].symlink_to(home.vault / PAGE)
    assert faults() == {"gemini": "problem", "opencode": "problem"}

    akw(*mend.split())

    assert faults() == {}
    assert [given[host].is_symlink() for host in ("claude", "gemini", "opencode")] == [True, False, False]
    assert (home.vault / PAGE).read_text() == STYLED


def test_copies_follow_their_page_and_nobodys_words_are_lost(home, akw, given):
    given["codex"].write_text("name = 'theirs'")
    assert "left alone" in akw("agent", "link", "reviewer", code=1).stderr
    edited = given["gemini"].read_text() + "My own line.\n"
    given["gemini"].write_text(edited)
    home.write(PAGE, STYLED + "Be brief.\n")
    assert faults() == {"gemini": "warning", "opencode": "warning"}

    akw("install")
    assert ("Be brief." in given["opencode"].read_text(), given["gemini"].read_text()) == (True, edited)
    moved = (home.vault / PAGE).rename(home.vault / "3_intelligences/agents/reviewer.md")
    akw("doctor", "--fix")
    assert (faults(), given["claude"].resolve()) == ({}, moved)
    assert "Be brief." in given["gemini"].read_text()

    moved.unlink()
    assert "its page is gone" in akw("doctor").stdout
    akw("install")
    left = [path.read_text() for each in given.values() for path in each.parent.iterdir()]
    assert left == ["name = 'theirs'", edited]
