"""Plans and their tasks."""

from collections import Counter
from typing import NamedTuple

from starlette.responses import Response

from akw.base.errors import Invalid, NotFound
from akw.pages.list import tasks_by_plan
from akw.runbook import run_state
from akw.vault import tiers
from akw.web.site import Given, Site
from akw.web.views.run import project_names
from akw.work import ledger_page, plan_page, task_page
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_RUNS = 10


class Progress(NamedTuple):
    plan: Plan
    tasks: Counter[str]
    """How many have each status."""


def work(site: Site, space: Workspace, _: Given) -> Response:
    """List the plans, and the latest runs of runbooks."""
    current_version = site.version(exactly=True)
    plans = progress(space, site.plans(space))
    runs = run_state.every(space, everywhere=True)
    return site.render(
        "work.html",
        space,
        version=current_version,
        plans=plans,
        runs=runs[:_RUNS],
        all_runs=len(runs),
        projects=project_names(space, runs[:_RUNS]),
    )


def progress(space: Workspace, plans: list[Plan]) -> list[Progress]:
    """How far each plan that is not archived has come, live ones first."""
    by_plan = tasks_by_plan(space)
    shown = sorted((each for each in plans if each.status != plan_page.ARCHIVED), key=lambda each: not each.is_live)
    return [Progress(each, Counter(task.status for task in by_plan.get(each.folder, []))) for each in shown]


def plan(site: Site, space: Workspace, given: Given) -> Response:
    """Show one plan's task board and ledger, and name each of their files that is at fault."""
    current_version = site.version(exactly=True)
    folder = f"{tiers.WORK}/{given['project']}/{given['plan']}"
    if folder not in plan_page.folders(space, everywhere=True):
        raise NotFound("There is no such plan.", hint="It may have been moved.")
    found = plan_page.load(space.locations.vault, folder)
    faults: list[Invalid] = []
    tasks = task_page.of_plan(found, faults)
    ledger = ledger_page.load(found, faults)
    by_priority = sorted(tasks, key=lambda task: task.priority)
    return site.render(
        "plan.html",
        space,
        version=current_version,
        plan=found,
        faults=faults,
        columns={status: [task for task in by_priority if task.status == status] for status in task_page.NEXT},
        by_id={task.id: task for task in tasks},
        ready=_ready(found, None if faults else tasks),
        ledger=ledger,
        types=ledger_page.TYPES,
    )


def _ready(found: Plan, sound_tasks: list[task_page.Task] | None) -> set[str]:
    """The ids that `akw task next` would give. It passes over a stray note, and gives none while a task is broken."""
    try:
        return {task.id for task in task_page.ready(found, sound_tasks or task_page.of_plan(found))}
    except Invalid:
        return set()
