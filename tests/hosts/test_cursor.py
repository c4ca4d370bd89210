"""Cursor: its events at Claude Code's hook, and its history."""

import contextlib
import hashlib
import json
import os
import shutil

import pytest
from cursor_files import (
    called,
    chat_store,
    composer,
    editor_database,
    said,
    sent,
    tool_bubble,
    transcript,
    transcripts_folder,
)
from rule_calls import WORDS, write_rule

from akw.base.errors import Invalid
from akw.base.locations import Locations
from akw.hosts import senders
from akw.hosts.cursor import folders, history
from akw.journal import hook_errors

EMAIL = "someone@example.invalid"
ERROR = "ModuleNotFoundError: No module named 'heron'"
QUESTIONS = {"questions": [{"id": "q", "prompt": "Which port?", "options": [{"id": "a", "label": "8080"}]}]}


def send(home, name, generation="g1", **fields):
    """Run Claude Code's hook as Cursor does, from the folder of its settings."""
    common = {"conversation_id": "chat", "generation_id": generation, "cursor_version": "3.2", "user_email": EMAIL}
    payload = common | {"hook_event_name": name, "workspace_roots": [str(home.project)]} | fields
    return json.loads(home.hook(payload, cwd=home.folder) or "null")


def shell(command, **fields):
    return {"tool_name": "Shell", "tool_input": {"command": command}, "tool_use_id": command, "cwd": ""} | fields


def stored(home, group="chat"):
    """Each turn's entries, with paths from the project's folder."""
    query = """
        SELECT turns.id, kind, text FROM entries JOIN turns ON turns.id = turn_id
        JOIN segments ON segments.id = segment_id WHERE group_id = ? ORDER BY position, entries.id
    """
    turns = {}
    for turn, kind, text in home.sql(query, group):
        turns.setdefault(turn, []).append(f"{kind}: {text.removeprefix(f'{home.project}/')}")
    return list(turns.values())


def sessions(home):
    return home.sql("SELECT group_id, agent, folder, title, substr(started_at, 1, 16) FROM segments ORDER BY 1")


def test_its_events_are_recorded_and_answered_and_an_import_doubles_none(home, akw):
    write_rule(home)
    home.converse("Remember the pelican")
    failed = called("Shell", {"command": "pytest"}, "")
    path = transcript(home, "chat", [sent("Mend the tests"), *failed, said("Mended.\n\n[REDACTED]"), sent("Deploy")])
    first_turn = path.with_name("so-far.log")
    first_turn.write_text("".join(path.read_text().splitlines(keepends=True)[:3]))

    assert "pelican" in send(home, "sessionStart", session_id="chat")["additional_context"]
    send(home, "beforeSubmitPrompt", prompt="Mend the tests")
    refused = send(home, "preToolUse", **shell("npm install"))
    assert refused["permission"] == "deny"
    assert WORDS in refused["agent_message"]
    assert send(home, "preToolUse", **shell("pytest")) is None
    send(home, "postToolUse", **shell("pytest", tool_output=json.dumps({"exitCode": 1, "stderr": ERROR})))
    send(home, "postToolUseFailure", **shell("rm -r x", failure_type="permission_denied"))
    subagent = {"conversation_id": "child", "transcript_path": str(path.parent / "subagents/child.jsonl")}
    send(home, "beforeSubmitPrompt", prompt="A task for a subagent", **subagent)
    send(home, "afterFileEdit", file_path="app.py", **subagent)
    send(home, "stop", status="completed", transcript_path=str(first_turn))
    send(home, "afterAgentResponse", text="Mended.")
    send(home, "beforeSubmitPrompt", "g2", prompt="Deploy")
    os.utime(first_turn, (0, 0))
    send(home, "stop", "g2", status="completed", transcript_path=str(first_turn))
    send(home, "stop", "g2", status="aborted")
    for name in ("preCompact", "subagentStart", "afterAgentThought", "novel"):
        assert send(home, name, text="Some thought") is None
    send(home, "workspaceOpen", conversation_id=None)
    send(home, "sessionEnd")

    work = ["failed_command: pytest", "exit_code: 1", f"error_lines: {ERROR}", "refused_command: rm -r x"]
    expected = [
        ["prompt: Mend the tests", *work, "file: app.py", "reply: Mended."],
        ["prompt: Deploy", "interrupt: interrupted"],
    ]
    assert stored(home) == expected
    assert sessions(home)[0][:3] == ("chat", "cursor", str(home.project))
    assert home.json("import")["turns"] == 0
    assert stored(home) == expected
    assert hook_errors.recent(Locations(str(home.data))) == []
    assert home.files_holding(EMAIL) == []


def test_an_import_completes_a_run_of_which_hooks_saw_only_the_calls(home, akw):
    send(home, "postToolUse", "chat", **shell("make", tool_output='{"exitCode": 0, "output": ""}'))
    transcript(home, "chat", [sent("Build it"), *called("Shell", {"command": "make"}, ""), said("Built.")])

    akw("import")

    assert stored(home) == [["prompt: Build it", "command: make", "reply: Built."]]


def test_other_hosts_at_claude_codes_hook_are_passed_over_and_old_false_alarms_end(home, akw):
    copilot = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "timestamp": "2026-05-04", "prompt": "Hi"}
    assert home.hook(copilot) == home.hook({"sessionId": "s", "timestamp": 1, "toolName": "bash"}) == ""
    hook_errors.record(Locations(str(home.data)), "claude", Invalid("The event 'sessionStart' is unknown."))

    assert "Capture failed" not in home.session().start()
    assert [row[0] for row in sessions(home)] == ["session-1"]
    later_claude = copilot | {"transcript_path": "/home/user/.claude/projects/-shop/s.jsonl"}
    assert senders.resolve("claude", later_claude) == ("claude", later_claude)


def test_the_editors_conversations_of_every_version_are_imported_once(home, akw):
    user_folder = home.folder / ".config/Cursor/User"
    reason = {"reviewData": {"finalFeedbackText": "Keep the old table"}}
    opening = [
        {"type": 1, "text": "Mend @app.py", "createdAt": "2026-05-04T09:00:10Z"},
        tool_bubble("run_terminal_cmd", {"command": "pytest"}, {"output": ERROR, "exitCodeV2": 1}),
        tool_bubble("edit_file_v2", {"relativeWorkspacePath": "app.py"}),
        tool_bubble("search_replace", {"file_path": "missing.py"}, status="error"),
        tool_bubble("write", {"file_path": "drop.sql"}, userDecision="rejected", additionalData=reason),
        tool_bubble("ask_question", QUESTIONS, {"answers": [{"questionId": "q", "selectedOptionIds": ["a"]}]}),
        {"type": 2, "text": "Mended."},
    ]
    build = "Add a cache\n\nImplement the plan as specified, it is attached for your reference. Do NOT edit it."
    later = [{"type": 1, "text": build, "createdAt": "2026-05-04T09:30:00Z"}, {"type": 2, "text": "Cached."}]
    task = [{"type": 1, "text": "A task"}, tool_bubble("Shell", {"command": "ls"}, {"notInterrupted": True})]
    inline = [{"type": 1, "text": "Inline?"}, {"type": 2, "text": "Yes."}]
    identifier = {"uri": {"fsPath": str(home.project)}}
    values = (
        composer("chat", opening, name="Tests", createdAt=1777885200000)
        | composer("fork", opening + later, createdAt=1777886000000, workspaceIdentifier=identifier)
        | composer("child", task, createdAt=1777885220000, subagentInfo={"parentComposerId": "chat"})
        | {"composerData:old": {"conversation": inline, "createdAt": 1735722000000}, "composerData:empty": None}
        | {"bubbleId:chat:rolled-back": {"type": 1, "text": "Never mind"}}
    )
    tab = {"tabId": "tab", "lastSendTime": 1704099600000}
    tab["bubbles"] = [{"type": "user", "text": "Panel?"}, {"type": "ai", "rawText": "Yes."}]
    items = {
        "composer.composerData": {"allComposers": [{"composerId": "chat"}, {"composerId": "old"}]},
        "workbench.panel.aichat.view.aichat.chatdata": {"tabs": [tab]},
    }
    editor_database(user_folder / "workspaceStorage/unused/state.vscdb").close()
    editor_database(user_folder / "workspaceStorage/1/state.vscdb", items).close()
    (user_folder / "workspaceStorage/1/workspace.json").write_text(json.dumps({"folder": home.project.as_uri()}))
    edits = [*called("StrReplace", {"path": "missing.py"}, ""), *called("Write", {"path": "drop.sql"}, "")]
    for chat_id in ("chat", "fork"):
        transcript(home, chat_id, [sent("Mend @src/app.py"), *edits, said("Mended.")])
    login = {"cursorAuth/accessToken": "plain-login-token", "cursorAuth/cachedEmail": EMAIL}

    with contextlib.closing(editor_database(user_folder / "globalStorage/state.vscdb", login, values)) as db:
        imported = home.json("import")
        assert (imported["sessions"], imported["skipped"], imported["files_without_turns"]) == (4, [], [])
        assert stored(home) == [
            [
                *("prompt: Mend @app.py", "failed_command: pytest", "exit_code: 1", f"error_lines: {ERROR}"),
                *("file: app.py", "refused_file: drop.sql", "reason: Keep the old table"),
                *("question: Which port?", "answer: 8080", "reply: Mended.", "command: ls"),
            ]
        ]
        assert stored(home, "fork") == [["approved_plan: Add a cache", "reply: Cached."]]
        assert stored(home, "tab") == [["prompt: Panel?", "reply: Yes."]]
        longer = {"conversation": [*inline, {"type": 1, "text": "Inline?"}]}
        db.execute("INSERT INTO cursorDiskKV VALUES ('composerData:old', ?)", (json.dumps(longer),))
        assert home.json("import")["turns"] == 1

    assert stored(home, "old") == [["prompt: Inline?", "reply: Yes."], ["prompt: Inline?"]]
    assert sessions(home)[0] == ("chat", "cursor", str(home.project), "Tests", "2026-05-04T09:00")
    assert {row[2] for row in sessions(home)} == {str(home.project)}
    assert home.files_holding(EMAIL) == home.files_holding("plain-login-token") == []


@pytest.mark.parametrize("transcript_first", [False, True])
def test_a_chat_of_the_command_line_is_stored_once_with_its_results(home, akw, transcript_first):
    first = [
        said("<user_info>\nOS Version: linux\n</user_info>") | {"role": "user"},
        sent("Mend the tests"),
        *called("Shell", {"command": "pytest"}, f"Exit code: 1\n\nCommand output:\n\n```\n{ERROR}\n```\n\nDone."),
        *called("Write", {"path": str(home.project / "app.py")}, "Wrote it."),
        said("Mended."),
    ]
    second = [
        sent("Deploy", "1:05 PM"),
        *called("Shell", {"command": "ship"}, "Rejected: Not on Fridays", rejected={"reason": "Not on Fridays"}),
        *called("AskQuestion", QUESTIONS, "User questions responses:\nQuestion q: Selected option(s) a, freeform: TLS"),
        sent("Briefly inform the user about the task result and perform any follow-up actions.", "1:06 PM"),
        said("It is up."),
    ]
    summary = said("[Previous conversation summary]: Tests were mended.") | {"role": "user"}
    transcript(home, "chat", first + second)
    if transcript_first:
        akw("import")
    chats = home.folder / ".cursor/chats" / hashlib.md5(bytes(home.project)).hexdigest()
    chat_store(chats / "chat/store.db", [summary, first[-1], *second], archived=first, name="Tests")
    copy = shutil.copytree(home.folder / ".cursor", home.root / "copy")

    assert home.json("import", copy)["skipped"] == []
    assert home.json("import")["turns"] == 0

    assert stored(home) == [
        [
            *("prompt: Mend the tests", "failed_command: pytest", "exit_code: 1", f"error_lines: {ERROR}"),
            *("file: app.py", "reply: Mended."),
        ],
        [
            "prompt: Deploy",
            "refused_command: ship",
            "reason: Not on Fridays",
            "question: Which port?",
            "answer: 8080, TLS",
        ],
        ["reply: It is up."],
    ]
    assert sessions(home) == [("chat", "cursor", str(home.project), "Tests", "2026-05-04T09:00")]
    assert "Tests were mended." in home.draft()


def test_a_transcript_in_plain_text_gives_its_words_and_calls(home):
    project = home.root / "my shop.v2"
    project.mkdir()
    path = transcripts_folder(home, project) / "chat.txt"
    path.parent.mkdir(parents=True)
    path.write_text(
        "user:\n<user_query>\nAdd a user\n</user_query>\n\nassistant:\n[Thinking] Hm.\nLooking.\n"
        "[Tool call] Shell\n  command: cat <<E\nx\nE\n  description: Show\n\n[Tool result] Shell\n  x\n\n"
        "assistant:\nAdded:\nuser:\n  name: heron\n",
        newline="\r\n",
    )

    steps = [step for step in history.read(str(path), pytest.fail) if step.text]

    assert [step.text for step in steps] == ["Add a user", "Looking.", "cat <<E\nx\nE", "Added:\nuser:\n  name: heron"]
    assert steps[0].session.folder == str(project)
    assert history.recognises("/copies/chat.txt", path.read_text())
    assert not history.recognises("/copies/notes.txt", "user:\n  name: heron")


@pytest.mark.parametrize(
    ("name", "paths", "folder"),
    [
        ("Users-kim-code-my-shop", ["/etc/hosts", "/Users/kim/code/my-shop/a.py"], "/Users/kim/code/my-shop"),
        ("c-Users-kim-my-shop", ["C:\\Users\\kim\\my_shop\\a.py"], "C:\\Users\\kim\\my_shop"),
        ("Users-kim-code-my-shop", [], "my-shop"),
        ("empty-window", [], ""),
    ],
)
def test_the_folder_of_another_machines_transcript_is_told_from_its_flattened_name(name, paths, folder):
    assert folders.of_project(f"/copies/{name}", paths) == folder
