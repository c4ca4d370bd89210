"""The first view."""

import itertools
from collections import Counter

from starlette.responses import Response

from akw.capture.catch_up import catch_up
from akw.doctor import hook_failures
from akw.pages.list import activity, latest_sessions, tasks_by_plan
from akw.web.site import Given, Site
from akw.work import task_page
from akw.workspace import Workspace

_CHART_DAYS = 30
_MAX_SCALE_STEPS = 4
_LATEST_SESSIONS = 5
_STUCK = (task_page.BLOCKED, task_page.NEEDS_GUIDANCE)


def home(site: Site, space: Workspace, _: Given) -> Response:
    """Show what needs a person, and the recent sessions."""
    catch_up(space)
    current_version = site.version(exactly=True)
    days = activity(space, _CHART_DAYS)
    by_plan = tasks_by_plan(space)
    stuck = {folder: [task for task in tasks if task.status in _STUCK] for folder, tasks in by_plan.items()}
    live_folders = set()
    if any(stuck.values()):
        live_folders = {each.folder for each in site.plans(space) if each.is_live}
    agents = sum(days.values(), Counter[str]())
    return site.render(
        "home.html",
        space,
        version=current_version,
        waiting=site.waiting(space),
        stuck=[task for folder in sorted(live_folders) for task in stuck.get(folder, [])],
        failures=hook_failures.recent(space)[::-1],
        days=days,
        agents=dict(agents.most_common()),
        scale=_scale(max(each.total() for each in days.values())),
        sessions=latest_sessions(space, _LATEST_SESSIONS),
    )


def _scale(peak: int) -> list[int]:
    """A few round numbers from 0, the last of which is at least `peak`."""
    round_steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in round_steps if step * _MAX_SCALE_STEPS >= peak)
    return list(range(0, max(peak, 1) + step, step))
