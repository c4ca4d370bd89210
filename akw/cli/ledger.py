"""`akw ledger`."""

from collections.abc import Callable
from typing import Any

import click

from akw.base import clock
from akw.base.text import clean, count, shorten
from akw.cli import ledger_files, output, reading
from akw.cli.options import (
    curator_option,
    json_option,
    pass_space,
    plan_option,
    text_or_stdin,
)
from akw.cli.verbs import Verbs
from akw.work import committing, ledgers, plans, stateframe
from akw.work.committing import Statement
from akw.work.ledgers import Item
from akw.workspace import Workspace

_TYPE = click.Choice(list(ledgers.TYPES))
_id_argument = click.argument("item_id", metavar="ID")


def _statement_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--provenance", help="Where it comes from. By default, the calling session and turn."),
        click.option(
            "--confidence", type=click.FloatRange(0, 1), default=committing.DEFAULT_CONFIDENCE, show_default=True
        ),
        click.option("--rationale", help="Why."),
    ):
        command = option(command)
    return command


@click.group(cls=Verbs, commands=[reading.extract, *ledger_files.COMMANDS])
def ledger() -> None:
    """Keep what is true now in a plan: decisions, rejected options, blockers and next steps."""


@ledger.command()
@click.argument("title", default="")
@click.option("--objective", default="", help="What the work is for. By default, the plan's description.")
@click.option("--domain", type=click.Choice(ledgers.DOMAINS), default="coding", show_default=True)
@plan_option
@json_option
@pass_space
def init(space: Workspace, title: str, objective: str, domain: str, plan: str | None, as_json: bool) -> None:
    """Start a ledger, and a plan for it if need be. A plan that exists needs no init.

    \b
    Example:
      akw ledger init "Move the queue" --objective "No job is lost in a deploy"
    """
    made = committing.init(space, plan, title, objective, domain)
    output.emit(vars(made.header) | {"plan": made.plan.name}, as_json, f"Started the ledger of {made.plan.name}.")


@ledger.command()
@click.argument("kind", metavar="TYPE", type=_TYPE)
@click.argument("content", nargs=-1, required=True)
@_statement_options
@plan_option
@json_option
@pass_space
def add(space: Workspace, /, kind: str, content: tuple[str, ...], plan: str | None, as_json: bool, **more: Any) -> None:
    """Add a provisional item.

    TYPE is decision, rejected_option, artifact, blocker, assumption, open_question, resolved_question, next_step or
    context_fact.

    \b
    Example:
      akw ledger add rejected_option "Kafka" --rationale "Too much to run for one queue"
    """
    item = committing.add(space, plan, Statement(kind, text_or_stdin(" ".join(content)), **more))
    output.emit(item.row(), as_json, _lines([item]))


@ledger.command()
@plan_option
@json_option
@pass_space
def status(space: Workspace, plan: str | None, as_json: bool) -> None:
    """Show the objective, the counts and the latest next step.

    \b
    Example:
      akw ledger status
    """
    found = ledgers.load(plans.find(space, plan))
    counts, step = stateframe.counts(stateframe.export(found)), found.next_step()
    rows = {"Objective": found.header.objective, "Status": found.header.status, "Holds": ledger_files.counted(counts)}
    rows["Next step"] = step.content if step else "none"
    result = {"plan": found.plan.name, "task": found.header, "counts": counts, "latest_next_step": step and step.row()}
    lines = output.labelled((label, shorten(clean(text), 300)) for label, text in rows.items())
    output.emit(result, as_json, [output.bold(clean(found.header.title)), *lines])


@ledger.command("list")
@click.option("--type", "kind", type=_TYPE)
@click.option("--status", type=click.Choice(ledgers.STATUSES), help="By default, the active ones.")
@click.option("--all", "everything", is_flag=True, help="The deprecated ones too.")
@plan_option
@json_option
@pass_space
def list_items(
    space: Workspace, kind: str | None, status: str | None, everything: bool, plan: str | None, as_json: bool
) -> None:
    """List the items.

    \b
    Example:
      akw ledger list --type blocker
    """
    items = ledgers.load(plans.find(space, plan)).listed(kind, status, everything=everything)
    output.emit([item.row() for item in items], as_json, [*_lines(items), f"{count(len(items), 'item')}."])


@ledger.command()
@plan_option
@json_option
@pass_space
def log(space: Workspace, plan: str | None, as_json: bool) -> None:
    """Show who changed the ledger and when, oldest first.

    \b
    Example:
      akw ledger log
    """
    commits = ledgers.load(plans.find(space, plan)).commits
    rows = [
        (each.id[:8], clock.to_minute(each.timestamp), f"{each.author_type}:{each.author_id}", each.summary)
        for each in commits
    ]
    output.emit(commits, as_json, output.table(rows) or "No commits yet.")


@ledger.command()
@click.argument("item_id", metavar="ID|all")
@plan_option
@curator_option
@json_option
@pass_space
def lock(space: Workspace, item_id: str, plan: str | None, as_json: bool) -> None:
    """Vouch for an item as it reads now. The curator's.

    \b
    Example:
      akw ledger lock all
    """
    items = committing.lock(space, plan, item_id)
    output.emit([item.row() for item in items], as_json, _lines(items))


@ledger.command()
@_id_argument
@plan_option
@curator_option
@json_option
@pass_space
def unlock(space: Workspace, item_id: str, plan: str | None, as_json: bool) -> None:
    """Make a locked item provisional again. The curator's.

    \b
    Example:
      akw ledger unlock 3fa9c1d2
    """
    item = committing.unlock(space, plan, item_id)
    output.emit(item.row(), as_json, _lines([item]))


@ledger.command()
@_id_argument
@click.argument("content", nargs=-1)
@click.option("--type", "kind", type=_TYPE, help="By default, the old item's.")
@_statement_options
@plan_option
@curator_option
@json_option
@pass_space
def supersede(
    space: Workspace,
    /,
    item_id: str,
    content: tuple[str, ...],
    kind: str | None,
    plan: str | None,
    as_json: bool,
    **more: Any,
) -> None:
    """Retire an item, and put a provisional one in its place if you give one. For a locked item, the curator's.

    \b
    Example:
      akw ledger supersede 3fa9c1d2 "Use Redis streams" --rationale "Lists lose jobs"
    """
    said = Statement(kind or "", text_or_stdin(" ".join(content)), **more) if content else None
    item = committing.supersede(space, plan, item_id, said, note="" if content else more["rationale"] or "")
    output.emit(item.row(), as_json, _lines([item]))


@ledger.command()
@_id_argument
@click.argument("answer", nargs=-1)
@click.option("--rationale", help="Why.")
@plan_option
@curator_option
@json_option
@pass_space
def resolve(
    space: Workspace, item_id: str, answer: tuple[str, ...], rationale: str | None, plan: str | None, as_json: bool
) -> None:
    """Answer a question, or close a blocker or a step. For a locked item, the curator's.

    \b
    Example:
      akw ledger resolve 3fa9c1d2 "One queue is enough"
    """
    item = committing.resolve(space, plan, item_id, " ".join(answer), rationale)
    output.emit(item.row(), as_json, _lines([item]))


def _lines(items: list[Item]) -> list[str]:
    return output.table([(each.short_id, each.status, each.type, each.content) for each in items])
