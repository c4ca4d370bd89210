"""`akw ledger` and `akw handoff`."""

import sys
from collections.abc import Callable
from typing import Any

import click

from akw.base import clock
from akw.base.errors import Invalid
from akw.base.text import clean, count, shorten
from akw.cli import output, reading
from akw.cli.options import (
    FILE,
    curator_option,
    json_option,
    pass_space,
    plan_option,
    read_file,
    text_or_stdin,
    write_file,
)
from akw.work import committing, ledgers, plans, stateframe, stateframe_format
from akw.work import handoff as handing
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


@click.group()
def ledger() -> None:
    """Keep what is true now in a plan: decisions, rejected options, blockers and next steps."""


ledger.add_command(reading.extract)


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
    rows = {"Objective": found.header.objective, "Status": found.header.status, "Holds": _counted(counts)}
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
    items = [item for item in ledgers.load(plans.find(space, plan)).items if kind in (None, item.type)]
    items = [item for item in items if (item.status == status if status else everything or item.is_active)]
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


@ledger.command()
@click.option("--file", type=FILE, help="Check this task.ledger.json instead, where it is.")
@plan_option
@json_option
@pass_space
def validate(space: Workspace, file: str | None, plan: str | None, as_json: bool) -> None:
    """Check a ledger. It exits 1 on an error.

    \b
    Example:
      akw ledger validate --file task.ledger.json
    """
    name = file or (found := plans.find(space, plan)).folder
    try:
        data = stateframe_format.parse(read_file(file), file) if file else stateframe.export(ledgers.load(found))
        report = stateframe.validate(data, name)
    except Invalid as error:
        report = stateframe.Report(clean(name), [error.message], [], False)
    lines = [*(f"error: {each}" for each in report.errors), *(f"warning: {each}" for each in report.warnings)]
    verdict = f"is valid: {clean(report.title or '')}; {_counted(report.counts)}" if report.valid else "is not valid"
    output.emit(report, as_json, [*lines, f"{report.file} {verdict}."])
    if not report.valid:
        raise click.exceptions.Exit(1)


@ledger.command("commit-candidates")
@click.argument("file", type=FILE)
@plan_option
@json_option
@pass_space
def commit_candidates(space: Workspace, file: str, plan: str | None, as_json: bool) -> None:
    """Add the items of a candidates.json as provisional. It is safe to repeat.

    \b
    Example:
      akw ledger commit-candidates candidates.json
    """
    done = stateframe.commit_candidates(space, read_file(file), file, plan)
    space.remarks += [f"Dropped {fault}" for fault in done.dropped]
    lines = output.table([(str(row["short_id"]), str(row["type"]), str(row["content"])) for row in done.items])
    output.emit(
        done, as_json, [*lines, f"Added {count(len(done.items), 'item')}; {done.duplicates} were there already."]
    )


@ledger.command("import")
@click.argument("file", type=FILE)
@click.option("--plan", help="It is made if need be. By default, a plan named after the ledger's title.")
@curator_option
@json_option
@pass_space
def import_ledger(space: Workspace, file: str, plan: str | None, as_json: bool) -> None:
    """Import Stateframe's task.ledger.json. It is safe to repeat.

    \b
    Example:
      akw ledger import task.ledger.json --plan queue
    """
    done = stateframe.import_ledger(space, read_file(file), file, plan)
    output.emit(
        done, as_json, f"Imported {count(done.commits, 'commit')} and {count(done.items, 'item')} into {done.plan}."
    )


@ledger.command()
@plan_option
@json_option
@pass_space
def export(space: Workspace, plan: str | None, as_json: bool) -> None:
    """Print a ledger as Stateframe's task.ledger.json.

    \b
    Example:
      akw ledger export > task.ledger.json
    """
    output.emit(stateframe.export(ledgers.load(plans.find(space, plan))), as_json=True)


@click.command()
@plan_option
@click.option("--format", "form", type=click.Choice(["markdown", "json"]), default="markdown", show_default=True)
@click.option("--out", type=click.Path(dir_okay=False), help="Write it to this file.")
@click.option("--budget", type=click.IntRange(1), default=handing.DEFAULT_TOKENS, show_default=True, help="In tokens.")
@click.option("--since", default="", metavar="COMMIT|SESSION", help="Count all changes after this as recent.")
@click.option("--generated-for", default="agent", show_default=True)
@json_option
@pass_space
def handoff(
    space: Workspace,
    plan: str | None,
    form: str,
    out: str | None,
    budget: int,
    since: str,
    generated_for: str,
    as_json: bool,
) -> None:
    """Print what a fresh agent needs to take a plan up.

    \b
    Example:
      akw handoff --budget 1000
    """
    gathered = handing.gather(plans.find(space, plan), since=since, generated_for=generated_for)
    is_json = as_json or form == "json"
    text = gathered.within(budget, handing.as_json if is_json else handing.as_markdown)
    if out:
        write_file(space, out, text + "\n", own_marks=("**Generated for:**", '"generated_for"'))
    elif is_json:
        sys.stdout.write(text + "\n")
    else:
        output.markdown(text)


def _lines(items: list[Item]) -> list[str]:
    return output.table([(each.short_id, each.status, each.type, each.content) for each in items])


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(count(number, name.removesuffix("s"), name) for name, number in counts.items())
