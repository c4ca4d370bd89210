"""Task commands with 200 plans and 5,000 tasks, and 16 workers draining 200 tasks."""

import json
import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import corpus
from harness import AKW, bench, medians, report, report_ratios

from akw.base.locations import Locations
from akw.work import ledger, plans, tasks
from akw.workspace import Workspace

chance = random.Random(1)


def plan(space, name, count):
    """Make an approved plan with ten decisions and `count` tasks. Returns the tasks' ids."""
    plans.create(space, plans.Changes(title=name, spec=corpus.prose(chance, 1000)))
    plans.approve(space, name)
    for number in range(10):
        ledger.add(space, name, ledger.Statement("decision", f"{number} {corpus.prose(chance, 80)}"))
    changes = (tasks.Changes(f"Task {number}", corpus.prose(chance, 200)) for number in range(count))
    return [tasks.create(space, name, each).id for each in changes]


def drain(home, worker):
    """Claim ready tasks until none is left. Returns the ids of those that this worker won."""
    won = []
    while ready := json.loads(home.akw("task", "next", "--plan", "race", "--json")):
        wanted = chance.choice(ready[:20])["id"]
        command = [AKW, "task", "claim", wanted, "--assignee", f"w{worker}"]
        if not subprocess.run(command, env=home.environment, cwd=home.project, capture_output=True).returncode:
            won.append(wanted)
    return won


def main():
    with bench() as home, Workspace(Locations(str(home.data)), folder=str(home.project)) as space:
        task_ids = [plan(space, f"plan-{number}", 25) for number in range(200)]
        unclaimed = iter(task_ids[100])
        home.akw("reindex")
        actions = {
            "a search": lambda: home.akw("search", corpus.QUERIES[0]),
            "task claim": lambda: home.akw("task", "claim", next(unclaimed)),
            "task next": lambda: home.akw("task", "next", "--plan", "plan-7"),
            "handoff": lambda: home.akw("handoff", "--plan", "plan-7"),
        }
        report_ratios(medians(actions), "a search", 1)
        raced = plan(space, "race", 200)
        with ThreadPoolExecutor(16) as pool:
            claimed = [each for won in pool.map(partial(drain, home), range(16)) for each in won]
        report("tasks not claimed exactly once", sum(claimed.count(each) != 1 for each in raced), 0, "")


if __name__ == "__main__":
    main()
