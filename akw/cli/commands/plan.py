"""`akw plan`: make, approve and archive plans."""

from collections.abc import Callable, Iterator
from typing import Any

import click

from akw.base.text import clean, count
from akw.cli import output
from akw.cli.options import (
    Verbs,
    curator_option,
    dry_run_option,
    json_option,
    long_text,
    long_text_option,
    pass_space,
    plan_argument,
)
from akw.work import plan_page, plans
from akw.work.plan_page import Plan
from akw.workspace import Workspace

_TEXTS = {
    "description": "A few lines on what it is for",
    "spec": "What to build; a person approves it",
    "document": "How to build it",
}
"""A plan's long texts, each with the help of its option."""


def _text_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, meaning in reversed(_TEXTS.items()):  # Decorators apply from the last.
        command = long_text_option(name, meaning)(command)
    return command


@click.group("plan", cls=Verbs)
def command() -> None:
    """Plan work that outlives a session. A plan is a folder of pages under work/."""


@command.command()
@click.option("--title", required=True)
@click.option("--name", help="What commands call it. By default it is made from the title.")
@_text_options
@click.option("--created-by", default="", help="By default, the caller.")
@json_option
@pass_space
def create_command(
    space: Workspace, /, title: str, name: str | None, created_by: str, as_json: bool, **given: Any
) -> None:
    """Start a plan, as a draft.

    \b
    Example:
      akw plan create --title "Move the queue to Redis" --name queue --spec-file spec.md
    """
    texts = {key: long_text(given, key) for key in _TEXTS}
    made = plans.create(space, plans.Changes(name, title, **texts), created_by=created_by)
    output.emit(made.row(), as_json, f"Created the plan {made.name}: {made.path}")


@command.command("list")
@click.option("--status", type=click.Choice(list(plan_page.NEXT)), help="By default, all but archived.")
@click.option("--all-projects", is_flag=True, help="Not only this project's.")
@json_option
@pass_space
def list_plans(space: Workspace, status: str | None, all_projects: bool, as_json: bool) -> None:
    """List plans, newest first.

    \b
    Example:
      akw plan list --status active
    """
    every = plan_page.every(space, everywhere=all_projects)
    if status:
        found = [plan for plan in every if plan.status == status]
    else:
        found = [plan for plan in every if plan.status != plan_page.ARCHIVED]
    _print_list(found, as_json)


@command.command()
@plan_argument
@json_option
@pass_space
def get_command(space: Workspace, name: str | None, named: str | None, as_json: bool) -> None:
    """Show a plan with its spec and working document.

    \b
    Example:
      akw plan get queue
    """
    found = plan_page.find(space, name or named)
    lines = list(_heading(found))
    for key in _TEXTS:
        if text := clean(getattr(found, key)).strip():
            lines += ["", output.bold(key.capitalize()), text]
    output.emit(found.row(), as_json, lines)


@command.command()
@plan_argument
@click.option("--name", "new_name")
@click.option("--title")
@_text_options
@click.option("--status", help=f"One of {', '.join(plan_page.NEXT)}.")
@json_option
@pass_space
def update_command(space: Workspace, /, name: str | None, named: str | None, as_json: bool, **given: Any) -> None:
    """Change a plan. A change to its spec voids the approval.

    \b
    Example:
      akw plan update queue --spec-file spec.md --status needs_spec_approval
    """
    texts = {key: long_text(given, key) for key in _TEXTS}
    changes = plans.Changes(given["new_name"], given["title"], status=given["status"], **texts)
    _print_status(plans.update(space, name or named, changes), as_json)


@command.command()
@plan_argument
@curator_option
@json_option
@pass_space
def approve_command(space: Workspace, name: str | None, named: str | None, as_json: bool) -> None:
    """Approve the spec as it is now, and make the plan active. The curator's.

    \b
    Example:
      akw plan approve queue
    """
    _print_status(plans.approve(space, name or named), as_json)


@command.command()
@plan_argument
@json_option
@pass_space
def summary_command(space: Workspace, name: str | None, named: str | None, as_json: bool) -> None:
    """Show a plan's progress and tasks.

    \b
    Example:
      akw plan summary queue
    """
    from akw.cli.commands.task import task_lines
    from akw.work import task_page

    found = plan_page.find(space, name or named)
    tasks = task_page.of_plan(found)
    summed: Any = plans.summary(found, tasks)
    done = "{completed} of {total} done ({percentage}%)".format(**summed["progress"])
    output.emit(summed, as_json, [*_heading(found), done, *task_lines(tasks)])


@command.command()
@plan_argument
@click.option("--older-than", metavar="AGE", help="Instead, every plan with no activity for 12h, 7d or 2w.")
@dry_run_option
@json_option
@pass_space
def archive_command(
    space: Workspace, name: str | None, named: str | None, older_than: str | None, dry_run: bool, as_json: bool
) -> None:
    """Archive a plan, for good.

    \b
    Example:
      akw plan archive queue
    """
    if older_than and (name or named):
        raise click.UsageError("Give a plan or --older-than, not both.")
    if older_than:
        _print_list(plans.archive_stale(space, older_than, dry_run=dry_run), as_json, dry_run)
    elif dry_run:
        _print_list([plan_page.find(space, name or named)], as_json, dry_run)
    else:
        _print_status(plans.update(space, name or named, plans.Changes(status=plan_page.ARCHIVED)), as_json)


@command.command("archive-stale")
@click.option("--older-than", metavar="AGE", default="7d", show_default=True, help="Such as 12h, 7d or 2w.")
@dry_run_option
@json_option
@pass_space
def archive_stale(space: Workspace, older_than: str, dry_run: bool, as_json: bool) -> None:
    """Archive the plans in whose pages, tasks and ledger nothing has happened lately.

    \b
    Example:
      akw plan archive-stale --older-than 4w --dry-run
    """
    _print_list(plans.archive_stale(space, older_than, dry_run=dry_run), as_json, dry_run)


@command.command("import")
@click.argument("database", type=click.Path(exists=True, dir_okay=False))
@curator_option
@json_option
@pass_space
def import_plans(space: Workspace, database: str, as_json: bool) -> None:
    """Import agentbook's plans and tasks. It is safe to repeat. The curator's.

    \b
    Example:
      akw plan import .git/agentbook/agentbook.db
    """
    from akw.work import agentbook

    done = agentbook.import_database(space, database)
    space.remarks += done.adjusted
    said = f"Imported {count(done.plans, 'plan')} and {count(done.tasks, 'task')}"
    output.emit(done, as_json, f"{said}; {count(done.unchanged, 'plan was', 'plans were')} here already.")


def _heading(found: Plan) -> Iterator[str]:
    yield output.bold(clean(found.title))
    waits = " · its spec waits for approval" if found.awaits_approval else ""
    yield clean(f"{found.name} · {found.status}{waits} · {found.path}")


def _print_status(found: Plan, as_json: bool) -> None:
    waits = " Its spec waits for `akw plan approve`." if found.awaits_approval else ""
    output.emit(found.row(), as_json, f"The plan {found.name} is {found.status}.{waits}")


def _print_list(found: list[Plan], as_json: bool, dry_run: bool = False) -> None:
    lines = output.table([(each.name, each.status, each.title) for each in found])
    prefix = "[dry-run] would archive " if dry_run else ""
    lines.append(f"{prefix}{count(len(found), 'plan')}.")
    output.emit([each.row() for each in found], as_json, lines)
