import json
import os
import signal
import sqlite3
import time
from pathlib import Path

import pytest
from support import FIXTURES, properties

from akw.capture import drafts


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def replay(home, name):
    for line in (FIXTURES / "hosts" / name).read_text().splitlines():
        home.hook(json.loads(line))
    assert home.json("doctor")["ok"]
    return [path.read_text() for path in home.drafts()]


def test_a_conversation_becomes_a_draft_that_is_found_and_briefed(home):
    session = home.session()
    session.start()
    session.prompt("Why does the pelican service restart?")
    session.tool("Edit", file_path=str(home.project / "src/pool.py"))
    session.tool("Bash", command="make test")
    session.reply("It runs out of file handles.")
    session.end()

    draft = home.draft()
    assert in_order(draft, "# Why does the pelican", "`src/pool.py`", "make test", "^turn-1", "\nIt runs out of")
    expected = {
        "group_id": "session-1",
        "session_id": "session-1",
        "project": "shop",
        "agent": "claude",
        "turn_count": 1,
    }
    assert expected.items() <= properties(draft).items()
    (hit,) = home.json("search", "pelican restarts")
    assert (hit["tier"], hit["project"], hit["session_id"]) == ("session_draft", "shop", "session-1")
    assert "pelican" in draft.splitlines()[hit["line"] - 1]
    assert "Ended: It runs out of file handles." in home.session("next").start()
    assert not list(home.project.iterdir())


def test_the_recorded_headless_sessions_give_a_draft_for_each_segment_with_turns(home, akw):
    first, second, third, fourth, fork, failed = replay(home, "claude-headless.jsonl")

    assert in_order(first, "- `retry.py`", "ls missing.txt  # failed", "\nAdded retry.py with LIMIT = 5.")
    assert {properties(draft)["group_id"][:8] for draft in (first, second, third, fourth)} == {"928bc47b"}
    assert "task-notification" not in third
    assert "retry.py looks fine" not in third
    assert "## Summary\n\nWrote retry.py, raised the limit to 5." in third
    assert properties(fork)["group_id"].startswith("4546fe4e")
    assert "*No reply was recorded.*" in failed


def test_the_recorded_interactive_session_keeps_every_turn_in_order(home, akw):
    draft, after_clear = replay(home, "claude-interactive.jsonl")

    conversation = draft.partition("## Conversation")[2]
    assert in_order(conversation, "Why five?", "Think slowly", "Also check the logs", "Job done.", "API Error: 500")
    assert in_order(conversation, "/standup retries", "*No prompt was recorded.*", "Noted.", "pasted line 0", "again?")
    assert properties(draft)["turn_count"] == 9
    assert properties(after_clear)["turn_count"] == 1


def test_interleaved_sessions_keep_each_reply_with_its_prompt(home):
    (home.root / "blog").mkdir()
    a, b = home.session("a"), home.session("b", home.root / "blog")
    a.prompt("question A")
    b.prompt("question B")
    b.reply("answer B")
    a.reply("answer A")
    a.end()
    b.end()

    first, second = (path.read_text() for path in home.drafts())
    assert [properties(text)["project"] for text in (first, second)] == ["shop", "blog"]
    assert ("answer A" in first, "answer B" in first, "answer B" in second) == (True, False, True)


def test_sixteen_processes_can_start_on_a_data_folder_that_does_not_exist(home):
    hooks = [home.start("hook", "claude") for _ in range(12)]
    searches = [home.start("search", "racing") for _ in range(4)]
    for number, hook in enumerate(hooks):
        payload = {"session_id": f"s{number}", "hook_event_name": "UserPromptSubmit", "prompt": f"racing {number}"}
        hook.stdin.write(json.dumps(payload).encode())
        hook.stdin.close()
        hook.stdin = None

    assert [(process.communicate()[1], process.returncode) for process in hooks + searches] == [(b"", 0)] * 16
    assert len(home.found("racing", "--limit", 20)) == 12
    assert not (home.data / "db/hook-failures.jsonl").exists()


@pytest.mark.parametrize(
    "stdin",
    [b"", b'{"prompt":', b"[]", b"\xff\xfe\x00", b'{"hook_event_name": "Novel", "session_id": "s"}', b"[" * 100_000],
    ids=["empty", "cut", "list", "binary", "unknown", "deep"],
)
def test_bad_input_never_blocks_and_leaves_a_trace(home, akw, stdin):
    ran = home.run("hook", "claude", stdin=stdin)

    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")
    assert "Capture failed 1 time" in akw("doctor", code=1).stdout
    assert "Capture failed 1 time" in home.session().start()
    assert "Capture failed" not in home.session("later").start()
    akw("doctor", "--dismiss")


@pytest.mark.parametrize("arguments", [["claude", "--novel"], ["emacs"], []])
def test_an_unknown_flag_or_host_exits_0(home, arguments):
    ran = home.run("hook", *arguments, stdin='{"hook_event_name": "Stop", "session_id": "s"}')

    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


def test_on_a_read_only_disk_the_agent_is_still_briefed_and_told(home):
    home.converse("Remember the heron")
    session = home.session("second", prefix=home.read_only())
    session.prompt("This one cannot be stored")

    briefing = session.start()
    assert "heron" in briefing
    assert "Capture failed" in briefing


def test_a_full_disk_blocks_nothing(home):
    home.data.mkdir()
    session = home.session(prefix=home.mounted(f"mount -t tmpfs -o size=8k tmpfs {home.data}"))
    session.turn("x" * 100_000)
    session.end()

    assert "hook failures" in [check["name"] for check in home.json("doctor", code=1)["checks"] if check["remedy"]]


def test_a_busy_journal_spools_events_and_loses_none(home):
    session = home.session()
    session.turn("first question")
    holder = sqlite3.connect(home.data / "db/journal.db")
    holder.execute("BEGIN IMMEDIATE")
    session.turn("about the osprey", "osprey answer")
    session.end()
    assert len(home.found("osprey")) == 1
    holder.close()

    assert len(home.found("osprey")) == 1
    assert in_order(home.draft().partition("## Conversation")[2], "first question", "about the osprey", "osprey answer")
    assert not list((home.data / "db/spool").iterdir())
    assert not (home.data / "db/hook-failures.jsonl").exists()


def test_half_an_emoji_and_a_nul_are_replaced(home):
    session = home.session()
    session.turn("broken", "half \ud83d and \0 here")
    session.turn("later", "whole 🐘")
    session.end()

    assert in_order(home.draft().partition("## Conversation")[2], "half \ufffd and \ufffd here", "whole 🐘")


def test_an_event_that_arrives_twice_is_stored_once(home):
    session = home.session()
    session.prompt("only once")
    session.send("UserPromptSubmit", prompt="only once")
    session.send("Interrupt")
    session.end()

    conversation = home.draft().partition("## Conversation")[2]
    assert (conversation.count("only once"), conversation.count("*Interrupted.*")) == (1, 1)


def test_a_session_that_never_ended_is_searched_and_briefed(home):
    session = home.session()
    for bird in ("wren", "robin", "finch"):
        session.turn(f"Tell me about the {bird}", f"The {bird} is small.")

    assert "did not end" in home.session("next").start()
    assert [len(home.found(bird)) for bird in ("wren", "robin", "finch")] == [1, 1, 1]


def test_a_reader_that_cannot_write_still_finds_a_session_that_never_ended(home):
    home.session().turn("Tell me about the wren")

    ran = home.run("search", "wren", "--json", prefix=home.read_only())

    assert [hit["session_id"] for hit in json.loads(ran.stdout)] == ["session-1"]
    assert home.drafts() == []


def test_an_empty_segment_gets_no_draft(home):
    session = home.session()
    session.start()
    session.end()

    assert home.found("session") == []
    assert home.drafts() == []


def test_killed_hooks_leave_no_process_and_lose_no_acknowledged_turn(home):
    acknowledged, started = [], []
    for number in range(200):
        payload = {"session_id": "s", "hook_event_name": "Stop", "prompt_id": str(number)}
        hook = home.start("hook", "claude", start_new_session=True)
        started.append(hook.pid)
        hook.stdin.write(json.dumps(payload | {"last_assistant_message": f"reply {number}."}).encode())
        hook.stdin.close()
        hook.stdin = None
        if number % 2:
            time.sleep(number / 5000)
            hook.send_signal(signal.SIGKILL)
        hook.communicate()
        acknowledged += [number] * (hook.returncode == 0)

    for group in started:
        with pytest.raises(ProcessLookupError):
            os.killpg(group, 0)
    draft = home.read(home.found("reply")[0])
    assert [number for number in acknowledged if f"reply {number}." not in draft] == []


def test_an_edited_draft_is_kept_and_later_turns_continue_it(home):
    session = home.session()
    session.turn("Tell me about the wren")
    draft = home.vault / home.found("wren")[0]
    draft.write_text(edited := draft.read_text() + "\nMy own remark.\n")
    session.turn("And the robin?")
    session.end()

    assert draft.read_text() == edited
    later = home.read(home.found("robin")[0])
    assert properties(later)["continues"] == f"[[{draft.stem}]]"
    assert "^turn-2" in later


def test_a_deleted_draft_stays_deleted(home):
    session = home.session()
    session.turn("Tell me about the wren")
    (home.vault / home.found("wren")[0]).unlink()
    session.end()

    assert home.drafts() == []


def test_a_long_segment_goes_on_several_pages(home, monkeypatch):
    monkeypatch.setattr(drafts, "PAGE_CHARS", 1000)
    session = home.session()
    for bird in ("wren", "robin", "finch"):
        session.turn(bird, "word " * 150)

    assert len({home.found(bird)[0] for bird in ("wren", "robin", "finch")}) == 3


@pytest.mark.parametrize("prompt", ["CON: a/b?", "修复用户身份验证的问题", "🐘", "x" * 500])
def test_two_segments_in_one_minute_get_distinct_portable_names(home, prompt):
    home.converse(prompt)
    home.converse(prompt)

    names = [path.name for path in home.drafts()]
    assert len(set(names)) == 2
    assert not any(set(name) & set('<>:"/\\|?*#^[]') or len(name.encode()) > 100 for name in names)


def test_the_agents_summary_beats_the_compaction_summary(home):
    session = home.session()
    session.turn("Fix the pool")
    session.send("PostCompact", compact_summary="<summary>The host's words.</summary>")
    assert "The host's words." in home.read(home.found("pool")[0])
    home.akw("group", "summary", "--content", "The agent's words.", env=session.shell)
    session.end()

    assert "## Summary\n\nThe agent's words.\n" in home.draft()
    assert "Ended: The agent's words." in home.session("next").start()


def test_a_summary_given_after_the_end_reaches_the_draft(home):
    home.converse("Fix the pool")
    home.akw("group", "summary", "-g", "sess", "--content-file", "-", stdin="Late words.")

    assert properties(home.draft())["summary"] == "Late words."
    assert "There is no group" in home.akw("group", "summary", "-g", "zz", "--content", "x", code=1).stderr


def test_repeats_of_the_briefing_and_of_hits_are_not_captured(home, akw):
    home.write("2_knowledges/rule.md", "---\npinned: true\n---\n# Packages\nAlways install packages with zanzibar.")
    for number in range(10):
        session = home.session(f"s{number}")
        briefing = session.start()
        shown = [briefing, akw("search", "zanzibar").stdout, akw("search", "zanzibar", "--json").stdout]
        session.prompt("What do you know?")
        session.tool("Bash", command="akw search zanzibar")
        session.reply("\n\n".join([*shown, "> **Always install packages with zanzibar.**", "My own words."]))
        session.end()

    assert home.found("zanzibar") == ["2_knowledges/rule.md"]
    assert all("My own words." in path.read_text() for path in home.drafts())


@pytest.mark.parametrize("way", ["variable", "name", "path", "vault", "broken settings"])
def test_an_opted_out_session_leaves_nothing(home, akw, way):
    home.configure(ignore={"name": ["Shop"], "path": [str(home.root)]}.get(way, []))
    if way == "broken settings":
        (home.data / "config.json").write_text('{"ignore": ["shop",]}')
    folder = home.vault / "2_knowledges" if way == "vault" else home.project
    home.converse("the albatross", folder=folder, env={"AKW_DISABLE": "1"} if way == "variable" else {})

    assert home.files_holding("albatross") == []


def test_recording_imports_only_light_modules(home):
    session = home.session()
    session.prompt("Start")
    payload = {"session_id": session.id, "hook_event_name": "Stop", "last_assistant_message": "Done."}

    ran = home.run("hook", "claude", stdin=json.dumps(payload), env={"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"click", "duckdb", "dataclasses", "typing", "subprocess", "yaml", "logging"}
    assert Path(home.data).stat().st_mode & 0o777 == 0o700


def test_a_command_that_only_searches_or_writes_a_page_is_not_recorded(home):
    session = home.session()
    session.prompt("Look into it")
    for command in ("akw search heron", 'akw propose "Herons; and more"', "akw status", "akw search raven && make"):
        session.tool("Bash", command=command)
    session.end()

    assert "```sh\nakw status\nakw search raven && make\n```" in home.draft()
