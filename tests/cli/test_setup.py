"""The screen that `akw setup`, and so `install.sh`, ends in."""

import re

import pytest
from transcripts import claude_rows, claude_transcript, write_lines

from akw.base.errors import Unavailable
from akw.install import demo

ERROR = "ModuleNotFoundError: No module named 'numpy'"


@pytest.fixture(autouse=True)
def quick_demo(monkeypatch):
    """The real one is slow, and has a test of its own."""
    shown = demo.Demo(*[""] * 6, "Use pnpm.", ["use pnpm"] * 2, ["a refusal"] * 2, ["an error note"] * 2)
    monkeypatch.setattr(demo, "run", lambda: shown)


def shell_call(call_id, command, output, *, failed=False):
    yield "assistant", [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": command}}]
    yield "user", [{"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}]


def write_history(home):
    for day in range(1, 4):
        messages = [
            ("user", f"Print report {day}"),
            *shell_call(f"a{day}", "python report.py", f"Exit code 1\n{ERROR}", failed=True),
            *shell_call(f"b{day}", "pip install numpy", "Installed"),
            *shell_call(f"c{day}", "python report.py", "Printed"),
            ("assistant", "It is printed. I will deploy now."),
            ("user", "No, we always drain the queue before a deploy."),
            ("assistant", "Understood."),
        ]
        rows = claude_rows(f"report-{day}", home.project, messages, f"2026-05-0{day}")
        write_lines(home.folder / f".claude/projects/-shop/report-{day}.jsonl", rows)
    claude_transcript(home, "pool", "Fix the redis connection pool leak", "The redis connection pool had a leak.")
    claude_transcript(home, "slip", "Fix the goleaser tag crash", "The goreleaser tag crash is gone.", day="2026-05-09")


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
