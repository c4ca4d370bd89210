"""What `akw import` reads from Qwen Code and Copilot CLI."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from transcripts import write_lines

from akw import hosts
from akw.hosts import history_files, transcript

FIXTURES = Path(__file__).parents[1] / "fixtures/hosts"
QWEN_CHATS = FIXTURES / "qwen/projects/-home-user-shop/chats"
COPILOT_SESSIONS = FIXTURES / "copilot/session-state"
BACKOFF = [
    "prompt: Add a backoff",
    "reply: I will write it.",
    "file: /home/user/shop/backoff.py",
    "failed_command: python3 -c 'import redis'",
    "exit_code: 1",
    "error_lines: ModuleNotFoundError: No module named 'redis'",
    "reply: Added backoff.py.",
]


def read(host, path):
    """A transcript's session, and what each of its turns holds."""
    turns = list(transcript.turns(hosts.load_history(host).read(str(path), pytest.fail)))
    return turns[0].session, [[f"{entry.kind}: {entry.text}" for entry in turn.entries] for turn in turns]


def host_of(path):
    found = history_files.identify(history_files.Source(str(path)))
    return found and found.host


def event(kind, **data):
    return {"type": kind, "data": data}


def test_a_qwen_chat_gives_the_persons_words_and_what_the_tools_did():
    scripted, interactive = sorted(QWEN_CHATS.iterdir())
    session, turns = read("qwen", interactive)

    assert read("qwen", scripted)[1] == [BACKOFF]
    assert (session.title, session.folder) == ("Queue work", "/home/user/shop")
    assert turns.pop(6)[1].startswith("error: 400 ")
    assert turns[:13] == [
        ["prompt: Clean the build", "refused_command: rm -rf build"],
        ["prompt: Pick a queue", "question: Which queue?", "answer: Redis", "reply: Redis then."],
        ["prompt: Delegate it"],
        ["prompt: and use tabs", "reply: Tabs it is."],
        ["prompt: Explain @notes.md", "reply: They are notes."],
        ["prompt: /audit retry.py", "reply: Audited."],
        ["prompt: Wait long", "interrupted_command: tail -f retry.py", "interrupt: interrupted"],
        [
            "prompt: Think slowly",
            "command: ls",
            "prompt: and use tabs",
            "prompt: Explain all",
            "reply: They are notes.",
        ],
        ["undone: rolled back"],
        ["compaction: Added a backoff."],
        ["prompt: Delegate it", "command: wc -l retry.py", "reply: It has one line."],
        ["prompt: Explain the fork", "reply: They are notes."],
        ["prompt: Plan the split", "approved_plan: 1. Split the worker.", "reply: Planned."],
    ]


def test_a_copilot_session_gives_the_persons_words_and_what_the_tools_did():
    scripted, interactive = sorted(COPILOT_SESSIONS.glob("*/events.jsonl"))
    script, script_turns = read("copilot", scripted)
    session, turns = read("copilot", interactive)

    assert (script.scripted, script.title, script_turns) == (True, "", [BACKOFF])
    assert (session.scripted, session.title, session.folder) == (False, "Queue work", "/home/user/shop")
    assert session.remote == "https://github.com/acme/shop"
    assert [turn for turn in turns if not turn[0].startswith("compaction")] == [
        ["prompt: Clean the build", "refused_command: rm -rf build", "reason: never delete build", "reply: Left it."],
        ["prompt: Pick a queue", "reply: Redis then."],
        ["prompt: Delegate it", "command: wc -l retry.py", "reply: It has one line."],
        ["prompt: Think slowly", "prompt: and use tabs", "command: ls", "reply: Tabs it is."],
        ["prompt: Explain @notes.md", "reply: They are notes."],
        ["prompt: Break now", "error: 400 scripted failure"],
        ["prompt: Wait long", "reply: Waited.", "unknown_command: tail -f retry.py"],
        ["prompt: Pick a queue", "question: Which queue?", "answer: Redis", "reply: Redis then."],
        ["prompt: Think slowly", "command: ls", "reply: Thought."],
        ["prompt: Wait long", "interrupted_command: tail -f retry.py", "interrupt: interrupted"],
    ]


def test_what_the_hosts_write_in_the_users_role_is_not_the_users(tmp_path):
    def user(*parts, **fields):
        return {"type": "user", "message": {"parts": [{"text": part} for part in parts]}, **fields}

    reply = {"type": "assistant", "message": {"parts": [{"text": "Hm.", "thought": True}, {"text": "Done."}]}}
    context = "<qwen:user-prompt-submit-context>\nSee a page.\n</qwen:user-prompt-submit-context>"
    write_lines(tmp_path / "q.jsonl", [user("Go", context), reply, user("Check CI", subtype="cron"), reply])
    write_lines(
        tmp_path / "c.jsonl",
        [
            event("user.message", content="[[PLAN]] Go\n<reminder>Use the todo list.</reminder>"),
            event("user.message", content="Always lint.", source="skill-lint"),
            event("assistant.message", content="Done."),
            event("user.message", content="Check CI", source="schedule-1"),
            event("assistant.message", content="Done."),
        ],
    )

    for host, path in ("qwen", tmp_path / "q.jsonl"), ("copilot", tmp_path / "c.jsonl"):
        assert host_of(path) == host
        assert read(host, path)[1] == [["prompt: Go", "reply: Done."], ["reply: Done."]]


def test_an_older_qwen_chat_is_not_geminis_and_finds_its_folder_by_its_hash(tmp_path):
    ran = "Command: make\nOutput: make: *** No rule to make target 'all'.\nError: (none)\nExit Code: 2\nSignal: (none)"
    result = [{"functionResponse": {"response": {"output": ran}}}]
    calls = [
        {"id": "1", "name": "edit", "args": {"file_path": "/srv/shop/src/a.py"}, "status": "success"},
        {"id": "2", "name": "run_shell_command", "args": {"command": "make"}, "status": "success", "result": result},
    ]
    for speaker in "qwen", "gemini":
        messages = [{"type": "user", "content": "Build"}, {"type": speaker, "content": "No rule.", "toolCalls": calls}]
        chat = {"sessionId": "s", "projectHash": hashlib.sha256(b"/srv/shop").hexdigest(), "messages": messages}
        (tmp_path / f"{speaker}.json").write_text(json.dumps(chat, indent=2))
        assert host_of(tmp_path / f"{speaker}.json") == speaker

    session, (turn,) = read("qwen", tmp_path / "qwen.json")

    assert (session.id, session.folder) == ("s", "/srv/shop")
    assert turn[:4] == ["prompt: Build", "reply: No rule.", "file: /srv/shop/src/a.py", "failed_command: make"]


def test_no_transcript_is_taken_for_another_hosts(tmp_path):
    quoting = {"type": "tool_use", "input": {"type": "user.message", "message": {"parts": []}, "systemPayload": 1}}
    write_lines(tmp_path / "claude.jsonl", [{"type": "assistant", "message": {"content": [quoting]}}])
    pasted = {"sessionId": "s", "type": "user", "message": {"role": "user", "parts": [{"text": "log " * 30_000}]}}
    write_lines(tmp_path / "qwen.jsonl", [pasted])
    named = [*tmp_path.glob("*.jsonl"), *FIXTURES.glob("*-transcript-*"), *FIXTURES.glob("*-rollout-*")]

    for path in [*named, FIXTURES / "gemini-chat.jsonl"]:
        assert host_of(path) == path.stem.partition("-")[0], path
    assert {host_of(path) for path in QWEN_CHATS.iterdir()} == {"qwen"}
    assert {host_of(path) for path in COPILOT_SESSIONS.glob("*/events.jsonl")} == {"copilot"}


def test_import_finds_every_format_and_counts_forks_and_migrated_sessions_once(home, akw):
    shutil.copytree(FIXTURES / "qwen/projects", home.folder / ".qwen/projects")
    shutil.copytree(COPILOT_SESSIONS, home.folder / ".copilot/session-state")
    chat = min(home.folder.glob(".qwen/projects/*/chats/*"))
    chat.with_suffix(".runtime.json").write_text('{"pid": 1}')
    copied = [json.loads(line) | {"sessionId": "fork", "forkedFrom": {}} for line in chat.read_text().splitlines()]
    write_lines(chat.with_stem("fork"), [*copied, {"type": "user", "message": {"parts": [{"text": "Add jitter"}]}}])
    log = min(home.folder.glob(".copilot/session-state/*/events.jsonl"))
    start = event("session.start", sessionId="fork2") | {"timestamp": "2027-01-01T00:00:00Z"}
    copied = [start, *map(json.loads, log.read_text().splitlines()[1:]), event("user.message", content="Add a cap")]
    write_lines(log.parent.with_name("fork2") / "events.jsonl", copied)
    failed = {"name": "bash", "arguments": {"command": "make"}}
    failed["result"] = {"type": "success", "log": "make: *** Error 1\n<exited with exit code 2>"}
    timeline = [
        {"id": "1", "type": "user", "text": "Build the pelican", "timestamp": "2025-10-01T10:00:00Z"},
        {"id": "2", "type": "tool_call_completed", "callId": "c", **failed},
        {"id": "3", "type": "copilot", "text": "It fails."},
    ]
    oldest = {"sessionId": "old", "startTime": "2025-10-01T10:00:00Z", "chatMessages": [], "timeline": timeline}
    oldest_file = home.folder / ".copilot/history-session-state/session_old_1.json"
    write_lines(oldest_file, [oldest])
    migrated = [event("session.import_legacy", legacySession=oldest), event("user.message", content="Mend it")]
    write_lines(home.folder / ".copilot/session-state/old.jsonl", migrated)
    (log.parent / "session.db").write_text("SQLite format 3\0")

    first = json.loads(akw("import", "--json").stdout)
    copy = shutil.copytree(home.folder, home.root / "copy", ignore=shutil.ignore_patterns(".agent-knowledge"))
    again = json.loads(akw("import", "--json", str(copy)).stdout)

    assert (first["files"], first["turns"], first["skipped"]) == (8, (15 + 1) + (11 + 1 + 2), [])
    assert (again["turns"], again["skipped"]) == (0, [])
    assert read("copilot", oldest_file)[1][0][:3] == [
        "prompt: Build the pelican",
        "failed_command: make",
        "exit_code: 2",
    ]
