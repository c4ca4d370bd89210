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
    """None leaves a field as it is. Notes are added to those that are there."""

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
    with space.vault.change("Created a task", by_rule=True) as change:
        plan = plan_page.find(space, plan_name)
        if not plan.is_live:
            raise Refused(f"The plan {plan.name} is {plan.status}.", hint="Add the task to a live plan.")
        listed, at = task_page.unchecked(plan), fields.now()
        position = max((task.position for task in listed), default=-1) + 1
        blank = Task(os.urandom(4).hex(), plan.id, "", position=position, created_at=at, updated_at=at)
        task = _changed(space, plan, blank, replace(given, title=given.title or ""), listed)
        return task_page.load(plan, change.create(*task.new_page(plan)))


def update(space: Workspace, task_id: str, changes: Changes) -> Task:
    with space.vault.change(
        "Claimed a task" if changes.status == task_page.IN_PROGRESS else "Updated a task", by_rule=True
    ) as change:
        plan, before = task_page.find(space, task_id)
        task = _changed(space, plan, before, changes, task_page.unchecked(plan) if changes.depends_on else [])
        if changes.status == task_page.IN_PROGRESS:
            _check_claim(space, plan, before, task)
            task.assignee = task.assignee if changes.assignee else space.actor.name
            task.session_id = task.session_id if changes.session_id else space.actor.group_id or ""
            task.worktree_dir = task.worktree_dir if changes.worktree_dir else clean(Checkout(space.folder).top)
        elif before.status == task_page.IN_PROGRESS and task.assignee != before.assignee:
            raise _claimed(space, before)
        elif changes.status and changes.status != before.status:
            _check_move(before, changes.status)
            if changes.status == task_page.PENDING:
                _check_release(space, before)
                task.assignee = task.session_id = task.worktree_dir = ""
        task.status = changes.status or task.status
        return _save(change, plan, before, task)


def claim(space: Workspace, task_id: str, assignee: str | None = None) -> Task:
    return update(space, task_id, Changes(status=task_page.IN_PROGRESS, assignee=assignee))


def release(space: Workspace, task_id: str, notes: str | None = None) -> Task:
    with space.vault.change("Released a task"):
        if (task := task_page.find(space, task_id)[1]).status != task_page.IN_PROGRESS:
            raise Refused(f"Task {task.short_id} is {task.status}, not claimed.", hint="There is nothing to release.")
        return update(space, task_id, Changes(status=task_page.PENDING, notes=notes))


def release_dead(space: Workspace, *, dry_run: bool = False) -> list[Task]:
    """The claims, in any project, of sessions that ran on this machine and are known to be over."""
    released = []
    for plan in (plan for plan in plan_page.every(space, everywhere=True) if plan.is_live):
        try:
            running = [task for task in task_page.unchecked(plan) if task.status == task_page.IN_PROGRESS]
        except Invalid as error:
            space.remarks.append(f"Left out {error.message}")
            continue
        for task in (task for task in running if _is_over(space, task.session_id)):
            if not dry_run:
                with space.vault.change("Released a dead session's task", by_rule=True) as change:
                    if task_page.load(plan, task.path) != task:
                        continue
                    notes = f"{task.notes}\n\nReleased: the session of {task.assignee} ended.".lstrip("\n")
                    free = replace(
                        task, status=task_page.PENDING, assignee="", session_id="", worktree_dir="", notes=notes
                    )
                    _save(change, plan, task, free)
            released.append(task)
    return released


def _is_over(space: Workspace, session_id: str) -> bool:
    """Silence is no proof: a session that was closed for being idle may still be working."""
    own = [each for each in sessions.of_group(space.reader, session_id) if each.origin in ("live", "shell")]
    if not own:
        return False
    last = own[-1]
    return bool(last.ended_at and last.recovery_kind != "idle_close") or process.is_gone(last.process)


def _changed(space: Workspace, plan: Plan, task: Task, changes: Changes, listed: list[Task]) -> Task:
    task = replace(task)
    for key in ("title", "assignee", "session_id", "worktree_dir", "description"):
        if (value := getattr(changes, key)) is not None:
            text = fields.given(space, value, key, one_line=key != "description", required=key == "title")
            setattr(task, key, text.strip("\n"))
    if changes.notes and changes.notes.strip():
        task.notes = f"{task.notes}\n\n{fields.given(space, changes.notes, 'notes')}".strip("\n")
    task.priority = task.priority if changes.priority is None else changes.priority
    if changes.depends_on is not None:
        needed = [
            fields.pick(listed, each, lambda other: (other.id, other.short_id), "task") for each in changes.depends_on
        ]
        task.depends_on = tuple(dict.fromkeys(each.id for each in needed))
        if ring := graph.cycle({each.id: each.depends_on for each in (*listed, task)}):
            raise Invalid(
                f"That would make a cycle of dependencies: {' → '.join(map(task_page.short, ring))}.",
                hint="Leave one of them out.",
            )
    return task


def _check_claim(space: Workspace, plan: Plan, before: Task, task: Task) -> None:
    if before.status == task_page.IN_PROGRESS:
        raise _claimed(space, before)
    _check_move(before, task_page.IN_PROGRESS)
    if plan.status != plan_page.ACTIVE:
        if plan.is_live and not plan.is_approved:
            who = "Run" if space.actor.is_curator else "Ask the person to run"
            raise Refused(
                f"The plan {plan.name} is unapproved, so no task can be claimed.",
                hint=f"{who} `akw plan approve`.",
            )
        raise Refused(
            f"The plan {plan.name} is {plan.status}, so no task can be claimed.",
            hint="Only an active plan's tasks can.",
        )
    by_id = {each.id: each for each in task_page.of_plan(plan)} if task.depends_on else {}
    if waiting := task_page.waits_for(plan, task, by_id):
        listed = ", ".join(f"{each.short_id} ({each.status})" for each in waiting)
        raise Refused(f"Task {task.short_id} depends on {listed}.", hint="`akw task next` shows the ready ones.")


def _check_move(task: Task, wanted: str) -> None:
    if wanted not in task_page.NEXT:
        raise Invalid(f"There is no task status {wanted!r}.", hint=f"The statuses are {', '.join(task_page.NEXT)}.")
    if wanted not in task_page.NEXT[task.status]:
        allowed = (
            f"It can become {', '.join(task_page.NEXT[task.status])}."
            if task_page.NEXT[task.status]
            else "That is final."
        )
        raise Refused(f"Task {task.short_id} is {task.status}, and cannot become {wanted}.", hint=allowed)


def _check_release(space: Workspace, task: Task) -> None:
    is_anothers = task.status == task_page.IN_PROGRESS and task.session_id not in ("", space.actor.group_id)
    if is_anothers and sessions.exists(space.reader, task.session_id) and not _is_over(space, task.session_id):
        space.actor.require_curator("release the claim of another session that is still running")


def _claimed(space: Workspace, task: Task) -> Conflict:
    hint = "Run `akw task next` to find another."
    if _is_over(space, task.session_id):
        hint = f"That session has ended. To take it over, run `akw task release {task.short_id}` first."
    return Conflict(f"Task {task.short_id} is already claimed by {task.assignee or 'someone'}.", hint=hint)


def _save(change: Change, plan: Plan, before: Task, task: Task) -> Task:
    """Only what changed is rewritten, so that a person's own properties and layout stay."""
    if task != before:
        task.updated_at, was = fields.now(), before.properties()
        properties = {key: value for key, value in task.properties().items() if value != was[key]}

        def edited(text: str, newline: str) -> str:
            text = text if task.body() == before.body() else frontmatter.with_body(text, task.body(), newline)
            return frontmatter.set_properties(text, properties, newline)

        change.edit(task.path, edited)
    return task_page.load(plan, task.path)
