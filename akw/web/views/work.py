"""Plans, their tasks, and the runs of runbooks."""

from collections import Counter

from starlette.responses import Response

from akw.base.errors import NotFound
from akw.pages.list import tasks_by_plan
from akw.runbook import run_state
from akw.vault import tiers
from akw.web.site import Given, Site
from akw.work import ledger_page, plan_page, task_page
from akw.workspace import Workspace

_RUNS = 20


def work(site: Site, space: Workspace, _: Given) -> Response:
    """List the plans, live ones first, and the runs of runbooks."""
    current_version = site.version(exactly=True)
    by_plan = tasks_by_plan(space)
    plans = [each for each in site.plans(space) if each.status != plan_page.ARCHIVED]
    plans.sort(key=lambda each: not each.is_live)
    counts = {each.folder: Counter(task.status for task in by_plan.get(each.folder, [])) for each in plans}
    runs = run_state.every(space, everywhere=True)[:_RUNS]
    return site.render("work.html", space, version=current_version, plans=plans, counts=counts, runs=runs)


def plan(site: Site, space: Workspace, given: Given) -> Response:
    """Show one plan's task board and ledger."""
    current_version = site.version(exactly=True)
    folder = f"{tiers.WORK}/{given['project']}/{given['plan']}"
    if folder not in plan_page.folders(space, everywhere=True):
        raise NotFound("There is no such plan.", hint="It may have been moved.")
    found = plan_page.load(space.locations.vault, folder)
    tasks = task_page.of_plan(found)
    by_priority = sorted(tasks, key=lambda task: task.priority)
    return site.render(
        "plan.html",
        space,
        version=current_version,
        plan=found,
        columns={status: [task for task in by_priority if task.status == status] for status in task_page.NEXT},
        by_id={task.id: task for task in tasks},
        ready={task.id for task in task_page.ready(found, tasks)},
        ledger=ledger_page.load(found),
        types=ledger_page.TYPES,
    )
