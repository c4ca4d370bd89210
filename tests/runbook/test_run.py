"""Keeping the state of a run."""

import json
import subprocess
import sys

from runbook_support import EXAMPLE, write_runbook
from support import AGENT


def ready(home, *arguments, **options):
    """Run a command, and list what is ready after it: each step's id, with its item's key if it has one."""
    steps = home.json("runbook", *arguments, **options)["steps"]
    return [(step["id"], step["item_key"]) if step["item_key"] else (step["id"],) for step in steps]


def test_a_killed_run_is_finished_by_another_agent(home, akw):
    assert "test_command" in akw("runbook", "start", EXAMPLE, code=1).stderr
    (first,) = home.json("runbook", "start", EXAMPLE, "-p", "test_command=make test", env=AGENT)["steps"]
    assert first["command"] == "sh -c 'make test'"
    assert "not ready" in akw("runbook", "done", "survey", code=1).stderr
    akw("runbook", "done", "baseline")
    packages = [{"package": name, "current": "1", "latest": "2"} for name in "abc"]
    (home.project / "outdated.json").write_text(json.dumps({"packages": [*packages, {"package": 7}]}))
    assert "$.packages[3].package: 7 is not" in akw("runbook", "done", "survey", code=1).stderr
    (home.project / "outdated.json").write_text(json.dumps({"packages": packages}))
    akw("runbook", "done", "survey")
    script = f'"{sys.executable}" -m akw runbook done upgrade --item a; kill -9 $$'
    assert subprocess.run(["sh", "-c", script], capture_output=True).returncode == -9

    assert "upgrade-dependencies [running]: 2 of 5 steps, next upgrade" in home.session().start()
    assert ready(home, "start", EXAMPLE, "-p", "test_command=make test", env={"CODEX_THREAD_ID": "t"}) == [
        ("upgrade", "b")
    ]
    assert "2 items left" in akw("runbook", "done", "upgrade", code=1).stderr
    assert "cannot resolve" in akw("runbook", "fail", "upgrade", "--item", "b", "--note", "conflict").stdout
    akw("runbook", "skip", "upgrade", "--item", "b")
    akw("runbook", "done", "upgrade", "--item", "c")
    akw("runbook", "done", "test")
    assert ready(home, "done", "fix") == [("repair/fix:check",)]
    akw("runbook", "skip", "fix:check", env=AGENT, code=1)
    assert (
        "weakened" in akw("runbook", "done", "fix:check", "--result", "issues", "--note", "A test was weakened").stdout
    )
    akw("runbook", "done", "fix")
    akw("runbook", "done", "fix:check", "--result", "passed")
    (again,) = home.json("runbook", "done", "repair", "--result", "unmet", "--note", "One left")["steps"]
    assert (again["id"], again["round"], again["earlier_rounds"]) == ("repair/test", 2, ["One left"])
    akw("runbook", "done", "test")
    akw("runbook", "skip", "fix")
    akw("runbook", "done", "repair", "--result", "met")
    assert "does not exist" in akw("runbook", "done", "report", code=1).stderr
    (home.project / "upgrade-report.md").write_text("Done.")
    assert home.json("runbook", "done", "report")["status"] == "completed"
    assert "runbook" not in home.session("later").start()


def test_branches_bounds_and_checks_that_run_alongside(home, akw):
    steps = """\
  - {id: scan, depends_on: [], prompt: p, quality_check: {rules: [r]}}
  - {id: good, type: branch, depends_on: [scan], condition: up}
  - {id: bad, depends_on: [scan], prompt: p, condition: down}
  - {id: page, depends_on: [bad], prompt: p}
  - {id: end, depends_on: [good, page], type: loop, goal: g, max_iterations: 1,
     body: [{id: x, depends_on: [], prompt: p}]}
"""
    akw("runbook", "start", write_runbook(home, steps))

    assert ready(home, "done", "scan") == [("scan:check",), ("good",), ("bad",)]
    akw("runbook", "done", "good")
    assert ready(home, "skip", "bad") == [("scan:check",), ("end/x",)]
    akw("runbook", "done", "x")
    akw("runbook", "done", "end", "--result", "unmet")
    assert ready(home, "done", "scan:check", "--result", "issues") == []
    outcomes = {step["id"]: step["outcome"] or step["status"] for step in home.json("runbook", "status")["steps"]}
    assert (outcomes["page"], outcomes["end"]) == ("not_taken", "max_iterations_reached")
