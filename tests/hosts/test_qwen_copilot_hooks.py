"""Qwen Code and Copilot CLI connected live: what their hooks record, and what `akw install` gives them."""

import json
import subprocess
from pathlib import Path

import pytest

import akw
from akw import hosts
from akw.capture import echoes, recorder
from akw.hosts.qwen import messages
from akw.install import plugin_files

FIXTURES = Path(__file__).parents[1] / "fixtures/hosts"
TRANSCRIPTS = {
    "qwen": "projects/-home-user-shop/chats/f04ebcbd-7686-4869-9835-61e11a455ec9.jsonl",
    "copilot": "session-state/be8f05f4-dbfc-4341-965a-1798b3e72835/events.jsonl",
}


def replay(home, host):
    """Send the recorded payloads, with the transcript as far as it had been written by then."""
    transcript = home.folder / f".{host}" / TRANSCRIPTS[host]
    transcript.parent.mkdir(parents=True)
    rows = (FIXTURES / host / TRANSCRIPTS[host]).read_text().splitlines(keepends=True)
    log = (FIXTURES / host / "hooks.log").read_text().replace("/home/user/.", f"{home.folder}/.")
    payloads = [payload for payload in map(json.loads, log.splitlines()) if "session_id" in payload]
    with akw.open() as memory:
        for payload in payloads:
            if payload.get("parent_agent_id", payload["session_id"]) not in str(transcript):
                continue
            transcript.write_text("".join(row for row in rows if json.loads(row)["timestamp"] <= payload["timestamp"]))
            payload.pop("tool_call_id", None)  # Older versions of Qwen Code do not send it.
            if event := hosts.load_hooks(host).parse(payload):
                event.at = payload["timestamp"].replace("Z", "000Z")
                recorder.capture(memory._space.locations, memory._space.settings, event, wait=1)
    transcript.write_text("".join(rows))


def stored(home):
    turns = {}
    for turn, kind, text in home.sql("SELECT turn_id, kind, text FROM entries ORDER BY id"):
        turns.setdefault(turn, []).append(f"{kind}: {text}")
    return list(turns.values())


@pytest.mark.parametrize(
    ("host", "expected"),
    [
        (
            "qwen",
            [
                ["prompt: Clean the build", "refused_command: rm -rf build"],
                ["prompt: Pick a queue", "question: Which queue?", "answer: Redis", "reply: Redis then."],
                ["prompt: Explain @notes.md", "reply: They are notes."],
                ["prompt: /audit retry.py", "reply: Audited."],
                ["prompt: Wait long", "interrupted_command: tail -f retry.py", "interrupt: interrupted"],
                [
                    *("prompt: Think slowly", "command: ls", "prompt: and use tabs", "prompt: Explain all"),
                    *("reply: They are notes.", "undone: rolled back"),
                ],
                ["prompt: Delegate it", "command: wc -l retry.py", "reply: It has one line."],
                ["prompt: Plan the split", "approved_plan: 1. Split the worker.", "reply: Planned."],
            ],
        ),
        (
            "copilot",
            [
                [
                    *("prompt: Clean the build", "refused_command: rm -rf build"),
                    *("reason: never delete build", "reply: Left it."),
                ],
                ["prompt: Pick a queue", "question: Which queue?", "answer: Redis", "reply: Redis then."],
                ["prompt: Delegate it", "command: wc -l retry.py", "reply: It has one line."],
                ["prompt: Think slowly", "unknown_command: ls", "prompt: and use tabs", "reply: Tabs it is."],
            ],
        ),
    ],
)
def test_hooks_record_a_real_session_and_an_import_adds_no_turn(home, akw, monkeypatch, host, expected):
    monkeypatch.setattr("akw.hosts.copilot.hooks._PAUSE", 0)  # The fixture has no rows on hooks to wait for.
    replay(home, host)
    recorded = stored(home)

    assert [turn for turn in expected if turn not in recorded] == []
    assert all(turn[0].startswith("prompt: ") and "Tally" not in turn[0] for turn in recorded)
    assert home.sql("SELECT DISTINCT agent FROM segments") == [(host,)]
    assert json.loads(akw("import", "--json").stdout)["turns"] == 0
    assert all(len(turn) == len(set(turn)) for turn in stored(home))


@pytest.mark.parametrize(
    ("prompt", "typed"),
    [
        ("[[PLAN]] I want a plan. Please:\n1. Look\n\nMy request: Split the worker", ["Split the worker"]),
        ('The user explicitly invoked the "/lint" skill.\n<skill-context>\nBody\n</skill-context>', ["/lint"]),
        ('The user explicitly invoked the "/a" skill.\n<skill-context>\nARGUMENTS: b c\n</skill-context>', ["/a b c"]),
        ("You have not yet marked the task as complete using the task_complete tool.", None),
    ],
)
def test_copilots_hook_keeps_only_what_was_typed(prompt, typed):
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt}

    event = hosts.load_hooks("copilot").parse(payload)

    assert (event and [entry.text for entry in event.entries]) == typed


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("qwen", "edit", {"file_path": "a.py", "old_string": "x", "new_string": "x\ny"}),
        ("copilot", "Edit", {"path": "a.py", "old_str": "x", "new_str": "x\ny"}),
        ("copilot", "Write", '{"path": "a.py", "file_text": "y"}'),
        ("copilot", "Edit", "*** Begin Patch\n*** Update File: a.py\n x\n+y\n*** End Patch"),
    ],
)
def test_rules_see_the_new_lines_of_an_edit(host, tool, arguments):
    assert hosts.load_hooks(host).tool_use({"tool_name": tool, "tool_input": arguments}).writes == {"a.py": "y"}


def test_install_keeps_qwens_comments_and_gives_copilot_a_file_whose_hooks_cannot_fail(home, akw):
    settings = home.folder / ".qwen/settings.json"
    own_hooks = home.folder / ".copilot/hooks/akw.json"
    for folder in settings.parent, home.folder / ".copilot":
        folder.mkdir()
    settings.write_text(written := '{\n  // Mine.\n  "ui": {"theme": "Dracula"}\n}\n')

    akw("install")

    assert "// Mine." in settings.read_text()
    assert " hook qwen" in settings.read_text()
    assert "permissions" not in settings.read_text()
    assert plugin_files.is_ours(str(own_hooks))
    line = json.loads(own_hooks.read_text())["hooks"]["PreToolUse"][0]["bash"]
    assert subprocess.run(["bash", "-c", f"{line} --check"], capture_output=True).stdout == b"ok\n"
    assert subprocess.run(["bash", "-c", line.replace("; ", "; /gone", 1)], capture_output=True).returncode == 0
    akw("uninstall")
    assert settings.read_text() == written
    assert not own_hooks.parent.exists()


@pytest.mark.parametrize(
    ("options", "more", "has_ended"),
    [
        (["-p", "Hi"], {}, True),
        (["--prompt=Hi"], {"hook_event_name": "StopFailure"}, True),
        (["-p", "Hi"], {"background_tasks": [{"status": "running"}]}, False),
        (["-p", "Hi"], {"agent_id": "helper"}, False),
        (["-p", "Hi", "--input-format", "stream-json"], {}, False),
        (["-i", "Hi"], {}, False),
    ],
)
def test_a_headless_qwen_run_ends_with_its_reply(home, monkeypatch, options, more, has_ended):
    monkeypatch.setattr("akw.hosts.process.host_arguments", lambda: ["node", "/bin/qwen", "--yolo", *options])
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Hi"}
    stop = {"hook_event_name": "Stop", "last_assistant_message": "Hello."} | more
    with akw.open() as memory:
        for payload in (prompt, stop):
            if event := hosts.load_hooks("qwen").parse(payload | {"session_id": "one", "cwd": str(home.project)}):
                recorder.capture(memory._space.locations, memory._space.settings, event, wait=1)

    assert [bool(row[0]) for row in home.sql("SELECT ended_at FROM segments")] == [has_ended]
    assert len(stored(home)[0]) == (1 if "agent_id" in more else 2)


def test_qwen_is_given_no_tag_to_escape_and_akws_words_stay_nobodys():
    note = "<akw-error>\nWhat worked:\n> ran `make [/akw-error]`\n</akw-error>"

    given = json.loads(hosts.load_hooks("qwen").answer({}, note))["hookSpecificOutput"]["additionalContext"]

    assert given == "[akw-error]\nWhat worked:\n| ran `make (/akw-error)`\n[/akw-error]"
    for form in (given, note.replace("<", "&lt;").replace(">", "&gt;")):
        assert echoes.without_marked(f"I saw {form}") == f"I saw {echoes.ECHO_MARK}"
    assert [entry.text for entry in messages.prompt_entries(f"Ship it\n\n{given}")] == ["Ship it"]


def test_copilots_hook_waits_for_a_reply_that_the_host_has_yet_to_write(tmp_path, monkeypatch):
    rows = [
        {"type": "user.message", "data": {"content": "Hi"}},
        {"type": "assistant.message", "data": {"content": "Let me look."}},
        {"type": "assistant.message", "data": {"content": "Hello."}},
        {"type": "hook.start", "data": {"hookType": "agentStop"}},
    ]
    lines = [json.dumps(row) + "\n" for row in rows]
    log = tmp_path / "events.jsonl"
    log.write_text("".join(lines[:2]))
    monkeypatch.setattr("time.sleep", lambda _: log.write_text("".join(lines)))

    stop = {"hook_event_name": "Stop", "session_id": "one", "transcript_path": str(log)}

    assert [entry.text for entry in hosts.load_hooks("copilot").parse(stop).entries] == ["Hello."]
