import json
import sqlite3

from support import FIXTURES, properties
from text_order import in_order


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
    assert in_order(draft, "# Why does the pelican", "`src/pool.py`", "^turn-1", "\nIt runs out of", "make test")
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

    assert in_order(first, "- `retry.py`", "\nAdded retry.py with LIMIT = 5.", "ls missing.txt  # failed")
    assert {properties(draft)["group_id"][:8] for draft in (first, second, third, fourth)} == {"928bc47b"}
    assert "task-notification" not in third
    assert "retry.py looks fine" not in third
    assert "summary at a compaction\n> Wrote retry.py, raised the limit to 5." in third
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


def test_an_event_that_arrives_twice_is_stored_once(home):
    session = home.session()
    session.prompt("only once")
    session.send("UserPromptSubmit", prompt="only once")
    session.send("Interrupt")
    session.end()

    conversation = home.draft().partition("## Conversation")[2]
    assert (conversation.count("only once"), conversation.count("*Interrupted.*")) == (1, 1)


def test_an_event_that_a_later_release_spooled_is_stored(home, akw):
    event = {"kind": "record", "agent": "claude", "group_id": "later", "folder": str(home.project), "added": 1}
    (home.data / "db/spool").mkdir(exist_ok=True)
    (home.data / f"db/spool/{1:020}-1.json").write_text(json.dumps(event | {"entries": [["prompt", "A heron", ""]]}))

    assert len(home.found("heron")) == 1
