"""`akw task`: split a plan into tasks, and claim them."""

import functools
from collections.abc import Callable
from typing import Any

import click

from akw.base.text import clean, count
from akw.cli import output
from akw.cli.options import (
    Verbs,
    comma_list,
    curator_option,
    json_option,
    long_text,
    long_text_option,
    pass_space,
    plan_option,
)
from akw.work import plan_page, task_page, tasks
from akw.work.task_page import Task
from akw.workspace import Workspace

_priority_option = click.option("--priority", type=click.IntRange(-(10**9), 10**9), help="A lower number comes first.")
_depends_option = click.option(
    "--depends-on", multiple=True, metavar="IDS", help="Tasks that must be done first, with commas."
)


def _id_argument(command: Callable[..., None]) -> Callable[..., None]:
    """Add the argument ID, and `--plan`. An id is unique in its project, so the plan is only checked."""

    @click.argument("task_id", metavar="ID")
    @click.option("--plan", help="Refuse unless the task is in this plan.")
    @functools.wraps(command)
    def in_plan(plan: str | None, **options: Any) -> None:
        if plan:
            pass_space(task_page.require_in_plan)(options["task_id"], plan)
        command(**options)

    return in_plan


@click.group("task", cls=Verbs)
def command() -> None:
    """Split a plan into tasks, and claim them one at a time."""


@command.command()
@plan_option
@click.option("--title", required=True)
@long_text_option("description", "What done looks like")
@_priority_option
@_depends_option
@json_option
@pass_space
def create_command(space: Workspace, /, plan: str | None, as_json: bool, **given: Any) -> None:
    """Add a task to a plan.

    \b
    Example:
      akw task create --title "Switch the workers over" --depends-on 3fa9c1d2
    """
    made = tasks.create(space, plan, _changes(given))
    output.emit(made.row(), as_json, f"Created {made.short_id}: {made.title}")


@command.command("list")
@click.option("--plan", help="By default, every plan of this project that is not archived.")
@click.option("--status", type=click.Choice(list(task_page.NEXT)))
@click.option("--ready", is_flag=True, help="Only those that can be claimed now.")
@json_option
@pass_space
def list_tasks(space: Workspace, plan: str | None, status: str | None, ready: bool, as_json: bool) -> None:
    """List tasks, in the order they were made.

    \b
    Example:
      akw task list --status blocked
    """
    found = task_page.of_project(space, plan, only_ready=ready)
    if status:
        found = [task for task in found if task.status == status]
    _print_list(found, as_json)


@command.command("next")
@plan_option
@json_option
@pass_space
def next_tasks(space: Workspace, plan: str | None, as_json: bool) -> None:
    """List the tasks that can be claimed now, by priority.

    \b
    Example:
      akw task next
    """
    found = plan_page.find(space, plan)
    if found.is_live and not found.is_approved:
        who = "Run" if space.actor.is_curator else "Ask the person to run"
        step = f"{who} `akw plan approve {plan_page.folder_name(found.folder)}` once its spec is written."
        state = "unapproved" if found.status == plan_page.ACTIVE else found.status
        space.remarks.append(f"The plan {found.name} is {state}, so nothing is ready. {step}")
    elif found.status != plan_page.ACTIVE:
        space.remarks.append(f"The plan {found.name} is {found.status}, so nothing is ready.")
    _print_list(task_page.ready(found, task_page.of_plan(found)), as_json)


@command.command()
@_id_argument
@json_option
@pass_space
def get_command(space: Workspace, task_id: str, as_json: bool) -> None:
    """Show a task with its notes.

    \b
    Example:
      akw task get 3fa9c1d2
    """
    from akw.review import inbox_conflicts

    plan, found = task_page.find(space, task_id)
    inbox_conflicts.note_if_disputed(space, found.path)
    facts = {
        "Plan": plan.name,
        "Status": found.status,
        "Priority": str(found.priority),
        "Assignee": found.assignee,
        "Worktree": found.worktree_dir,
        "Depends on": ", ".join(map(task_page.short, found.depends_on)),
        "Page": found.path,
    }
    lines = [output.bold(clean(f"{found.short_id} {found.title}"))]
    lines += output.labelled((label, clean(value)) for label, value in facts.items() if value)
    if found.body().strip():
        lines += ["", clean(found.body()).strip()]
    output.emit(found.row(), as_json, lines)


@command.command()
@_id_argument
@click.option("--status", help=f"One of {', '.join(task_page.NEXT)}. in_progress is a claim.")
@long_text_option("notes", "Added after the earlier notes")
@click.option("--assignee")
@click.option("--session", "session_id")
@click.option("--worktree", "worktree_dir")
@click.option("--title")
@long_text_option("description", "What done looks like")
@_priority_option
@_depends_option
@curator_option
@json_option
@pass_space
def update_command(space: Workspace, /, task_id: str, as_json: bool, **given: Any) -> None:
    """Change a task, or add to its notes.

    \b
    Example:
      akw task update 3fa9c1d2 --status completed --notes "Done in pool.py; the tests pass."
    """
    updated = tasks.update(space, task_id, _changes(given))
    waits = f" It depends on {', '.join(map(task_page.short, updated.depends_on))}." if updated.depends_on else ""
    output.emit(updated.row(), as_json, f"Updated {updated.short_id}. It is {updated.status}.{waits}")


@command.command()
@_id_argument
@click.option("--notes", "--note", help="What changed, and how it was checked.")
@json_option
@pass_space
def done_command(space: Workspace, task_id: str, notes: str | None, as_json: bool) -> None:
    """Complete a claimed task.

    \b
    Example:
      akw task done 3fa9c1d2 --notes "Done in pool.py; the tests pass."
    """
    _print_status(tasks.update(space, task_id, tasks.Changes(status=task_page.COMPLETED, notes=notes)), as_json)


@command.command()
@_id_argument
@click.option("--assignee", help="By default, the caller.")
@json_option
@pass_space
def claim_command(space: Workspace, task_id: str, assignee: str | None, as_json: bool) -> None:
    """Take a ready task, so that no other agent starts it.

    \b
    Example:
      akw task claim 3fa9c1d2 --assignee worker-1
    """
    claimed = tasks.claim(space, task_id, assignee)
    output.emit(claimed.row(), as_json, f"Claimed {claimed.short_id}: {claimed.title}")


@command.command()
@_id_argument
@click.option("--notes", "--note", help="What the next worker should know.")
@curator_option
@json_option
@pass_space
def release_command(space: Workspace, task_id: str, notes: str | None, as_json: bool) -> None:
    """Give a claimed task back.

    \b
    Example:
      akw task release 3fa9c1d2
    """
    _print_status(tasks.release(space, task_id, notes), as_json)


def task_lines(found: list[Task]) -> list[str]:
    """The tasks as a table."""
    rows = [(each.short_id, each.status, f"p{each.priority}", each.title, each.assignee) for each in found]
    return output.table(rows)


def _changes(given: dict[str, Any]) -> tasks.Changes:
    """The changes that a command's options ask for, with long texts read and lists of ids split."""
    values = {key: value for key, value in given.items() if not key.endswith("_file")}
    for key in ("description", "notes"):
        if key in given:
            values[key] = long_text(given, key)
    values["depends_on"] = comma_list(",".join(given["depends_on"])) if given["depends_on"] else None
    return tasks.Changes(**values)


def _print_status(found: Task, as_json: bool) -> None:
    output.emit(found.row(), as_json, f"Task {found.short_id} is {found.status}.")


def _print_list(found: list[Task], as_json: bool) -> None:
    output.emit([each.row() for each in found], as_json, [*task_lines(found), f"{count(len(found), 'task')}."])
