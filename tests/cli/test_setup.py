"""The screen that `akw setup`, and so `install.sh`, ends in."""

import re

import pytest
from shop_history import ERROR, write_history

from akw.base.errors import Unavailable
from akw.base.locks import locked
from akw.cli import findings_text
from akw.importer.findings import Findings, Said
from akw.install import demo
from akw.known_errors.list import KnownError


@pytest.fixture(autouse=True)
def quick_demo(monkeypatch):
    """The real one is slow, and has a test of its own."""
    shown = demo.Demo(*[""] * 6, "Use pnpm.", ["use pnpm"] * 2, ["a refusal"] * 2, ["an error note"] * 2)
    monkeypatch.setattr(demo, "run", lambda: shown)


def assert_one_screen(text):
    assert len(text.splitlines()) <= 23, text
    assert max(map(len, text.splitlines())) <= 80, text


@pytest.mark.parametrize("command", ["setup", "import"])
def test_with_history_it_ends_in_one_screen_about_that_history(home, command):
    write_history(home)
    (home.folder / ".codex").mkdir()

    shown = home.akw(command, cwd=home.folder).stdout

    assert_one_screen(shown)
    assert "5 sessions in 1 project: shop" in shown
    assert f"3 sessions  {ERROR}" in shown
    assert re.search(r"keep saying\n.*always drain the queue.*\(3 sessions\)", shown)
    assert "akw search redis connection pool leak\n" in shown
    assert "akw review" in shown.splitlines()[-1]
    assert ("approve akw's hooks" in shown) == (command == "setup")
    assert ("pre-approved and its skills linked" in shown) == (command == "setup")
    waiting = home.akw("review", cwd=home.folder).stdout
    assert ERROR in waiting
    assert "always drain the queue" in waiting


def test_with_no_history_it_shows_the_loop_and_an_upgrade_does_not(home):
    (home.folder / ".claude").mkdir()

    first, upgrade = home.akw("setup").stdout, home.akw("setup").stdout

    assert_one_screen(first)
    assert "a refusal" in first
    assert "an error note" in first
    assert "akw install --watch" in first
    assert len(upgrade.splitlines()) <= 5


def test_a_failure_is_the_last_thing_shown_and_stops_nothing_else(home, monkeypatch):
    def fail():
        raise Unavailable("The demo failed: no room.")

    monkeypatch.setattr(demo, "run", fail)
    write_history(home)
    (home.folder / ".claude/settings.json").write_text("{broken")

    result = home.akw("setup", code=1)

    assert "5 sessions" in result.stdout
    assert "Self-check passed" not in result.stdout
    assert "Claude Code could not be connected" in result.stderr
    assert "no room" in result.stderr


def test_an_upgrade_says_so_once_and_ends_in_the_next_step(home, akw):
    work = home.folder / ".claude-work"
    for folder in (work, home.folder / ".claude", home.folder / ".codex"):
        folder.mkdir()
    akw("install", "--host", "claude", env={"CLAUDE_CONFIG_DIR": str(work)})
    (home.data / "db/journal.db.backup-format-1").touch()  # Migrating 0.3.0's journal leaves this.

    with locked(str(home.data / "watch.lock"), wait=0, what="the socket"):
        upgrade = akw("setup", env={"PATH": ""})
        assert "An older `akw watch`" in akw("install").stderr

    assert upgrade.stdout.startswith("Upgraded")
    assert "Restart" in upgrade.stdout
    assert "An older `akw watch`" in upgrade.stdout
    assert "\nStart Codex" in upgrade.stdout
    assert upgrade.stdout.count("Its version was not found") == 1
    assert upgrade.stderr == ""
    assert "Upgraded" not in akw("setup").stdout


def test_a_fix_names_the_command_that_failed_and_a_heading_is_true_of_every_line():
    fixes = ["used `bun test` instead", "used `cat -v` instead of `cat -A`"]
    errors = [KnownError("no", ["no"], "shop", 2, "", "", "rtk bun test", True, fix, 2, "", 1, None) for fix in fixes]
    found = Findings({}, errors, [Said("Use pnpm", 3), Said("Use tabs", 1)], None, 4)

    shown = "\n".join(findings_text.lines(found, room=20))

    assert "used `bun test` instead of `rtk bun test`" in shown
    assert shown.count("rtk") == 1
    assert "Use tabs" in shown
    assert "keep saying" not in shown
