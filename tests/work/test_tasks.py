"""Tasks: their order, their claims, and their pages in the hands of a person."""

import subprocess

import pytest
from support import AGENT, repository
from work_support import add_item, create_task, ready_titles


def test_dependencies_and_priority_decide_what_is_next(home, akw, plan):
    a, b = create_task(home, "a", "--priority", 5), create_task(home, "b", "--priority", 1)
    c = create_task(home, "c", "--depends-on", f"{a[:5]}, {b}")

    assert ready_titles(home) == ["b", "a"]
    assert "cycle" in akw("task", "update", a, "--depends-on", c, code=1).stderr
    assert "no task" in akw("task", "create", "--title", "d", "--depends-on", "ffff0000", code=1).stderr
    assert "depends on" in akw("task", "claim", c, code=1).stderr
    akw("task", "update", a, "--status", "cancelled")
    akw("task", "claim", b)
    akw("task", "update", b, "--status", "completed", "--notes", "First.")
    assert home.json("task", "update", b, "--notes", "Second.")["notes"] == "First.\n\nSecond."
    assert ready_titles(home) == ["c"]
    assert home.json("plan", "summary")["progress"]["percentage"] == 50


def test_of_simultaneous_claims_one_wins(home, plan):
    wanted = create_task(home)
    claims = [home.start("task", "claim", wanted, "--assignee", f"w{number}") for number in range(12)]
    for process in claims:
        process.communicate()
    codes = [process.returncode for process in claims]

    assert sorted(codes) == [0] + [1] * 11
    assert home.json("task", "get", wanted)["assignee"] == f"w{codes.index(0)}"


def test_recover_releases_only_a_dead_sessions_claim(home, akw, plan):
    with subprocess.Popen(["sleep", "60"]) as dying, subprocess.Popen(["sleep", "60"]) as living:
        for name, host in (("dead", dying), ("live", living)):
            session = home.session(name, env={"CLAUDE_PID": str(host.pid)})
            session.prompt("go")
            akw("task", "claim", create_task(home, name), env=session.shell)
        akw("task", "claim", create_task(home, "remote"), env={"CLAUDE_CODE_SESSION_ID": "another-machine"})
        dying.kill()
        dying.wait()
        assert "curator" in akw("task", "release", home.json("task", "list")[1]["id"], env=AGENT, code=1).stderr
        akw("recover", "--idle-minutes", 0)
        living.kill()

    assert ready_titles(home) == ["dead"]


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("status: pending", "status: dnoe", "status"),
        ("priority: 0", "priority: high", "priority"),
        ("position", "depends_on: abc\nposition", "depends_on"),
    ],
)
def test_a_broken_page_is_named_and_other_plans_work(home, akw, plan, old, new, field):
    path = home.json("task", "get", create_task(home))["path"]
    home.write(path, home.read(path).replace(old, new))
    akw("plan", "create", "--title", "Other")

    assert f"{path}: `{field}`" in akw("task", "next", "--plan", "queue", code=1).stderr
    assert [each["path"] for each in home.json("lint", code=1)] == [path]
    akw("handoff", "--plan", "other")
    assert "cannot be read" in home.session().start()


@pytest.mark.parametrize("content", ["Call Tuesday.", "---\nid: 202605041200\nstatus: draft\n---\n", b"\0\1" * 99])
def test_stray_notes_are_named_and_the_plan_works_on(home, akw, plan, content):
    task = create_task(home, "a")
    add_item(home, "decision", "Keep one queue")
    strays = [f"work/shop/queue/{folder}/stray.md" for folder in ("ledger/log", "ledger", "tasks")]
    for path in strays:
        home.write(path, content)

    assert ready_titles(home) == ["a"]
    akw("task", "claim", task)
    assert strays[-1] in akw("task", "list").stderr
    add_item(home, "blocker", "No Redis")
    handed_off = akw("handoff")
    assert "Keep one queue" in handed_off.stdout
    assert [handed_off.stderr.count(path) for path in strays] == [1, 1, 1]
    assert {each["path"] for each in home.json("lint", code=1)} == set(strays)
    assert "Keep one queue" in home.session().start()


def test_a_persons_edits_to_a_task_survive(home, akw, plan):
    made = home.json("task", "create", "--title", "A", "--description", "Do it.")
    home.write(
        made["path"], home.read(made["path"]).replace("status:", "# mine\ncolour: red\nstatus:").replace("\n", "\r\n")
    )
    akw("task", "update", made["id"], "--notes", "Noted.", "--status", "blocked")

    assert b"# mine\r\ncolour: red\r\nstatus: blocked\r\n" in (home.vault / made["path"]).read_bytes()
    assert home.json("task", "get", made["id"])["description"] == "Do it."


def test_a_task_says_where_it_is_and_how_to_take_it_over(home, akw, plan):
    task = create_task(home)
    session = home.session()
    session.prompt("Work on it")
    akw("task", "claim", task, env=session.shell)
    session.end()

    assert "in the project shop" in akw("task", "get", task, cwd=repository(home.root / "blog"), code=1).stderr
    assert f"akw task release {task}" in akw("task", "claim", task, env=AGENT, code=1).stderr
    assert home.json("task", "done", task, "--note", "Checked")["status"] == "completed"
