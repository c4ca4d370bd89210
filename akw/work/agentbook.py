"""Importing `agentbook.db`. It has no version, so columns are read by name, and any may be missing."""

import itertools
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

_TABLES = ("project", "plan", "task")
_RENAMED_STATUSES = {"needs_review": task_page.NEEDS_GUIDANCE}
_MAX_MILLISECONDS = 10**14
_SLUG_CHARS = 45


@dataclass
class Imported:
    """What an import did."""

    plans: int = 0
    tasks: int = 0
    unchanged: int = 0
    """How many plans were here already."""
    adjusted: list[str] = field(default_factory=list)
    """A sentence on each thing that could not be kept as it was."""


def import_database(space: Workspace, path: str) -> Imported:
    """Import agentbook's plans and tasks. One that is here already is left as it is."""
    space.actor.require_curator("import plans, with their approvals")
    space.require_initialised()
    tables = _read_tables(path)
    done = Imported()
    with space.vault.change("Imported from agentbook", by_rule=True) as change:
        known = {plan.id: plan for plan in plan_page.every(space, everywhere=True)}
        new_plans = _new_plans(space, tables, known)
        _check_folders(space, new_plans)
        for row, project in new_plans:
            known[_text(row, "id")] = _write_plan(space, change, project, row, done.adjusted)
        done.plans = len(new_plans)
        done.unchanged = len(tables["plan"]) - len(new_plans)

        plan_ids = {_text(row, "id") for row in tables["plan"]}
        present = {task.id for plan_id in plan_ids for task in task_page.unchecked(known[plan_id])}
        for task in _new_tasks(tables["task"], known, present, done.adjusted):
            change.create(*task.new_page(known[task.plan_id]))
            done.tasks += 1
    return done


def _read_tables(path: str) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = {name: [] for name in _TABLES}
    try:
        with foreign_sqlite.opened(path) as db:
            present = {row[0] for row in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
            for name in _TABLES:
                if name in present:
                    tables[name] = [dict(row) for row in db.execute(f"SELECT * FROM {name}")]
    except sqlite3.Error as error:
        raise Invalid(f"{clean(path)} cannot be read as a database: {error}.", hint="Give agentbook.db.") from None
    all_have_ids = all(row.get("id") for rows in tables.values() for row in rows)
    if not ({"plan", "task"} <= present and all_have_ids):
        raise Invalid(f"{clean(path)} has no tables of plans and tasks with ids.", hint="Give agentbook.db.")
    return tables


def _new_plans(space: Workspace, tables: dict[str, list[Row]], known: dict[str, Plan]) -> list[tuple[Row, Scope]]:
    """The rows of the plans that are not here yet, oldest first, each with the project that it goes to."""
    folders = {row["id"]: _text(row, "path") for row in tables["project"]}
    new = {}
    for row in sorted(tables["plan"], key=lambda row: (_time(row, "created_at"), _text(row, "id"))):
        plan_id = _text(row, "id")
        if plan_id not in known and plan_id not in new:
            new[plan_id] = (row, _project_in(space, folders.get(row.get("project_id"), "")))
    return list(new.values())


def _check_folders(space: Workspace, new_plans: list[tuple[Row, Scope]]) -> None:
    """Raise before any plan is written if one could not be. A plan whose name is taken gets another folder."""
    for row, project in new_plans:
        folder = plans.folder_for(project, _name(row))
        if not space.vault.exists(f"{folder}/{plan_page.PLAN}"):
            plans.check_new_folder(space, folder)


def _project_in(space: Workspace, folder: str) -> Scope:
    """The project of a folder, or the caller's if the folder is gone. Worktrees of one repository are one project."""
    if not folder or not os.path.isdir(folder):
        return own_project(space)
    with database.transaction(space.journal):
        return project_named(space, projects.register(space.journal, Checkout(folder)).id)


def _write_plan(space: Workspace, change: Change, project: Scope, row: Row, adjusted: list[str]) -> Plan:
    name = _name(row)
    if space.vault.exists(f"{plans.folder_for(project, name)}/{plan_page.PLAN}"):
        name = f"{filenames.slug(name, _SLUG_CHARS) or 'plan'}-{task_page.short(_text(row, 'id'))}"
        adjusted.append(f"A second plan named {_name(row)} is now {name}.")
    status = _text(row, "status")
    if status not in plan_page.NEXT:
        adjusted.append(f"The plan {name} had the unknown status {status!r}, and is now a draft.")
        status = plan_page.DRAFT
    properties: dict[str, object] = {
        "id": _text(row, "id"),
        "name": name,
        "title": _title(row),
        "status": status,
        "created_by": _text(row, "created_by") or None,
        "created_at": _time(row, "created_at"),
        "updated_at": _time(row, "updated_at"),
    }
    spec = _text(row, "spec")
    if status in (plan_page.ACTIVE, plan_page.PAUSED):
        properties |= plans.approval(space, spec)
    description = _text(row, "description")
    document = _text(row, "document")
    return plans.write_new(space, change, project, properties, description=description, spec=spec, document=document)


def _new_tasks(rows: list[Row], known: dict[str, Plan], present: set[str], adjusted: list[str]) -> list[Task]:
    """The tasks whose ids are not `present`, each after those that it depends on."""
    tasks: dict[str, Task] = {}

    def note(task: Task, what: str) -> None:
        if task.id not in present:
            adjusted.append(f"Task {task.short_id} {what}.")

    def drop_dependency(task: Task, other_id: str, why: str) -> None:
        task.depends_on = tuple(each for each in task.depends_on if each != other_id)
        note(task, f"no longer depends on {other_id}, which {why}")

    for row in rows:
        if _text(row, "plan_id") not in known:
            adjusted.append(f"The task {_text(row, 'title')!r} belongs to no plan, and was left out.")
            continue
        task = _read_task(row)
        if task.status not in task_page.NEXT:
            note(task, f"had the unknown status {task.status!r}, and now needs guidance")
            task.notes = f"{task.notes}\n\nIts status in agentbook was {task.status!r}.".lstrip("\n")
            task.status = task_page.NEEDS_GUIDANCE
        tasks[task.id] = task

    project_of = {task.id: known[task.plan_id].project for task in tasks.values()}
    for task in tasks.values():
        for other_id in task.depends_on:
            if project_of.get(other_id) != project_of[task.id]:
                drop_dependency(task, other_id, "is no task of its project")

    # A cycle is broken at its earliest task.
    while ring := graph.cycle(_dependencies(tasks)):
        task_id, other_id = min(itertools.pairwise(ring), key=lambda edge: tasks[edge[0]].position)
        drop_dependency(tasks[task_id], other_id, "made a cycle")

    ordered = itertools.chain.from_iterable(graph.levels(_dependencies(tasks)))
    return [tasks[task_id] for task_id in ordered if task_id not in present]


def _dependencies(tasks: dict[str, Task]) -> graph.Graph:
    return {task.id: task.depends_on for task in tasks.values()}


def _read_task(row: Row) -> Task:
    status = _text(row, "status")
    needed = [each.strip() for each in _text(row, "depends_on").split(",") if each.strip()]
    return Task(
        id=_text(row, "id"),
        plan_id=_text(row, "plan_id"),
        title=_title(row),
        description=_text(row, "description"),
        notes=_text(row, "notes"),
        status=_RENAMED_STATUSES.get(status, status),
        priority=_number(row, "priority"),
        position=_number(row, "position"),
        assignee=_text(row, "assignee"),
        worktree_dir=_text(row, "worktree_dir"),
        session_id=_text(row, "session_id"),
        depends_on=tuple(dict.fromkeys(needed)),
        created_at=_time(row, "created_at"),
        updated_at=_time(row, "updated_at"),
    )


def _name(row: Row) -> str:
    return " ".join(_text(row, "name").split()) or _title(row)


def _title(row: Row) -> str:
    return " ".join(_text(row, "title").split()) or "Untitled"


def _text(row: Row, key: str) -> str:
    """A column as text that is fit to store, or "" if it is null or missing."""
    value = row.get(key)
    if value is None:
        return ""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return redact(clean(text))


def _number(row: Row, key: str) -> int:
    value = row.get(key)
    return value if isinstance(value, int) else 0


def _time(row: Row, key: str) -> str:
    """A column of milliseconds as a time, or the present time if it holds anything else."""
    value = row.get(key)
    if isinstance(value, int) and 0 <= value < _MAX_MILLISECONDS:
        return fields.to_millisecond(clock.from_epoch(value / 1000))
    return fields.now()
