import json

import pytest
from old_sessions import call, refusal, result
from recording import say
from support import FIXTURES, properties
from transcripts import claude_rows, claude_transcript, turns, write_lines

HOSTS = FIXTURES / "hosts"


def test_a_fork_and_a_resumed_copy_count_once(home):
    home.akw("import", HOSTS / "claude-transcript-fork.jsonl", HOSTS / "claude-transcript-original.jsonl")
    original = claude_transcript(home, "first", "Question", "Answer")
    copied = [json.loads(line) | {"sessionId": "second"} for line in original.read_text().splitlines()]
    write_lines(
        original.with_name("second.jsonl"),
        [*copied, *claude_rows("second", home.project, [("user", "More")], "2026-05-05")],
    )
    home.akw("import")

    assert [prompt for prompt, _ in turns(home, "4546")] == ["Why five, again?"]
    assert ("Show the group", "Shown.") in turns(home, "928b")
    assert (turns(home, "first"), turns(home, "second")) == ([("Question", "Answer")], [("More", None)])


@pytest.mark.parametrize(
    ("host", "hooks", "transcripts"),
    [
        ("claude", "claude-headless.jsonl", ["claude-transcript-original.jsonl", "claude-transcript-fork.jsonl"]),
        ("claude", "claude-interactive.jsonl", ["claude-transcript-interactive.jsonl"]),
        ("codex", "codex-hooks.jsonl", ["codex-rollout-tui.jsonl", "codex-rollout-exec.jsonl"]),
        ("gemini", "gemini-hooks.jsonl", ["gemini-chat.jsonl"]),
    ],
)
def test_a_session_that_was_captured_live_is_stored_once(home, akw, host, hooks, transcripts):
    for line in (HOSTS / hooks).read_text().splitlines():
        home.hook(json.loads(line), host)
    query = "SELECT turn_id, text FROM entries WHERE kind = 'prompt' OR (kind = 'reply' AND text <> 'Starting it.')"
    query += " ORDER BY turn_id, id"
    before, drafts = home.sql(query), len(home.drafts())

    done = home.json("import", *(HOSTS / name for name in transcripts))

    assert (done["sessions"], done["turns"], done["skipped"]) == (0, 0, [])
    assert (home.sql(query), len(home.drafts())) == (before, drafts)
    assert len(before) >= 4
    assert home.json("doctor")["ok"]


def test_import_fills_in_what_the_hooks_missed_in_its_place(home):
    session = home.session("s")
    session.turn("one", "1")
    session.prompt("three")
    session.end()
    claude_transcript(home, "s", "zero", "0", "one", "1", "two", "2", "three", "3", "one", "again")

    home.akw("import")

    assert turns(home, "s") == [("zero", "0"), ("one", "1"), ("two", "2"), ("three", "3"), ("one", "again")]
    assert properties(home.draft())["turn_count"] == 5


def test_a_later_import_settles_a_running_turn(home):
    path = home.root / "s.jsonl"
    queued = {"type": "queue-operation", "operation": "enqueue", "content": "Now deploy"}
    again = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "faster"}}
    messages = [
        ("user", "Test it"),
        call("c", "make"),
        result("c", "ok"),
        ("assistant", "Green."),
        ("user", "Now deploy"),
    ]
    rows = list(claude_rows("s", home.project, messages))
    home.akw("import", write_lines(path, [*rows[:2], again, queued]))

    title = {"type": "custom-title", "customTitle": "Release"}
    home.akw("import", write_lines(path, [*rows[:2], again, queued, rows[2], again, *rows[3:], title]))

    assert home.sql("SELECT turn_id, kind, text FROM entries ORDER BY turn_id, id") == [
        (1, "prompt", "Test it"),
        (1, "prompt", "faster"),
        (1, "command", "make"),
        (1, "prompt", "faster"),
        (1, "reply", "Green."),
        (2, "prompt", "Now deploy"),
    ]
    assert "# Release\n" in home.draft()


def test_a_refusal_and_a_rollback_find_the_turn_that_hooks_recorded(home):
    say(home, "s", "Clear it", "Left alone.", end=True)
    root = {"parentUuid": "root"}
    messages = [("user", "Clear it", root), call("c", "rm x"), refusal("c", "No"), ("assistant", "Left alone.")]

    home.akw(
        "import", write_lines(home.root / "s.jsonl", claude_rows("s", home.project, [*messages, ("user", "Hi", root)]))
    )

    kinds = [kind for (kind,) in home.sql("SELECT kind FROM entries ORDER BY turn_id, id")]
    assert kinds == ["prompt", "refused_command", "reason", "reply", "undone", "prompt"]
