"""A session's hit gives the command that resumes it."""

import os
import sqlite3
import subprocess
from contextlib import closing

import pytest

from akw import hosts
from akw.hosts import resume


def test_the_command_of_a_hit_starts_the_host_in_the_sessions_folder(home, akw):
    folder = home.root / "Sam's $shop && co"
    folder.mkdir()
    home.converse("a heron", session_id="id $(false) '1'", folder=folder)
    host = home.root / "claude"
    host.write_text('#!/bin/sh\nprintf "%s\\n" "$PWD" "$@"\n')
    host.chmod(0o755)

    (hit,) = home.json("search", "heron")
    environment = {"PATH": f"{home.root}:{os.environ['PATH']}"}
    ran = subprocess.run(hit["resume"], shell=True, env=environment, capture_output=True, text=True)

    assert ran.stdout.splitlines() == [str(folder), "--resume", "id $(false) '1'"]
    assert f"    Resume: {hit['resume']}\n" in akw("search", "heron").stdout
    assert home.json("search", "heron", cwd=folder)[0]["resume"].startswith("claude --resume ")
    folder.rmdir()
    assert home.json("search", "heron")[0]["resume"].startswith("claude --resume ")


def test_only_a_session_that_a_host_ran_here_has_a_command(home, akw):
    home.write("2_knowledges/heron.md", "a heron")
    home.write("1_drafts/sessions/shop/synced.md", "---\nagent: claude\nsession_id: theirs\n---\na heron")
    akw("group", "start", "--agent", "claude")
    akw("group", "prompt", stdin='{"prompt": "Where is the heron?"}')
    akw("group", "end")

    assert [hit["resume"] for hit in home.json("search", "heron")] == [None] * 3


@pytest.mark.parametrize(("host", "session_id"), [("tutorial", "1"), ("claude", "--help"), ("claude", "a\nb")])
def test_there_is_no_command_for_an_unknown_host_or_an_id_that_is_no_id(host, session_id):
    assert resume.command(host, session_id, "/") is None


def test_every_hosts_command_names_the_session():
    for host in hosts.TABLE:
        command = resume.command(host.name, "ses_1", "/", here="/")
        assert "ses_1" in command if host.resume else command is None


def test_a_hit_says_when_its_host_may_not_have_the_session(home, akw):
    def resuming(word):
        (hit,) = home.json("search", word)
        return hit["resume"], hit["resume_note"]

    gone = home.root / "gone"
    gone.mkdir()
    home.converse("a heron", session_id="heron", folder=gone)
    home.converse("a walrus", session_id="walrus", folder=gone)
    home.sql("UPDATE segments SET agent = 'cursor' WHERE group_id = 'walrus'")
    gone.rmdir()

    command, note = resuming("heron")
    assert (command, "not found on this machine" in note) == ("claude --resume heron", True)
    assert f"--resume heron\n    {note}\n" in akw("search", "heron").stdout
    transcript = home.folder / ".claude/projects/gone/heron.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.touch()
    assert resuming("heron") == ("claude --resume heron", None)

    command, note = resuming("walrus")
    assert (command, "command line" in note) == ("cursor-agent --resume walrus", True)
    editor = home.folder / ".config/Cursor/User/globalStorage/state.vscdb"
    editor.parent.mkdir(parents=True)
    with closing(sqlite3.connect(editor)) as db:
        db.executescript("CREATE TABLE cursorDiskKV AS SELECT 'composerData:walrus' AS key, '{}' AS value")
    assert resuming("walrus") == (None, "Open this chat in Cursor's editor.")
    store = home.folder / ".cursor/chats/1f/walrus/store.db"
    store.parent.mkdir(parents=True)
    store.touch()
    assert resuming("walrus") == ("cursor-agent --resume walrus", None)
