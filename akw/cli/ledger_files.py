"""The `akw ledger` commands that read and write Stateframe's files."""

import click

from akw.base.errors import Invalid
from akw.base.text import clean, count
from akw.cli import output
from akw.cli.options import (
    FILE,
    curator_option,
    json_option,
    pass_space,
    plan_option,
    read_file,
)
from akw.work import candidates, ledgers, plans, stateframe, stateframe_format
from akw.workspace import Workspace


@click.command()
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
    verdict = f"is valid: {clean(report.title or '')}; {counted(report.counts)}" if report.valid else "is not valid"
    output.emit(report, as_json, [*lines, f"{report.file} {verdict}."])
    if not report.valid:
        raise click.exceptions.Exit(1)


@click.command("commit-candidates")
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
    done = candidates.commit_candidates(space, read_file(file), file, plan)
    space.remarks += [f"Dropped {fault}" for fault in done.dropped]
    lines = output.table([(str(row["short_id"]), str(row["type"]), str(row["content"])) for row in done.items])
    output.emit(
        done, as_json, [*lines, f"Added {count(len(done.items), 'item')}; {done.duplicates} were there already."]
    )


@click.command("import")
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


@click.command()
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


def counted(counts: dict[str, int]) -> str:
    return ", ".join(count(number, name.removesuffix("s"), name) for name, number in counts.items())


COMMANDS = (validate, commit_candidates, import_ledger, export)
