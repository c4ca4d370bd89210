"""What a page of a plan is tied to: its plan and, for a task, the tasks before and after it."""

import contextlib
from dataclasses import dataclass, field

from akw.base.errors import Invalid
from akw.markdown.page import load_texts
from akw.vault import tiers
from akw.work import plan_page, task_page
from akw.work.plan_page import Plan
from akw.work.task_page import Task
from akw.workspace import Workspace


@dataclass
class Links:
    plan: Plan
    task: Task | None = None
    depends_on: dict[str, Task | None] = field(default_factory=dict)
    """By id, each task that it needs, or None where no task that can be read has the id."""
    dependents: list[Task] = field(default_factory=list)


def of_page(space: Workspace, path: str) -> Links | None:
    """A page's links, or None if it is in no plan that can be read. They may lead to the project's other plans."""
    if not path.startswith(f"{tiers.WORK}/") or path.count("/") < 3:
        return None
    try:
        plan = plan_page.load(space.locations.vault, "/".join(path.split("/")[:3]))
    except (Invalid, FileNotFoundError):
        return None
    if not path.startswith(f"{plan.folder}/tasks/"):
        return Links(plan)
    try:
        task = task_page.load(plan, path)
    except Invalid as error:
        space.remarks.append(f"This is not on the board. {error.message}")
        return Links(plan)
    others = _mentioning(plan, [task.id, *task.depends_on])
    by_id = {other.id: other for other in others}
    dependents = [other for other in others if task.id in other.depends_on]
    return Links(plan, task, {each: by_id.get(each) for each in task.depends_on}, dependents)


def _mentioning(plan: Plan, ids: list[str]) -> list[Task]:
    """The tasks in the plans of this one's project whose pages hold one of these ids. No other page is parsed."""
    found = []
    for folder in plan_page.subfolders(plan.root, plan.folder.rpartition("/")[0]):
        for path, text in load_texts(plan.root, plan_page.pages_in(plan.root, f"{folder}/tasks")):
            if any(each in text for each in ids):
                with contextlib.suppress(Invalid, FileNotFoundError):
                    found.append(task_page.load(plan_page.load(plan.root, folder), path))
    return sorted(found, key=lambda task: task.position)
