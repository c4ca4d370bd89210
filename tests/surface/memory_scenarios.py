"""Scenarios for capturing, finding and curating. Each fills the lists that its commands print."""

import json

from recording import send
from support import AGENT
from transcripts import claude_transcript

from akw.hosts import tool_calls
from akw.hosts.event import COMMAND, END, PROMPT, RECORD, Entry
from surface import models

PAGE = "2_knowledges/pool.md"
POOL = """---
project: shop
pinned: true
---
# Gunicorn workers crash

Gunicorn workers crash when the postgres pool opens before forking. See [[forking]] and [[nowhere]].
"""


def taught_and_failed(home):
    """Two sessions with one lesson, and one error that each of them mended."""
    failed = tool_calls.command("make test", "1", tool_calls.exited(2, "error: no module named yaml"))
    mended = [Entry(COMMAND, "pip install pyyaml", "2"), Entry(COMMAND, "make test", "3")]
    for session in ("first", "second"):
        send(home, session, RECORD, Entry(PROMPT, "We never use unittest.mock here"), *failed, *mended)
        send(home, session, END)


def sessions(home, run):
    run("group status")
    home.akw("init")
    home.write(PAGE, POOL)
    run("project new", "--name", "shop", "--path", home.project, "--tags", "python")
    group = run("group start")["group_id"]
    turn = {"prompt": "Why do the gunicorn workers crash?", "last_assistant_message": "The postgres pool opens early."}
    home.akw("group", "turn", stdin=json.dumps(turn))
    run("group status")
    run("group summary", "--content", "Moved the pool.")
    (draft,) = run("group end")["drafts"]
    for command in ("group list", "group context", "groups", "context", "status", "project ls", "export"):
        run(command)
    run("group turns", group)
    notes = home.root / "notes"
    notes.mkdir()
    run("source add", notes)
    run("source list")
    run("status")
    run("source remove", notes)
    run("search", "pool", "--explain")
    run.printed("search --batch", stdin="pool\n")
    taught_and_failed(home)
    run("errors")
    run("lessons")
    run("recall", "gunicorn workers crash when the postgres pool opens")

    answer = {"summary": "Moved.", "proposals": [{"claim": "Open the pool late", "quote": "pool opens early"}]}
    answer["proposals"].append({"claim": "Never open the pool late"})
    with models.scripted(home, json.dumps(answer)):
        run("distill", "--dry-run")
        run("distill")
    run("archive", draft)
    run("maintain purge", "--older-than-days", 0)
    run("maintain stats", "--stale-days", 0)

    home.akw("group", "start", "-g", "idle")
    home.akw("group", "turn", "-g", "idle", stdin=json.dumps(turn))
    home.sql("UPDATE segments SET started_at = ?1, latest_at = ?1 WHERE group_id = 'idle'", "2020-01-01T00:00:00.000Z")
    run("group start", "-g", "idle")
    run("recover", "--idle-minutes", 0)
    run("group turns", "idle")

    (home.root / "store").mkdir()
    run("project new", "--name", "store", "--path", home.root / "store")
    run("project merge", "store", "shop")
    run("project ignore", "shop")


def history(home, run):
    home.akw("init")
    transcript = claude_transcript(home, "old", "Why does the pelican service restart?", "File handles.")
    transcript.write_text(transcript.read_text() + "not JSON\n")
    run("import")
    run("group turns", "old")
    home.write("2_knowledges/pelican.md", "# Pelican\n\nThe pelican service restarts.")
    run("forget", "--matching", "pelican", "--dry-run")
    run("forget", "--session", "old", "--yes")


def pages(home, run):
    home.akw("init")
    home.write(PAGE, POOL)
    home.write("2_knowledges/forking.md", "# Forking\n\nSee [[pool]].")
    home.write("2_knowledges/gunicorn.md", "# Gunicorn workers\n\nGunicorn workers share the postgres pool.")
    run("memory create", "--path", "1_drafts/2_notes/idea.md", "--title", "Idea", "--content", "A heron.")
    run("links", PAGE)
    run("lint", code=1)
    run("memory read", PAGE)
    run("memory ls")
    run("memory update", PAGE, "--content", "# Pool\n\nOpen it late.")
    for command in ("memory history", "memory diff", "memory undo"):
        run(command, PAGE)
    run("memory rm", PAGE)
    run("reindex")

    claims = ["Drain the queue before a deploy", "Never drain the queue before a deploy", "Staging resets on Fridays"]
    promoted, rejected, decided = (run("propose", claim, env=AGENT)["path"] for claim in claims)
    run("review")
    run("promote", promoted)
    run("reject", rejected, "--reason", "Wrong")
    home.write(decided, home.read(decided).replace("status: pending", "status: accepted"))
    run("review", "--apply")
    run("remember", "Staging never resets on Fridays")

    run("embed", "--model", models.embedding_model(home.root / "model"))
    run("embed", "--off")


def rules(home, run):
    home.akw("init")
    taught_and_failed(home)
    run("review")
    run("remember", "Run the tests with tox", "--when-command", "make test", "--action", "block")
    run("propose", "Keep mocks out of the tests", "--when-text", "mock", "--when-path", "tests/**", env=AGENT)
    run("review")
    home.write("2_knowledges/old.md", "---\nscope: global\nwhen_command: make\nexpires: 2020-01-01\n---\n# Old")
    run("rules")
    run("rules", "--try", "make test")


SCENARIOS = [sessions, history, pages, rules]
