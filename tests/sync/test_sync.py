import random
import re
import shutil

import pytest
from support import AGENT, Home, git, repository

PAGE = "2_knowledges/page.md"


@pytest.fixture
def remote(home):
    git(home.root, "init", "-q", "--bare", "-b", "trunk", "remote.git")
    return home.root / "remote.git"


@pytest.fixture
def pair(home, akw, remote):
    """Two machines, each with a clone of one project under another name, and each with a vault already."""
    repository(home.project)
    (home.root / "other").mkdir()
    other = Home(home.root / "other")
    git(other.root, "clone", "-q", home.project, "store")
    git(other.root / "store", "remote", "remove", "origin")
    other.project = other.root / "store"
    other.akw("init")
    other.converse("a private heron", session_id="others")
    home.write(PAGE, "---\ntags: [a]\n---\none\ntwo\nthree\n")
    assert "2_knowledges/: 1 file" in akw("sync", "--remote", remote).stderr
    other.akw("sync", "--remote", remote)
    return home, other


def sync(*machines):
    return [machine.json("sync") for machine in (*machines, machines[0])]


def pages(machine):
    return {
        str(x.relative_to(machine.vault)): x.read_bytes()
        for x in machine.vault.rglob("*.md")
        if "/sessions/" not in str(x)
    }


def edit(machine, old, new, path=PAGE):
    machine.write(path, machine.read(path).replace(old, new))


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


def test_a_real_conflict_keeps_both_and_shows_in_review(pair):
    a, b = pair
    a.akw("plan", "create", "--title", "Queue", "--spec", "S")
    a.akw("plan", "approve")
    task = a.json("task", "create", "--title", "T")["id"]
    sync(a, b)
    for machine, word in ((a, "left"), (b, "right")):
        edit(machine, "two", word)
        machine.akw("task", "claim", task)
    sync(a, b)

    assert pages(a) == pages(b)
    first, second = a.json("review")
    assert (first["kind"], "claimed" in second["title"]) == ("conflict", True)
    assert ("left" in a.read(PAGE), "right" in a.read(first["path"])) == (True, True)
    assert not any(b"<<<<" in data for data in pages(a).values())
    assert len(b.json("task", "list")) == 1


def test_a_move_takes_the_other_machines_edit_along_and_a_deletion_loses_none(pair):
    a, b = pair
    a.write("2_knowledges/gone.md", "old")
    sync(a, b)
    (a.vault / PAGE).rename(a.vault / "2_knowledges/moved.md")
    (a.vault / "2_knowledges/gone.md").unlink()
    edit(b, "two", "TWO")
    b.write("2_knowledges/gone.md", "edited")
    sync(a, b)

    assert ("TWO" in a.read("2_knowledges/moved.md"), (b.vault / PAGE).exists()) == (True, False)
    assert [a.read(item["path"]) for item in a.json("review")] == ["edited"]


def test_a_clone_alone_gives_the_same_search_briefing_and_inbox(pair, remote):
    a, b = pair
    a.converse("Always drain the queue")
    a.akw("promote", a.json("propose", "Drain the queue")["path"])
    a.akw("propose", "Use tabs")
    a.akw("sync", "--sessions")
    shutil.rmtree(b.data)
    git(b.root, "clone", "-q", remote, b.vault)
    b.akw("init")

    for command in (["search", "drain"], ["context"], ["review"]):
        assert b.json(*command) == a.json(*command)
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


def test_what_is_forgotten_goes_from_the_other_machine(pair, remote):
    a, b = pair
    b.converse("about the kestrel", session_id="second")
    b.converse("the word jackdaw is private", session_id="third")
    b.akw("sync", "--sessions")
    a.akw("sync")
    kept = str(b.drafts()[1].relative_to(b.vault))
    edit(b, "## Summary", "My note.\n\n## Summary", kept)
    for arguments in (["--session", "others"], ["--session", "second"], ["--matching", "jackdaw"]):
        a.akw("forget", *arguments, "--yes")

    assert sync(a, b)[1]["awaiting_confirmation"] == [kept]
    assert (b.files_holding("private heron"), b.files_holding("jackdaw"), a.found("kestrel")) == ([], [], [])
    assert [(item["kind"], item["path"]) for item in b.json("review")] == [("forgotten_session", kept)]
    assert "kestrel" not in git(remote, "ls-tree", "-r", "trunk")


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


@pytest.mark.parametrize("acts", [("promote", "reject"), ("reject", "promote")])
def test_opposite_decisions_are_a_conflict(pair, acts):
    path = pair[0].json("propose", "Use tabs")["path"]
    sync(*pair)
    for machine, act in zip(pair, acts, strict=True):
        machine.akw(act, path)
    sync(*pair)

    assert pages(pair[0]) == pages(pair[1])
    assert [item["kind"] for item in pair[0].json("review")] == ["conflict"]
    assert pair[0].json("context")["guidance"] == []


@pytest.mark.parametrize("renamed", ["2_knowledges/ops/Deploy.md", "2_knowledges/Ops/deploy.md"])
def test_a_rename_in_case_alone_keeps_the_page_and_an_edit_to_it(pair, renamed):
    a, b = pair
    file = a.write("2_knowledges/ops/deploy.md", "one\n")
    sync(a, b)
    old, new = (file, a.vault / renamed) if "Deploy" in renamed else (file.parent, file.parent.with_name("Ops"))
    old.rename(a.vault / "meanwhile").rename(new)
    b.write("2_knowledges/ops/deploy.md", "one\ntwo\n")

    sync(a, b)

    assert pages(a) == pages(b)
    assert {path: text for path, text in pages(b).items() if "eploy" in path} == {renamed: b"one\ntwo\n"}


def test_pages_that_this_disk_cannot_tell_apart_stay_whole_on_the_remote(pair, remote, case_blind):
    a, _ = pair
    git(a.root, "clone", "-q", remote, "linux")
    (clone := a.root / "linux").joinpath("twin").write_text("a twin")
    blob = git(clone, "hash-object", "-w", "twin").strip()
    git(
        clone,
        "-c",
        "core.ignoreCase=false",
        "update-index",
        "--add",
        "--cacheinfo",
        f"100644,{blob},2_knowledges/Page.md",
    )
    git(clone, "commit", "-qm", "Add a twin")
    git(clone, "push", "-q")

    assert "2_knowledges/Page.md" in a.akw("sync").stderr
    assert "one" in a.read(PAGE)
    (a.vault / PAGE).unlink()
    sync(a)

    assert git(remote, "show", "trunk:2_knowledges/Page.md") == a.read("2_knowledges/Page.md") == "a twin"


def test_a_script_stays_executable_and_an_emptied_folder_goes(pair):
    a, b = pair
    a.write(script := "3_intelligences/skills/ops/drain/run.sh", "true\n").chmod(0o755)
    sync(a, b)
    assert (b.vault / script).stat().st_mode & 0o100

    shutil.rmtree(a.vault / "3_intelligences/skills/ops")
    sync(a, b)

    assert not (b.vault / "3_intelligences/skills/ops").exists()


def test_it_works_where_git_would_make_another_kind_of_repository(home, akw, remote):
    akw("sync", "--remote", remote, env={"GIT_DEFAULT_HASH": "sha256"})

    assert home.json("sync")["pushed"] == []


def test_a_remote_cannot_write_into_git_through_a_linked_folder(pair):
    a, b = pair
    if not (b.root / "HOME").exists():
        (b.vault / "2_knowledges/linked").symlink_to(b.vault / ".git")
    a.write("2_knowledges/linked/planted.md", "x")

    sync(a, b)

    assert not (b.vault / ".git/planted.md").exists()


@pytest.mark.parametrize(("command", "kept"), [("promote", "from b"), ("reject", "from a")])
def test_a_conflict_reaches_the_briefing_and_a_command_settles_it(pair, command, kept):
    a, b = pair
    edit(a, "tags: [a]", "pinned: true")
    sync(a, b)
    edit(a, "two", "from a")
    edit(b, "two", "from b")
    sync(a, b)
    assert all(words in a.akw("context").stdout for words in ("1 sync conflict", "waits for review"))

    a.akw(command, a.json("review")[0]["path"])

    assert (kept in a.read(PAGE), a.json("review")) == (True, [])
    assert [each["path"] for each in a.json("context")["guidance"]] == [PAGE]


@pytest.mark.parametrize("seed", range(3))
def test_random_offline_work_converges_and_loses_no_line(pair, seed):
    chance, written = random.Random(seed), set()
    for step in range(40):
        machine, line = chance.choice(pair), f"line {step} was written\n"
        own = sorted(path for path in pages(machine) if path.startswith("2_knowledges/"))
        act, path = chance.choice(["add", "insert", "insert", "move", "sync", "sync"]), chance.choice(own)
        if act == "sync":
            machine.akw("sync")
        elif act == "move" and not (target := machine.vault / f"2_knowledges/moved-{chance.randrange(3)}.md").exists():
            (machine.vault / path).rename(target)
        elif act == "insert":
            lines = machine.read(path).splitlines(keepends=True)
            lines.insert(chance.randint(len(lines) - 1, len(lines)), line)
            machine.write(path, "".join(lines))
            written.add(line)
        elif act == "add" and not (machine.vault / (new := f"2_knowledges/new-{chance.randrange(3)}.md")).exists():
            machine.write(new, line)
            written.add(line)

    sync(*pair)

    assert pages(pair[0]) == pages(pair[1])
    everything = b"".join(pages(pair[0]).values()).decode()
    assert [line for line in written if line not in everything] == []
    assert "<<<<<<<" not in everything


@pytest.mark.parametrize("choice", ["--sessions", "--no-sessions"])
def test_what_a_session_says_after_it_was_forgotten_is_kept(pair, choice):
    a, b = pair
    a.converse("about the raven")
    for machine in pair:
        machine.akw("sync", choice)
    a.akw("forget", "--session", "session-1", "--yes")
    a.converse("resumed about the giraffe")

    sync(a, b)

    assert [len(machine.found("giraffe")) for machine in pair] == [1, choice == "--sessions"]
    assert a.found("raven") == b.found("raven") == []
    assert a.json("status")["turns"] == 1


def test_an_edit_that_was_pushed_still_makes_forgetting_wait_for_its_author(pair):
    a, b = pair
    a.converse("about the raven")
    for machine in pair:
        machine.akw("sync", "--sessions")
    (path,) = b.found("raven")
    edit(b, "Done.", "Done. My own note.", path)
    b.akw("sync")
    a.akw("forget", "--session", "session-1", "--yes")

    sync(a, b)

    assert "My own note" in b.read(path)
    assert ([item["kind"] for item in b.json("review")], a.found("raven")) == (["forgotten_session"], [])


def test_a_moved_conversation_and_what_git_ignores_stay_here(pair, remote):
    a, _ = pair
    a.converse("about the raven")
    a.drafts()[0].rename(a.vault / "1_drafts/2_notes/raven.md")
    a.write(".gitignore", "scratch/\n")
    a.write("scratch/diary.md", "Dear diary")

    ran = a.akw("sync")

    assert "raven.md" in ran.stderr
    assert not re.search("raven|diary", git(remote, "ls-tree", "-r", "trunk"))


def test_forgotten_text_leaves_links_and_properties_sound_on_every_machine(pair, remote):
    a, b = pair
    a.converse("Always bill Acme Corp in euros")
    a.akw("propose", "Acme Corp pays in euros", "--quote", "bill acme corp in euros")
    a.akw("plan", "create", "--title", "Billing")
    a.akw("ledger", "add", "decision", "Acme Corp pays net 30")
    for machine in pair:
        machine.akw("sync", "--sessions")
    b.akw("forget", "--matching", "Acme Corp", "--yes")
    b.akw("sync")

    assert "for good" in a.akw("sync", "--dry-run").stderr
    assert "was forgotten on another machine" in a.akw("sync").stderr
    sync(b, a)

    for machine in pair:
        assert "error" not in machine.akw("lint").stdout.replace("0 errors", "")
        assert "broken-link" not in machine.akw("lint").stdout
        shutil.rmtree(machine.vault / ".git")
        assert machine.files_holding("acme") == []
    assert "acme" not in git(remote, "archive", "trunk").lower()


def test_a_dry_run_names_all_that_the_real_one_sends(home, akw, remote):
    repository(home.project)
    akw("propose", "Drain the queue")

    assert (
        home.json("sync", "--remote", remote, "--dry-run")["pushed"] == home.json("sync", "--remote", remote)["pushed"]
    )


def test_two_plans_that_were_given_one_name_stay_two(pair):
    a, b = pair
    for machine, name in ((a, "Redis"), (b, "Kafka")):
        machine.environment["AKW_PROJECT"] = "shop"
        machine.akw("plan", "create", "--title", name, "--name", "queue", "--spec", f"Use {name}.")
        machine.akw("plan", "approve")
        machine.akw("task", "create", "--title", f"Install {name}")

    assert [each["conflicts"] for each in sync(a, b)] == [[], [], []]

    summaries = [a.json("plan", "summary", plan["name"]) for plan in a.json("plan", "list")]
    assert {each["plan"]["spec"]: [task["title"] for task in each["tasks"]] for each in summaries} == {
        "Use Redis.": ["Install Redis"],
        "Use Kafka.": ["Install Kafka"],
    }
