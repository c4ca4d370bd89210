"""Making, changing and claiming tasks. Each reads and writes under the vault's lock, so a claim is atomic."""

import os
from dataclasses import dataclass, replace

from akw.base import graph
from akw.base.checkout import Checkout
from akw.base.errors import Conflict, Invalid, Refused
from akw.base.text import clean
from akw.hosts import process
from akw.journal import sessions
from akw.markdown import frontmatter
from akw.vault.store import Change
from akw.work import fields, plan_page, task_page
from akw.work.plan_page import Plan
from akw.work.task_page import Task
from akw.workspace import Workspace


@dataclass(frozen=True)
class Changes:
    """The fields that a caller gives for a task. None leaves a field as it is. Notes are added to the earlier ones."""

    title: str | None = None
    description: str | None = None
    priority: int | None = None
    depends_on: list[str] | None = None
    status: str | None = None
    notes: str | None = None
    assignee: str | None = None
    session_id: str | None = None
    worktree_dir: str | None = None


def create(space: Workspace, plan_name: str | None, given: Changes) -> Task:
    """Add a pending task at the end of a live plan."""
    with space.vault.change("Created a task", by_rule=True) as change:
        plan = plan_page.find(space, plan_name)
        if not plan.is_live:
            raise Refused(f"The plan {plan.name} is {plan.status}.", hint="Add the task to a live plan.")
        siblings = task_page.unchecked(plan)
        position = max((task.position for task in siblings), default=-1) + 1
        now = fields.now()
        blank = Task(os.urandom(4).hex(), plan.id, title="", position=position, created_at=now, updated_at=now)
        task = _with_changes(space, blank, replace(given, title=given.title or ""), siblings)
        return task_page.load(plan, change.create(*task.new_page(plan)))


def update(space: Workspace, task_id: str, changes: Changes) -> Task:
    """Change a task. The status `in_progress` claims it, and `pending` releases it."""
    is_claim = changes.status == task_page.IN_PROGRESS
    with space.vault.change("Claimed a task" if is_claim else "Updated a task", by_rule=True) as change:
        plan, before = task_page.find(space, task_id)
        siblings = task_page.unchecked(plan) if changes.depends_on else []
        task = _with_changes(space, before, changes, siblings)
        if is_claim:
            _check_claim(space, plan, before, task)
            task = _claimed_by_caller(space, task, changes)
        elif before.status == task_page.IN_PROGRESS and task.assignee != before.assignee:
            raise _already_claimed(space, before)
        elif changes.status and changes.status != before.status:
            _check_move(before, changes.status)
            task.status = changes.status
            if changes.status == task_page.PENDING:
                _check_release(space, before)
                task = _released(task)
        return _save(change, plan, before, task)


def claim(space: Workspace, task_id: str, assignee: str | None = None) -> Task:
    """Take a ready task, so that no other agent starts it."""
    return update(space, task_id, Changes(status=task_page.IN_PROGRESS, assignee=assignee))


def release(space: Workspace, task_id: str, notes: str | None = None) -> Task:
    """Give a claimed task back."""
    with space.vault.change("Released a task"):
        _, task = task_page.find(space, task_id)
        if task.status != task_page.IN_PROGRESS:
            raise Refused(f"Task {task.short_id} is {task.status}, not claimed.", hint="There is nothing to release.")
        return update(space, task_id, Changes(status=task_page.PENDING, notes=notes))


def release_dead(space: Workspace, *, dry_run: bool = False) -> list[Task]:
    """Release the claims, in any project, of sessions that ran on this machine and are known to be over.

    A task whose page cannot be edited is named in a remark, so that the rest of a recovery goes on.
    """
    released = []
    for plan in plan_page.every(space, everywhere=True):
        if not plan.is_live:
            continue
        for task in _dead_claims(space, plan):
            try:
                plan_page.require_utf8(space, [task.path])
            except Invalid as error:
                space.remarks.append(f"Task {task.short_id} stays claimed: {error.message}")
                continue
            if dry_run or _release_if_unchanged(space, plan, task):
                released.append(task)
    return released


def _dead_claims(space: Workspace, plan: Plan) -> list[Task]:
    try:
        tasks = task_page.unchecked(plan)
    except Invalid as error:
        space.remarks.append(f"Left out {error.message}")
        return []
    return [task for task in tasks if task.status == task_page.IN_PROGRESS and _is_over(space, task.session_id)]


def _release_if_unchanged(space: Workspace, plan: Plan, task: Task) -> bool:
    """Release a dead session's task, unless it has changed since it was read without the lock."""
    with space.vault.change("Released a dead session's task", by_rule=True) as change:
        if task_page.load(plan, task.path) != task:
            return False
        free = _released(task)
        free.notes = f"{task.notes}\n\nReleased: the session of {task.assignee} ended.".lstrip("\n")
        _save(change, plan, task, free)
    return True


def _is_over(space: Workspace, session_id: str) -> bool:
    """Whether a session is known to have ended. Silence is no proof: one closed for being idle may still be working."""
    local = [each for each in sessions.of_group(space.reader, session_id) if each.origin in ("live", "shell")]
    if not local:
        return False
    last = local[-1]
    if last.ended_at and last.recovery_kind != "idle_close":
        return True
    return process.is_gone(last.process)


def _with_changes(space: Workspace, task: Task, changes: Changes, siblings: list[Task]) -> Task:
    """A copy of the task with every change but that of its status. It may depend on any of `siblings`."""
    task = replace(task)
    if changes.title is not None:
        task.title = fields.from_caller(space, changes.title, "title", one_line=True, required=True)
    for key in ("assignee", "session_id", "worktree_dir"):
        value = getattr(changes, key)
        if value is not None:
            setattr(task, key, fields.from_caller(space, value, key, one_line=True))
    if changes.description is not None:
        task.description = fields.from_caller(space, changes.description, "description").strip("\n")
    if changes.notes and changes.notes.strip():
        added = fields.from_caller(space, changes.notes, "notes")
        task.notes = f"{task.notes}\n\n{added}".strip("\n")
    if changes.priority is not None:
        task.priority = changes.priority
    if changes.depends_on is not None:
        needed = [fields.find_by_id(siblings, each, lambda other: other.ids, "task") for each in changes.depends_on]
        task.depends_on = tuple(dict.fromkeys(each.id for each in needed))
        _check_no_cycle([*siblings, task])
    return task


def _claimed_by_caller(space: Workspace, task: Task, changes: Changes) -> Task:
    """A copy of the task in progress. The caller's own name, session and worktree stand in for any not given."""
    claimed = replace(task, status=task_page.IN_PROGRESS)
    if not changes.assignee:
        claimed.assignee = space.actor.name
    if not changes.session_id:
        claimed.session_id = space.actor.group_id or ""
    if not changes.worktree_dir:
        claimed.worktree_dir = clean(Checkout(space.folder).top)
    return claimed


def _released(task: Task) -> Task:
    return replace(task, status=task_page.PENDING, assignee="", session_id="", worktree_dir="")


def _check_no_cycle(tasks: list[Task]) -> None:
    if ring := graph.cycle({task.id: task.depends_on for task in tasks}):
        raise Invalid(
            f"That would make a cycle of dependencies: {' → '.join(map(task_page.short, ring))}.",
            hint="Leave one of them out.",
        )


def _check_claim(space: Workspace, plan: Plan, before: Task, task: Task) -> None:
    if before.status == task_page.IN_PROGRESS:
        raise _already_claimed(space, before)
    _check_move(before, task_page.IN_PROGRESS)
    if plan.is_live and not plan.is_approved:
        who = "Run" if space.actor.is_curator else "Ask the person to run"
        raise Refused(
            f"The plan {plan.name} is unapproved, so no task can be claimed.", hint=f"{who} `akw plan approve`."
        )
    if plan.status != plan_page.ACTIVE:
        raise Refused(
            f"The plan {plan.name} is {plan.status}, so no task can be claimed.",
            hint="Only an active plan's tasks can.",
        )
    if not task.depends_on:
        return
    by_id = {each.id: each for each in task_page.of_plan(plan)}
    if waiting := task_page.waits_for(plan, task, by_id):
        listed = ", ".join(f"{each.short_id} ({each.status})" for each in waiting)
        raise Refused(f"Task {task.short_id} depends on {listed}.", hint="`akw task next` shows the ready ones.")


def _check_move(task: Task, wanted: str) -> None:
    if wanted not in task_page.NEXT:
        raise Invalid(f"There is no task status {wanted!r}.", hint=f"The statuses are {', '.join(task_page.NEXT)}.")
    allowed = task_page.NEXT[task.status]
    if wanted not in allowed:
        hint = f"It can become {', '.join(allowed)}." if allowed else "That is final."
        raise Refused(f"Task {task.short_id} is {task.status}, and cannot become {wanted}.", hint=hint)


def _check_release(space: Workspace, task: Task) -> None:
    is_anothers = task.status == task_page.IN_PROGRESS and task.session_id not in ("", space.actor.group_id)
    if is_anothers and sessions.exists(space.reader, task.session_id) and not _is_over(space, task.session_id):
        space.actor.require_curator("release the claim of another session that is still running")


def _already_claimed(space: Workspace, task: Task) -> Conflict:
    if _is_over(space, task.session_id):
        hint = f"That session has ended. To take it over, run `akw task release {task.short_id}` first."
    else:
        hint = "Run `akw task next` to find another."
    return Conflict(f"Task {task.short_id} is already claimed by {task.assignee or 'someone'}.", hint=hint)


def _save(change: Change, plan: Plan, before: Task, task: Task) -> Task:
    """Write a task's page. Only what changed is rewritten, so that a person's own properties and layout stay."""
    if task != before:
        task.updated_at = fields.now()
        earlier = before.properties()
        changed = {key: value for key, value in task.properties().items() if value != earlier[key]}

        def edited(text: str, newline: str) -> str:
            if task.body() != before.body():
                text = frontmatter.with_body(text, task.body(), newline)
            return frontmatter.set_properties(text, changed, newline)

        change.edit(task.path, edited)
    return task_page.load(plan, task.path)
