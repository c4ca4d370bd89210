import json

import pytest
from proposals import RULE, propose

pytestmark = pytest.mark.usefixtures("akw")


def decide(home, path, status):
    (home.vault / path).write_text(home.read(path).replace("status: pending", f"status: {status}"))


def test_a_status_set_in_obsidian_is_applied_at_the_next_session_start(home):
    decide(home, propose(home)["path"], "accepted")
    decide(home, propose(home, "Never use Chrome")["path"], "Rejected")

    answer = json.loads(home.hook({"session_id": "s", "cwd": str(home.project), "hook_event_name": "SessionStart"}))

    assert "Promoted" in answer["systemMessage"]
    assert f"### {RULE}" in answer["hookSpecificOutput"]["additionalContext"]
    assert "applied" not in home.session("next").start()
    home.akw("memory", "undo")
    assert (home.json("review", "--apply"), len(home.json("review"))) == ([], 1)


def test_watch_applies_a_status(home):
    path = propose(home)["path"]
    with home.watching() as watcher:
        decide(home, path, "accepted")
        assert b"Promoted" in watcher.stdout.readline()
    assert "Promoted" in home.akw("review").stderr
