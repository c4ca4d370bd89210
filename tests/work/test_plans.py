import contextlib
import sqlite3
import subprocess

import pytest
from support import AGENT, git, repository


@pytest.fixture
def plan(home, akw):
    akw("plan", "create", "--title", "Move the queue", "--name", "queue", "--spec", "Use Redis.", env=AGENT)
    return home.json("plan", "approve")


def task(home, title="A task", *arguments):
    return home.json("task", "create", "--title", title, *arguments)["id"]


def ready(home, **options):
    return [each["title"] for each in home.json("task", "next", **options)]


def test_only_a_person_opens_the_gate(home, akw):
    akw("plan", "create", "--title", "Queue", env=AGENT)
    first = task(home)
    assert "no spec" in akw("plan", "approve", code=1).stderr
    akw("plan", "update", "--spec", "-", stdin="Use Redis.", env=AGENT)

    assert [(item["kind"], item["path"]) for item in home.json("review")] == [("spec", "work/shop/queue/spec.md")]
    assert "curator" in akw("plan", "approve", env=AGENT, code=1).stderr
    assert "approves" in akw("plan", "update", "--status", "active", code=1).stderr
    assert "unapproved" in akw("task", "claim", first, code=1).stderr
    akw("plan", "approve")
    assert (home.json("task", "claim", first)["status"], home.json("review")) == ("in_progress", [])


@pytest.mark.parametrize("in_an_editor", [False, True])
def test_changing_the_spec_stops_new_claims_only(home, akw, plan, in_an_editor):
    running, waiting = task(home), task(home)
    akw("task", "claim", running)
    akw("plan", "update", "--document", "Steps.")
    assert home.json("plan", "get")["status"] == "active"
    home.write("work/shop/queue/spec.md", "Use Kafka.") if in_an_editor else akw(
        "plan", "update", "--spec", "Use Kafka."
    )

    assert (home.json("plan", "get", "queue")["status"], ready(home)) == ("needs_spec_approval", [])
    akw("task", "update", waiting, "--status", "in_progress", code=1)
    akw("task", "update", running, "--status", "completed")
    akw("plan", "approve")
    akw("task", "claim", waiting)


def test_transitions_and_names_are_checked(home, akw, plan):
    assert "statuses are" in akw("plan", "update", "--status", "actve", code=1).stderr
    assert "cannot become" in akw("plan", "update", "--status", "draft", code=1).stderr
    assert "cannot become" in akw("task", "update", task(home), "--status", "completed", code=1).stderr
    assert "already a plan" in akw("plan", "create", "--title", "Queue", code=1).stderr
    akw("plan", "create", "--title", "CON: a/b?")
    assert "--plan" in akw("task", "next", code=1).stderr
    akw("task", "claim", claimed := task(home, "T", "--plan", "queue"), "--plan", "queue")
    assert "in the plan queue" in akw("task", "get", claimed, "--plan", "con-a-b", code=1).stderr
    akw("plan", "update", "queue", "--name", "jobs")
    akw("plan", "archive", "jobs")
    assert [each["title"] for each in home.json("plan", "list")] == ["CON: a/b?"]


def test_dependencies_and_priority_decide_what_is_next(home, akw, plan):
    a, b = task(home, "a", "--priority", 5), task(home, "b", "--priority", 1)
    c = task(home, "c", "--depends-on", f"{a[:5]}, {b}")

    assert ready(home) == ["b", "a"]
    assert "cycle" in akw("task", "update", a, "--depends-on", c, code=1).stderr
    assert "no task" in akw("task", "create", "--title", "d", "--depends-on", "ffff0000", code=1).stderr
    assert "depends on" in akw("task", "claim", c, code=1).stderr
    akw("task", "update", a, "--status", "cancelled")
    akw("task", "claim", b)
    akw("task", "update", b, "--status", "completed", "--notes", "First.")
    assert home.json("task", "update", b, "--notes", "Second.")["notes"] == "First.\n\nSecond."
    assert ready(home) == ["c"]
    assert home.json("plan", "summary")["progress"]["percentage"] == 50


def test_of_simultaneous_claims_one_wins(home, plan):
    wanted = task(home)
    claims = [home.start("task", "claim", wanted, "--assignee", f"w{number}") for number in range(12)]
    codes = [(process.communicate(), process.returncode)[1] for process in claims]

    assert sorted(codes) == [0] + [1] * 11
    assert home.json("task", "get", wanted)["assignee"] == f"w{codes.index(0)}"


def test_recover_releases_only_a_dead_sessions_claim(home, akw, plan):
    with subprocess.Popen(["sleep", "60"]) as dying, subprocess.Popen(["sleep", "60"]) as living:
        for name, host in (("dead", dying), ("live", living)):
            (session := home.session(name, env={"CLAUDE_PID": str(host.pid)})).prompt("go")
            akw("task", "claim", task(home, name), env=session.shell)
        akw("task", "claim", task(home, "remote"), env={"CLAUDE_CODE_SESSION_ID": "another-machine"})
        dying.kill()
        dying.wait()
        assert "curator" in akw("task", "release", home.json("task", "list")[1]["id"], env=AGENT, code=1).stderr
        akw("recover", "--idle-minutes", 0)
        living.kill()

    assert ready(home) == ["dead"]


def test_worktrees_share_plans_and_other_projects_do_not(home, akw):
    repository(home.project)
    git(home.project, "worktree", "add", "-q", tree := home.root / "tree")
    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    akw("plan", "approve", cwd=tree)

    assert home.json("task", "claim", task(home), cwd=tree)["worktree_dir"] == str(tree)
    assert home.json("plan", "list", cwd=repository(home.root / "zoo")) == []
    assert home.found("redis", "--project", "shop") == ["work/shop/queue/spec.md"]


@pytest.mark.parametrize(
    ("old", "new", "field"),
    [
        ("status: pending", "status: dnoe", "status"),
        ("priority: 0", "priority: high", "priority"),
        ("position", "depends_on: abc\nposition", "depends_on"),
    ],
)
def test_a_broken_page_is_named_and_other_plans_work(home, akw, plan, old, new, field):
    path = home.json("task", "get", task(home))["path"]
    home.write(path, home.read(path).replace(old, new))
    akw("plan", "create", "--title", "Other")

    assert f"{path}: `{field}`" in akw("task", "next", "--plan", "queue", code=1).stderr
    assert [each["path"] for each in home.json("lint", code=1)] == [path]
    akw("handoff", "--plan", "other")
    assert "cannot be read" in home.session().start()


def test_a_persons_edits_to_a_task_survive(home, akw, plan):
    made = home.json("task", "create", "--title", "A", "--description", "Do it.")
    home.write(
        made["path"], home.read(made["path"]).replace("status:", "# mine\ncolour: red\nstatus:").replace("\n", "\r\n")
    )
    akw("task", "update", made["id"], "--notes", "Noted.", "--status", "blocked")

    assert b"# mine\r\ncolour: red\r\nstatus: blocked\r\n" in (home.vault / made["path"]).read_bytes()
    assert home.json("task", "get", made["id"])["description"] == "Do it."


def test_a_plan_is_stale_only_if_its_tasks_are_too(home, plan):
    home.akw("plan", "create", "--title", "Idle")
    for name in ("queue", "idle"):
        path = f"work/shop/{name}/plan.md"
        home.write(path, home.read(path).replace('updated_at: "20', 'updated_at: "19'))
    task(home, "Busy", "--plan", "queue")

    assert [each["name"] for each in home.json("plan", "archive-stale", "--dry-run")] == ["idle"]
    assert [each["status"] for each in home.json("plan", "archive", "--older-than", "1w")] == ["archived"]


@pytest.mark.parametrize("is_oldest", [False, True])
def test_agentbook_is_imported_once(home, akw, is_oldest):
    def uuid(number):
        return f"0198c0de-0000-7000-8000-{number:012}"

    with contextlib.closing(sqlite3.connect(file := home.root / "agentbook.db")) as db:
        db.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE plan (id, title, status, created_at, updated_at);
            CREATE TABLE task (id, plan_id, title, status, position, depends_on, notes, created_at, updated_at);
        """)
        db.executemany("INSERT INTO plan VALUES (?, 'A: b/c', ?, ?, 5)", [(uuid(1), "active", 1), (uuid(2), "odd", 2)])
        rows = [(3, 1, "needs_review", f" {uuid(4)}, gone"), (4, 1, "pending", uuid(3)), (5, 2, "pending", uuid(4))]
        values = [(uuid(own), uuid(plan), status, own, needs) for own, plan, status, needs in rows]
        db.executemany("INSERT INTO task VALUES (?, ?, 'T', ?, ?, ?, NULL, 1750000000123, 2)", values)
        if not is_oldest:
            db.executescript("ALTER TABLE plan ADD spec DEFAULT '# Spec'; ALTER TABLE plan ADD project_id DEFAULT 'p';")
            db.execute("CREATE TABLE project AS SELECT 'p' AS id, ? AS path", [str(home.project)])
        db.commit()
        done = home.json("plan", "import", file)
    before = {path: path.read_bytes() for path in home.vault.rglob("*.md")}

    assert (done["plans"], done["tasks"], len(done["adjusted"])) == (2, 3, 4)
    assert home.json("plan", "import", file) == {"plans": 0, "tasks": 0, "unchanged": 2, "adjusted": []}
    assert before == {path: path.read_bytes() for path in home.vault.rglob("*.md")}
    assert home.json("plan", "get", "A: b/c")["status"] == "active"
    assert home.json("task", "get", uuid(3))["created_at"] == 1750000000123
    assert "depends on" in akw("task", "claim", "00000004", code=1).stderr
    assert len(home.json("task", "list")) == 3
    assert "database" in akw("plan", "import", home.write("x.md", "Not a database. " * 20), code=1).stderr


def test_a_task_says_where_it_is_and_how_to_take_it_over(home, akw, plan):
    task, session = home.json("task", "create", "--title", "T")["id"], home.session()
    session.prompt("Work on it")
    akw("task", "claim", task, env=session.shell)
    session.end()

    assert "in the project shop" in akw("task", "get", task, cwd=repository(home.root / "blog"), code=1).stderr
    assert f"akw task release {task}" in akw("task", "claim", task, env=AGENT, code=1).stderr
    assert home.json("task", "done", task, "--note", "Checked")["status"] == "completed"
