"""Importing `agentbook.db`. It has no version, so columns are read by name, and any may be missing."""

import os
import sqlite3
from dataclasses import dataclass, field
from typing import Any

from akw.base import clock, foreign_sqlite, graph
from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.current_project import Scope, own_project, project_named
from akw.journal import database, projects
from akw.redaction.redact import redact
from akw.vault import filenames
from akw.vault.store import Change
from akw.work import fields, plan_page, plans, task_page
from akw.work.plan_page import Plan
from akw.work.task_page import Task
from akw.workspace import Workspace

Row = dict[str, Any]


@dataclass
class Imported:
    plans: int = 0
    tasks: int = 0
    unchanged: int = 0
    adjusted: list[str] = field(default_factory=list)
    """What could not be kept as it was."""


def import_database(space: Workspace, path: str) -> Imported:
    """A plan or a task that is here already is left as it is."""
    space.actor.require_curator("import plans, with their approvals")
    space.require_initialised()
    tables, done = _read(path), Imported()
    folders = {row["id"]: _text(row, "path") for row in tables["project"]}
    with space.vault.change("Imported from agentbook", by_rule=True) as change:
        known = {plan.id: plan for plan in plan_page.every(space, everywhere=True)}
        for row in sorted(tables["plan"], key=lambda row: (_time(row, "created_at"), _text(row, "id"))):
            if _text(row, "id") in known:
                done.unchanged += 1
            else:
                project = _project(space, folders.get(row.get("project_id"), ""))
                known[_text(row, "id")] = _plan(space, change, project, row, done)
        present = {
            task.id
            for plan_id in {_text(row, "id") for row in tables["plan"]}
            for task in task_page.unchecked(known[plan_id])
        }
        for task in _tasks(tables["task"], known, present, done):
            change.create(*task.new_page(known[task.plan_id]))
            done.tasks += 1
    return done


def _read(path: str) -> dict[str, list[Row]]:
    try:
        with foreign_sqlite.opened(path) as db:
            present = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            tables = {
                name: [dict(row) for row in db.execute(f"SELECT * FROM {name}")] if name in present else []
                for name in ("project", "plan", "task")
            }
    except sqlite3.Error as error:
        raise Invalid(f"{clean(path)} cannot be read as a database: {error}.", hint="Give agentbook.db.") from None
    if not {"plan", "task"} <= present or not all(row.get("id") for rows in tables.values() for row in rows):
        raise Invalid(f"{clean(path)} has no tables of plans and tasks with ids.", hint="Give agentbook.db.")
    return tables


def _project(space: Workspace, folder: str) -> Scope:
    """Worktrees of one repository are one project. A plan whose folder is gone belongs to the caller's."""
    if not folder or not os.path.isdir(folder):
        return own_project(space)
    with database.transaction(space.journal):
        return project_named(space, projects.register(space.journal, Checkout(folder)).id)


def _plan(space: Workspace, change: Change, project: Scope, row: Row, done: Imported) -> Plan:
    title = " ".join(_text(row, "title").split()) or "Untitled"
    wanted = name = " ".join(_text(row, "name").split()) or title
    if space.vault.exists(f"{plans.folder_for(project, name)}/{plan_page.PLAN}"):
        name = f"{filenames.slug(name, 45) or 'plan'}-{task_page.short(_text(row, 'id'))}"
        done.adjusted.append(f"A second plan named {wanted} is now {name}.")
    if (status := _text(row, "status")) not in plan_page.NEXT:
        done.adjusted.append(f"The plan {name} had the unknown status {status!r}, and is now a draft.")
        status = plan_page.DRAFT
    texts = {key: _text(row, key) for key in ("description", "spec", "document")}
    properties: dict[str, object] = {"id": _text(row, "id"), "name": name, "title": title, "status": status}
    properties |= {"created_by": _text(row, "created_by") or None} | {
        key: _time(row, key) for key in ("created_at", "updated_at")
    }
    properties |= plans.approval(space, texts["spec"]) if status in (plan_page.ACTIVE, plan_page.PAUSED) else {}
    done.plans += 1
    return plans.write(space, change, project, properties, **texts)


def _tasks(rows: list[Row], known: dict[str, Plan], present: set[str], done: Imported) -> list[Task]:
    """The new ones, each after those that it depends on."""
    found = {}
    for row in rows:
        if _text(row, "plan_id") in known:
            found[_text(row, "id")] = _task(row, done if _text(row, "id") not in present else Imported())
        else:
            done.adjusted.append(f"The task {_text(row, 'title')!r} belongs to no plan, and was left out.")

    def drop(task: Task, other: str, why: str) -> None:
        task.depends_on = tuple(each for each in task.depends_on if each != other)
        if task.id not in present:
            done.adjusted.append(f"Task {task.short_id} no longer depends on {other}, which {why}.")

    for task in found.values():
        for other in task.depends_on:
            if other not in found or known[found[other].plan_id].project != known[task.plan_id].project:
                drop(task, other, "is no task of its project")
    while ring := graph.cycle({task.id: task.depends_on for task in found.values()}):
        at = min(range(len(ring) - 1), key=lambda at: found[ring[at]].position)
        drop(found[ring[at]], ring[at + 1], "made a cycle")
    order = graph.levels({task.id: task.depends_on for task in found.values()})
    return [found[each] for level in order for each in level if each not in present]


def _task(row: Row, done: Imported) -> Task:
    task = Task(_text(row, "id"), _text(row, "plan_id"), " ".join(_text(row, "title").split()) or "Untitled")
    for key in ("description", "notes", "assignee", "worktree_dir", "session_id"):
        setattr(task, key, _text(row, key))
    task.priority, task.position = (
        value if isinstance(value := row.get(key), int) else 0 for key in ("priority", "position")
    )
    task.created_at, task.updated_at = _time(row, "created_at"), _time(row, "updated_at")
    task.depends_on = tuple(dict.fromkeys(filter(None, map(str.strip, _text(row, "depends_on").split(",")))))
    task.status = {"needs_review": task_page.NEEDS_GUIDANCE}.get(_text(row, "status"), _text(row, "status"))
    if task.status not in task_page.NEXT:
        done.adjusted.append(f"Task {task.short_id} had the unknown status {task.status!r}, and now needs guidance.")
        task.notes = f"{task.notes}\n\nIts status in agentbook was {task.status!r}.".lstrip("\n")
        task.status = task_page.NEEDS_GUIDANCE
    return task


def _text(row: Row, key: str) -> str:
    value = row.get(key)
    return redact(
        clean(value.decode(errors="replace") if isinstance(value, bytes) else "" if value is None else str(value))
    )


def _time(row: Row, key: str) -> str:
    value = row.get(key)
    return (
        fields.to_millisecond(clock.from_epoch(value / 1000))
        if isinstance(value, int) and 0 <= value < 1e14
        else fields.now()
    )
