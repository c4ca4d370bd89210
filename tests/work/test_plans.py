"""Making, approving and archiving plans."""

import pytest
from support import AGENT, git, repository
from work_support import create_task, ready_titles


def test_only_a_person_opens_the_gate(home, akw):
    akw("plan", "create", "--title", "Queue", env=AGENT)
    first = create_task(home)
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
    running, waiting = create_task(home), create_task(home)
    akw("task", "claim", running)
    akw("plan", "update", "--document", "Steps.")
    assert home.json("plan", "get")["status"] == "active"
    if in_an_editor:
        home.write("work/shop/queue/spec.md", "Use Kafka.")
    else:
        akw("plan", "update", "--spec", "Use Kafka.")

    assert (home.json("plan", "get", "queue")["status"], ready_titles(home)) == ("needs_spec_approval", [])
    akw("task", "update", waiting, "--status", "in_progress", code=1)
    akw("task", "update", running, "--status", "completed")
    akw("plan", "approve")
    akw("task", "claim", waiting)


def test_transitions_and_names_are_checked(home, akw, plan):
    assert "statuses are" in akw("plan", "update", "--status", "actve", code=1).stderr
    assert "cannot become" in akw("plan", "update", "--status", "draft", code=1).stderr
    assert "cannot become" in akw("task", "update", create_task(home), "--status", "completed", code=1).stderr
    assert "already a plan" in akw("plan", "create", "--title", "Queue", code=1).stderr
    akw("plan", "create", "--title", "CON: a/b?")
    assert "--plan" in akw("task", "next", code=1).stderr
    akw("task", "claim", claimed := create_task(home, "T", "--plan", "queue"), "--plan", "queue")
    assert "in the plan queue" in akw("task", "get", claimed, "--plan", "con-a-b", code=1).stderr
    akw("plan", "update", "queue", "--name", "jobs")
    akw("plan", "archive", "jobs")
    assert [each["title"] for each in home.json("plan", "list")] == ["CON: a/b?"]


def test_worktrees_share_plans_and_other_projects_do_not(home, akw):
    repository(home.project)
    git(home.project, "worktree", "add", "-q", tree := home.root / "tree")
    akw("plan", "create", "--title", "Queue", "--spec", "Redis.")
    akw("plan", "approve", cwd=tree)

    assert home.json("task", "claim", create_task(home), cwd=tree)["worktree_dir"] == str(tree)
    assert home.json("plan", "list", cwd=repository(home.root / "zoo")) == []
    assert home.found("redis", "--project", "shop") == ["work/shop/queue/spec.md"]


def test_a_plan_is_stale_only_if_its_tasks_are_too(home, plan):
    home.akw("plan", "create", "--title", "Idle")
    for name in ("queue", "idle"):
        path = f"work/shop/{name}/plan.md"
        home.write(path, home.read(path).replace('updated_at: "20', 'updated_at: "19'))
    create_task(home, "Busy", "--plan", "queue")

    assert [each["name"] for each in home.json("plan", "archive-stale", "--dry-run")] == ["idle"]
    assert [each["status"] for each in home.json("plan", "archive", "--older-than", "1w")] == ["archived"]
