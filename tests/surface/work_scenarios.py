"""Scenarios for plans, ledgers, runbooks and the blackboard. Each fills the lists that its commands print."""

import contextlib
import json
import sqlite3

from support import repository

from surface import models

ITEM_TYPES = "decision rejected_option artifact blocker assumption open_question resolved_question".split()
ITEM_TYPES += ["next_step", "context_fact"]
SECTIONS = "overview architecture entry_points dependencies patterns concerns".split()
RUNBOOK = """\
name: demo
description: A demo
input_params: [{name: host, type: string}]
steps:
  - {id: a, depends_on: [], prompt: "Visit {host}", output: [{file: a.json, schema: any.json}]}
"""
# Steps that write the same file earn a warning.
LATER_STEP = """\
  - {id: %s, depends_on: [a], prompt: p, input: [{from_step: a, file: a.json}], output: [{file: out.json}]}
"""


def plans(home, run):
    home.akw("init")
    run("plan create", "--title", "Queue", "--spec", "Redis.")
    run("plan update", "--description", "Move the queue.")
    run("plan approve")
    task = run("task create", "--title", "Add the client")["id"]
    run("task next")
    for command in ("task claim", "task release", "task claim", "task done", "task get"):
        run(command, task)
    run("task create", "--title", "Switch over", "--depends-on", task)
    run("task claim", run("task create", "--title", "Tune it")["id"])
    for status in ("blocked", "needs_guidance"):
        other = run("task create", "--title", status)["id"]
        run("task claim", other)
        run("task update", other, "--status", status, "--notes", "Waiting.")
    for command in ("task list", "plan list", "plan get", "plan summary", "handoff"):
        run(command)
    run("plan archive", "--dry-run")
    run("plan archive")

    with contextlib.closing(sqlite3.connect(home.root / "agentbook.db")) as db:
        db.executescript("""
            CREATE TABLE plan (id, title, status, created_at, updated_at);
            INSERT INTO plan VALUES ('p1', 'Old', 'active', 1, 1);
            CREATE TABLE task (id, plan_id);
        """)
    run("plan import", home.root / "agentbook.db")
    run("plan archive-stale", "--dry-run")


def ledgers(home, run):
    home.akw("init")
    run("ledger init", "Queue", "--objective", "Lose no job")
    for kind in ITEM_TYPES:
        run("ledger add", kind, f"A {kind}", "--rationale", "Because")
    question = run("ledger add", "open_question", "How many queues?")["id"]
    run("ledger lock", "all")
    run("ledger unlock", question)
    run("ledger resolve", question, "One")
    decision = run("ledger add", "decision", "Use lists")["id"]
    run("ledger supersede", decision, "Use streams")
    run("handoff")

    (home.project / "talk.txt").write_text("Human: use Redis")
    answer = {"session_summary": "Chose.", "items": [{"type": "decision", "content": "Use Redis", "confidence": 0.9}]}
    with models.scripted(home, json.dumps(answer)):
        run("ledger extract", "talk.txt", "--dry-run")
        run("ledger extract", "talk.txt")
    run("ledger commit-candidates", "candidates.json")
    for command in ("ledger status", "ledger list", "ledger log", "ledger validate", "handoff"):
        run(command)
    run.printed("handoff --format json")
    exported = run.printed("ledger export")
    run("ledger import", "-", stdin=json.dumps(exported))


def runbooks(home, run):
    home.akw("init")
    file = home.project / "runbook.yaml"
    (home.project / "any.json").write_text("{}")
    file.write_text(RUNBOOK + "  - {id: z, depends_on: [nowhere], prompt: p}\n")
    run("runbook check", file, code=1)
    file.write_text(RUNBOOK + "".join(LATER_STEP % name for name in "bcd"))
    run("runbook check", file)
    run("runbook compile", file)
    run("runbook list")
    run("runbook start", file, "--param", "host=web-1")
    (home.project / "a.json").write_text("{}")
    run("runbook done", "a")
    run("runbook start", file, "--param", "host=web-1")
    run("runbook skip", "b")
    run("runbook fail", "c", "--note", "Timed out")
    run("runbook next")
    run("runbook status")


def blackboard(home, run):
    home.akw("init")
    repository(home.project, "main.go")
    fill = [("update_blackboard", {"section": name, "content": f"On {name}, see main.go."}) for name in SECTIONS]
    with models.scripted(home, fill, "Done.", "The summary."):
        run("analyze")
    run("analyze", "--show")
    run("blackboard write", "overview", "A hat shop, in main.go.")
    run("blackboard show")


SCENARIOS = [plans, ledgers, runbooks, blackboard]
