"""A task's page, and reading and finding the tasks of a plan."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from akw.base import graph
from akw.base.errors import Invalid, NotFound
from akw.markdown import frontmatter
from akw.vault import filenames
from akw.work import fields, plan_page
from akw.work.fields import Broken, Faults, Fields
from akw.work.plan_page import Plan
from akw.workspace import Workspace

PENDING = "pending"
IN_PROGRESS = "in_progress"
BLOCKED = "blocked"
NEEDS_GUIDANCE = "needs_guidance"
COMPLETED = "completed"
CANCELLED = "cancelled"
NEXT = {
    PENDING: (IN_PROGRESS, BLOCKED, CANCELLED),
    IN_PROGRESS: (COMPLETED, BLOCKED, NEEDS_GUIDANCE, PENDING, CANCELLED),
    BLOCKED: (PENDING, CANCELLED),
    NEEDS_GUIDANCE: (PENDING, IN_PROGRESS, CANCELLED),
    COMPLETED: (),
    CANCELLED: (),
}
"""Each status, and those that may follow it."""

_NOTES_HEADING = "## Task notes"
_SLUG_CHARS = 50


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

    @property
    def ids(self) -> tuple[str, ...]:
        """The ids by which a command may name the task."""
        return self.id, self.short_id

    def row(self) -> dict[str, object]:
        """The task for JSON output, with agentbook's keys."""
        return vars(self) | {
            "created_at": fields.milliseconds(self.created_at),
            "updated_at": fields.milliseconds(self.updated_at),
            "depends_on": ",".join(self.depends_on),
            "short_id": self.short_id,
        }

    def properties(self) -> dict[str, object]:
        """The properties of its page. An empty one is None, which leaves it out."""
        return {
            "id": self.id or None,
            "title": self.title or None,
            "status": self.status or None,
            "priority": self.priority,
            "position": self.position,
            "assignee": self.assignee or None,
            "worktree_dir": self.worktree_dir or None,
            # Under `session_id`, search would take the page for that session's own.
            "claimed_in": self.session_id or None,
            "depends_on": list(self.depends_on) or None,
            "created_at": self.created_at or None,
            "updated_at": self.updated_at or None,
        }

    def body(self) -> str:
        """The text of its page: the description, then the notes under their heading."""
        parts = []
        if self.description:
            # The same heading in a description goes down a level, or the notes would seem to start there.
            parts.append(re.sub(rf"(?m)^{_NOTES_HEADING}$", f"#{_NOTES_HEADING}", self.description))
        if self.notes:
            parts += [_NOTES_HEADING, self.notes]
        return "\n\n".join(parts) + "\n"

    def new_page(self, plan: Plan) -> tuple[str, str]:
        """The path and text of a new page for the task."""
        name = "-".join(filter(None, [filenames.slug(self.title, _SLUG_CHARS), self.short_id]))
        return f"{plan.folder}/tasks/{name}.md", frontmatter.render(self.properties()) + self.body()


def short(task_id: str) -> str:
    """The short form of a task's id. It is taken from the end, since agentbook's ids start with the time."""
    return re.sub(r"[^a-z0-9]", "", task_id.lower())[-fields.SHORT_ID_CHARS :]


def load(plan: Plan, path: str) -> Task:
    """Read a task's page. Raises `Broken` for a bad field."""
    return _read(plan, Fields(plan.root, path))


def _read(plan: Plan, stated: Fields) -> Task:
    description, _, notes = f"\n{stated.page.body}".partition(f"\n{_NOTES_HEADING}\n")
    return Task(
        id=stated.text("id", required=True),
        plan_id=plan.id,
        title=stated.text("title") or stated.page.title,
        description=description.strip("\n"),
        notes=notes.strip("\n"),
        status=stated.choice("status", NEXT),
        priority=stated.whole_number("priority"),
        position=stated.whole_number("position"),
        assignee=stated.text("assignee"),
        worktree_dir=stated.text("worktree_dir"),
        session_id=stated.text("claimed_in"),
        depends_on=tuple(stated.texts("depends_on")),
        created_at=stated.time("created_at"),
        updated_at=stated.time("updated_at"),
        path=stated.path,
    )


def unchecked(plan: Plan, faults: Faults = None) -> list[Task]:
    """A plan's tasks in order, without the checks across tasks that `of_plan` makes."""
    tasks = plan.parts("tasks", partial(_read, plan), "position", faults)
    return sorted(tasks, key=lambda task: (task.position, task.created_at, task.id))


def of_plan(plan: Plan, faults: Faults = None) -> list[Task]:
    """A plan's tasks in order. It is a fault if an id is there twice, or dependencies dangle or form a cycle."""
    tasks = unchecked(plan, faults)
    fields.report(_faults_across(plan, tasks), faults)
    return tasks


def _faults_across(plan: Plan, tasks: list[Task]) -> Iterator[Invalid]:
    by_id: dict[str, Task] = {}
    for task in tasks:
        if by_id.setdefault(task.id, task) is not task:
            yield Broken(task.path, "id", f"is also that of {by_id[task.id].path}")
    for task in tasks:
        try:
            dangling = [each for each in task.depends_on if each not in by_id and not _in_another_plan(plan, each)]
        except Invalid as error:
            yield error
            continue
        if dangling:
            yield Broken(task.path, "depends_on", f"names {dangling[0]}, which is no task")
    if ring := graph.cycle({task.id: task.depends_on for task in by_id.values()}):
        yield Broken(by_id[ring[0]].path, "depends_on", f"makes a cycle: {' → '.join(map(short, ring))}")


def waits_for(plan: Plan, task: Task, by_id: dict[str, Task]) -> list[Task]:
    """The dependencies that still hold a task up. A cancelled one holds nothing up."""
    needed = (by_id.get(each) or _in_another_plan(plan, each) for each in task.depends_on)
    return [each for each in needed if each and each.status not in (COMPLETED, CANCELLED)]


def ready(plan: Plan, listed: list[Task]) -> list[Task]:
    """The tasks that can be claimed, lowest priority number first. Nothing is ready in a plan that is not active."""
    by_id = {task.id: task for task in listed}
    free = [task for task in listed if task.status == PENDING and not waits_for(plan, task, by_id)]
    if plan.status != plan_page.ACTIVE:
        return []
    return sorted(free, key=lambda task: task.priority)


def of_project(space: Workspace, plan_name: str | None, *, only_ready: bool = False) -> list[Task]:
    """The tasks of the named plan, or of every plan that is not archived.

    A broken plan among several is left out, and named in a remark.
    """
    if plan_name:
        plans = [plan_page.find(space, plan_name)]
    else:
        plans = [plan for plan in plan_page.every(space) if plan.status != plan_page.ARCHIVED]
    found = []
    for plan in plans:
        try:
            tasks = of_plan(plan)
            found += ready(plan, tasks) if only_ready else tasks
        except Invalid as error:
            if len(plans) == 1:
                raise
            space.remarks.append(f"Left out {error.message}")
    return found


def find(space: Workspace, wanted: str) -> tuple[Plan, Task]:
    """The task of this project that has this id or the start of it, and its plan."""
    root = space.locations.vault
    folders = plan_page.folders(space)
    has_short_id = len(wanted) >= fields.SHORT_ID_CHARS

    # A page's name ends in its short id, so as a rule only that page is read.
    named = _by_file_name(root, folders, wanted) if has_short_id else []
    if len(named) == 1:
        plan, task = named[0]
        if wanted.lower() in (task.id.lower(), task.short_id):
            plan.remarks = space.remarks
            return plan, task

    try:
        return fields.find_by_id(_with_their_plans(space), wanted, lambda pair: pair[1].ids, "task")
    except NotFound as error:
        elsewhere = _by_file_name(root, plan_page.folders(space, everywhere=True), wanted) if has_short_id else []
        if elsewhere:
            plan, _ = elsewhere[0]
            error.hint = f"It is in the project {plan.project}. Run this in that project's folder."
        raise


def require_in_plan(space: Workspace, task_id: str, plan_name: str) -> None:
    plan, _ = find(space, task_id)
    if plan.folder != plan_page.find(space, plan_name).folder:
        raise Invalid(f"That task is in the plan {plan.name}.", hint="Leave out --plan.")


def _with_their_plans(space: Workspace) -> list[tuple[Plan, Task]]:
    """Every task of this project, each with its plan. A broken plan is left out, and named in a remark."""
    found = []
    for plan in plan_page.every(space):
        try:
            found += [(plan, task) for task in unchecked(plan)]
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
    return found


def _by_file_name(root: str, folders: list[str], task_id: str) -> list[tuple[Plan, Task]]:
    """The tasks in these plans' folders whose page is named for this id, each with its plan."""
    ending = f"{short(task_id)}.md"
    found = []
    for folder in folders:
        for path in plan_page.pages_in(root, f"{folder}/tasks", ending):
            plan = plan_page.load(root, folder)
            found.append((plan, load(plan, path)))
    return found


def _in_another_plan(plan: Plan, task_id: str) -> Task | None:
    """The task that has this id in another plan of the same project, if there is one."""
    project_folder = plan.folder.rpartition("/")[0]
    for _, task in _by_file_name(plan.root, plan_page.subfolders(plan.root, project_folder), task_id):
        if task.id == task_id:
            return task
    return None
