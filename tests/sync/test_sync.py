import re
import shutil

from machines import PAGE, edit, pages, sync
from support import AGENT, git, repository


def test_offline_work_merges(pair, remote):
    a, b = pair
    a.converse("Always drain the queue")
    proposal = a.json("propose", "Drain the queue", "--quote", "drain the queue")["path"]
    a.akw("plan", "create", "--title", "Queue")
    task = a.json("task", "create", "--title", "T")["id"]
    sync(a, b)
    for machine, name, old in ((a, "a", "one"), (b, "b", "two")):
        edit(machine, old, old.upper())
        edit(machine, "[a]", f"[a, from-{name}]")
        machine.akw("propose", "Drain the queue", env={"CLAUDE_CODE_SESSION_ID": f"from-{name}"})
        machine.akw("ledger", "add", "decision", f"From {name}")
        machine.akw("task", "update", task, "--notes", f"Note {name}")
        machine.akw("task", "create", "--title", name)

    assert [done["conflicts"] for done in sync(a, b)] == [[]] * 3
    assert pages(a) == pages(b)
    assert b.read(PAGE).endswith("  - from-a\n  - from-b\n---\nONE\nTWO\nthree\n")
    assert (b.json("review")[0]["path"], b.json("review")[0]["seen"]) == (proposal, 3)
    assert b.json("ledger", "validate")["counts"]["items"] == 2
    assert b.json("task", "get", task)["notes"].split() == ["Note", "a", "Note", "b"]
    assert "sessions" not in git(remote, "log", "--all", "--name-only").replace("sessions.base", "")


def test_a_clone_alone_gives_the_same_search_briefing_and_inbox(pair, remote):
    a, b = pair
    a.converse("Always drain the queue")
    a.akw("promote", a.json("propose", "Drain the queue")["path"])
    a.akw("propose", "Use tabs")
    a.akw("sync", "--sessions")
    shutil.rmtree(b.data)
    git(b.root, "clone", "-q", remote, b.vault)
    b.akw("init")

    for command in (["context"], ["review"]):
        assert b.json(*command) == a.json(*command)
    # Only the machine that held a session can resume it.
    assert b.json("search", "drain") == [hit | {"resume": None} for hit in a.json("search", "drain")]
    assert b.json("sync")["pushed"] == []


def test_changing_the_choice_deletes_no_ones_drafts(pair, remote):
    a, b = pair
    a.converse("about the kestrel")
    a.akw("sync", "--sessions")
    b.akw("sync", "--sessions")
    a.akw("sync")
    a.akw("sync", "--no-sessions")
    a.converse("about the raven", session_id="later")
    sync(a, b)

    assert (len(a.drafts()), len(b.drafts()), b.found("raven")) == (3, 2, [])


def test_a_secret_a_refusal_and_no_network_leave_the_vault_usable(pair, remote):
    a, b = pair
    secret = "ghp_" + "a1B2c3" * 6
    a.write("2_knowledges/key.md", f"\n{secret}")
    assert "2_knowledges/key.md:2" in a.akw("sync", code=1).stderr
    a.write("2_knowledges/key.md", "In the safe.")
    assert a.json("sync", "--dry-run")["pushed"] == ["2_knowledges/key.md"]
    (hook := remote / "hooks/pre-receive").write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    assert "rejected" in a.akw("sync", code=1).stderr
    hook.unlink()
    assert "cannot be reached" in a.akw("sync", "--remote", a.root / "nowhere", code=1).stderr
    assert "curator" in a.akw("sync", env=AGENT, code=1).stderr

    sync(a, b)
    assert b.read("2_knowledges/key.md") == "In the safe."
    assert secret not in git(remote, "log", "--all", "-p")


def test_it_works_where_git_would_make_another_kind_of_repository(home, akw, remote):
    akw("sync", "--remote", remote, env={"GIT_DEFAULT_HASH": "sha256"})

    assert home.json("sync")["pushed"] == []


def test_a_moved_conversation_and_what_git_ignores_stay_here(pair, remote):
    a, _ = pair
    a.converse("about the raven")
    a.drafts()[0].rename(a.vault / "1_drafts/2_notes/raven.md")
    a.write(".gitignore", "scratch/\n")
    a.write("scratch/diary.md", "Dear diary")

    ran = a.akw("sync")

    assert "raven.md" in ran.stderr
    assert not re.search("raven|diary", git(remote, "ls-tree", "-r", "trunk"))


def test_a_dry_run_names_all_that_the_real_one_sends(home, akw, remote):
    repository(home.project)
    akw("propose", "Drain the queue")

    assert (
        home.json("sync", "--remote", remote, "--dry-run")["pushed"] == home.json("sync", "--remote", remote)["pushed"]
    )
