"""A task's page, and reading a plan's tasks."""

import re
from dataclasses import dataclass

from akw.base import graph
from akw.base.errors import Invalid, NotFound
from akw.markdown import frontmatter
from akw.vault import filenames
from akw.work import fields, plan_page
from akw.work.fields import Broken, Fields
from akw.work.plan_page import Plan
from akw.workspace import Workspace

PENDING, IN_PROGRESS, BLOCKED, NEEDS_GUIDANCE = "pending", "in_progress", "blocked", "needs_guidance"
COMPLETED, CANCELLED = "completed", "cancelled"
NEXT = {
    PENDING: (IN_PROGRESS, BLOCKED, CANCELLED),
    IN_PROGRESS: (COMPLETED, BLOCKED, NEEDS_GUIDANCE, PENDING, CANCELLED),
    BLOCKED: (PENDING, CANCELLED),
    NEEDS_GUIDANCE: (PENDING, IN_PROGRESS, CANCELLED),
    COMPLETED: (),
    CANCELLED: (),
}
"""Each status, and those that may follow it."""

_NOTES = "## Task notes"


@dataclass
class Task:
    id: str
    plan_id: str
    title: str
    description: str = ""
    notes: str = ""
    status: str = PENDING
    priority: int = 0
    position: int = 0
    assignee: str = ""
    worktree_dir: str = ""
    session_id: str = ""
    depends_on: tuple[str, ...] = ()
    created_at: str = ""
    updated_at: str = ""
    path: str = ""

    @property
    def short_id(self) -> str:
        return short(self.id)

    def row(self) -> dict[str, object]:
        """With agentbook's keys."""
        times = {key: fields.milliseconds(getattr(self, key)) for key in ("created_at", "updated_at")}
        return vars(self) | times | {"depends_on": ",".join(self.depends_on), "short_id": self.short_id}

    def properties(self) -> dict[str, object]:
        named = ("id", "title", "status", "priority", "position", "assignee", "worktree_dir")
        values: dict[str, object] = {key: getattr(self, key) for key in named}
        # Under `session_id`, search would take the page for that session's own.
        values |= {"claimed_in": self.session_id, "depends_on": list(self.depends_on) or ""}
        values |= {"created_at": self.created_at, "updated_at": self.updated_at}
        return {key: None if value == "" else value for key, value in values.items()}

    def body(self) -> str:
        description = re.sub(rf"(?m)^{_NOTES}$", f"#{_NOTES}", self.description)
        return "\n\n".join(filter(None, [description, self.notes and f"{_NOTES}\n\n{self.notes}"])) + "\n"

    def new_page(self, plan: Plan) -> tuple[str, str]:
        name = "-".join(filter(None, [filenames.slug(self.title, 50), self.short_id]))
        return f"{plan.folder}/tasks/{name}.md", frontmatter.render(self.properties()) + self.body()


def short(task_id: str) -> str:
    """From the end, since agentbook's ids start with the time."""
    return re.sub(r"[^a-z0-9]", "", task_id.lower())[-fields.SHORT :]


def load(plan: Plan, path: str) -> Task:
    held = Fields(plan.root, path)
    description, _, notes = f"\n{held.page.body}".partition(f"\n{_NOTES}\n")
    return Task(
        held.text("id", required=True),
        plan.id,
        held.text("title") or held.page.title,
        description.strip("\n"),
        notes.strip("\n"),
        held.choice("status", NEXT),
        held.whole("priority"),
        held.whole("position"),
        held.text("assignee"),
        held.text("worktree_dir"),
        held.text("claimed_in"),
        tuple(held.texts("depends_on")),
        held.time("created_at"),
        held.time("updated_at"),
        path,
    )


def unchecked(plan: Plan) -> list[Task]:
    found = [load(plan, path) for path in plan_page.pages_in(plan.root, f"{plan.folder}/tasks")]
    return sorted(found, key=lambda task: (task.position, task.created_at, task.id))


def of_plan(plan: Plan) -> list[Task]:
    """In order. Raises if an id is there twice, or the dependencies dangle or form a ring."""
    listed, by_id = unchecked(plan), dict[str, Task]()
    for task in listed:
        if by_id.setdefault(task.id, task) is not task:
            raise Broken(task.path, "id", f"is also that of {by_id[task.id].path}")
    for task in listed:
        if dangling := [each for each in task.depends_on if each not in by_id and not _elsewhere(plan, each)]:
            raise Broken(task.path, "depends_on", f"names {dangling[0]}, which is no task")
    if ring := graph.cycle({task.id: task.depends_on for task in listed}):
        raise Broken(by_id[ring[0]].path, "depends_on", f"makes a cycle: {' → '.join(map(short, ring))}")
    return listed


def waits_for(plan: Plan, task: Task, by_id: dict[str, Task]) -> list[Task]:
    """A cancelled dependency holds nothing up."""
    needed = (by_id.get(each) or _elsewhere(plan, each) for each in task.depends_on)
    return [each for each in needed if each and each.status not in (COMPLETED, CANCELLED)]


def ready(plan: Plan, listed: list[Task]) -> list[Task]:
    """The lowest priority number first. Nothing is ready in a plan that is not active."""
    by_id = {task.id: task for task in listed}
    free = [task for task in listed if task.status == PENDING and not waits_for(plan, task, by_id)]
    return sorted(free, key=lambda task: task.priority) if plan.status == plan_page.ACTIVE else []


def of_project(space: Workspace, plan_name: str | None, *, only_ready: bool = False) -> list[Task]:
    """With no name, of every plan that is not archived. A broken one among several is named in a remark."""
    live = [] if plan_name else [each for each in plan_page.every(space) if each.status != plan_page.ARCHIVED]
    found = []
    for plan in [plan_page.find(space, plan_name)] if plan_name else live:
        try:
            found += ready(plan, of_plan(plan)) if only_ready else of_plan(plan)
        except Invalid as error:
            if len(live) < 2:
                raise
            space.remarks.append(f"Left out {error.message}")
    return found


def find(space: Workspace, wanted: str) -> tuple[Plan, Task]:
    """In this project. A page's name ends in its short id, so as a rule only that page is read."""
    root, folders = space.locations.vault, plan_page.folders(space)
    named = _by_name(root, folders, wanted) if len(wanted) >= fields.SHORT else []
    if len(named) == 1 and wanted.lower() in (named[0][1].id.lower(), named[0][1].short_id):
        return named[0]
    every = []
    for plan in plan_page.every(space):
        try:
            every += [(plan, task) for task in unchecked(plan)]
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
    try:
        return fields.pick(every, wanted, lambda pair: (pair[1].id, pair[1].short_id), "task")
    except NotFound as error:
        elsewhere = (
            _by_name(root, plan_page.folders(space, everywhere=True), wanted) if len(wanted) >= fields.SHORT else []
        )
        if elsewhere:
            error.hint = f"It is in the project {elsewhere[0][0].project}. Run this in that project's folder."
        raise


def require_in_plan(space: Workspace, task_id: str, plan_name: str) -> None:
    if (own := find(space, task_id)[0]).folder != plan_page.find(space, plan_name).folder:
        raise Invalid(f"That task is in the plan {own.name}.", hint="Leave out --plan.")


def _by_name(root: str, folders: list[str], task_id: str) -> list[tuple[Plan, Task]]:
    ending = f"{short(task_id)}.md"
    paths = [(folder, path) for folder in folders for path in plan_page.pages_in(root, f"{folder}/tasks", ending)]
    return [(plan := plan_page.load(root, folder), load(plan, path)) for folder, path in paths]


def _elsewhere(plan: Plan, task_id: str) -> Task | None:
    """A task in another plan of the same project."""
    siblings = plan_page.subfolders(plan.root, plan.folder.rpartition("/")[0])
    return next((task for _, task in _by_name(plan.root, siblings, task_id) if task.id == task_id), None)
