"""`akw runbook`: check and compile a runbook, and keep track of a run."""

import json
import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import click

from akw.base.text import clean, count
from akw.cli import output
from akw.cli.options import Verbs, curator_option, is_ready, json_option, pass_space
from akw.runbook import check, mermaid, run, run_state, translations
from akw.runbook.compile import compile_into_vault, compile_to
from akw.runbook.files import RUNBOOK_FILE
from akw.runbook.locate import COMPILED, DRAFT, SOURCE, Listed, every, locate, locate_source
from akw.runbook.model import Fault
from akw.runbook.next_steps import Action
from akw.workspace import Workspace

_STATES = (SOURCE, COMPILED, DRAFT)

_file_argument = click.argument("file", type=click.Path())
_run_option = click.option(
    "--run", "wanted_run", help="Its id or its runbook's name. Not needed if one run is unfinished."
)


def _marking_options(command: Callable[..., None]) -> Callable[..., None]:
    item = click.option("--item", metavar="KEY", help="Only this item of a step that fans out or has a checkpoint.")
    note = click.option("--note", "--notes", "--reason", default="", help="What happened, for whoever carries on.")
    return item(note(_run_option(json_option(command))))


@click.group("runbook", cls=Verbs)
def command() -> None:
    """Check a runbook, compile it into a skill, and keep track of a run.

    FILE is a runbook's YAML, its folder, or a name from `akw runbook list`.
    """


@command.command("list")
@json_option
@pass_space
def list_runbooks(space: Workspace, as_json: bool) -> None:
    """List the vault's runbooks: sources, compiled skills and drafts.

    \b
    Example:
      akw runbook list
    """
    if is_ready(space, as_json, []):
        found = every(space)
        entries = [_entry(list(copies)) for _, copies in groupby(found, key=lambda each: each.name)]
        output.emit(found, as_json, "\n\n".join(entries) or "There is no runbook.")


def _entry(copies: list[Listed]) -> str:
    """The runbooks of one name: the source's description in one line, and where each is. A skill is its folder."""
    copies.sort(key=lambda each: _STATES.index(each.state))
    lines = [output.bold(copies[0].name)]
    if description := copies[0].description:
        lines.append("  " + output.fitted(description, min(output.columns(), output.MAX_WIDTH) - 2))
    for each in copies:
        path = each.path.removesuffix(RUNBOOK_FILE) if each.compiled_from else each.path
        lines.append(output.dim(f"  {each.state:<{len(COMPILED)}}  {path}"))
    return "\n".join(lines)


@command.command()
@_file_argument
@json_option
@pass_space
def check_command(space: Workspace, file: str, as_json: bool) -> None:
    """Report every fault in a runbook and its contracts. It exits 1 on an error.

    \b
    Example:
      akw runbook check runbook.yaml
    """
    book, _ = check.check(locate(space, file))
    warnings = [each for each in book.faults if each not in book.errors]
    total = f"{count(len(book.errors), 'error')}, {count(len(warnings), 'warning')}."
    result = {"name": book.name, "valid": not book.errors, "errors": book.errors, "warnings": warnings}
    output.emit(result, as_json, [*map(_fault_line, book.faults), total])
    if book.errors:
        raise click.exceptions.Exit(1)


@command.command("compile")
@_file_argument
@click.option(
    "-o", "--output", "--out", "folder", type=click.Path(file_okay=False), help="Write DIR/<name>/, not the vault."
)
@click.option("--domain", help="Its folder among the vault's skills. By default the one that it has, or general.")
@click.option("--lang", type=click.Choice(translations.LANGUAGES), default="en", show_default=True)
@click.option("--force", is_flag=True, help="Overwrite files that were edited by hand.")
@curator_option
@json_option
@pass_space
def compile_runbook(
    space: Workspace, file: str, folder: str | None, domain: str | None, lang: str, force: bool, as_json: bool
) -> None:
    """Compile a runbook into a self-contained skill. An agent's goes into the vault as a draft.

    \b
    Example:
      akw runbook compile runbook.yaml --domain ops
    """
    if folder:
        done = compile_to(space, locate_source(space, file), folder, language=lang, force=force)
    else:
        done = compile_into_vault(space, locate_source(space, file), domain=domain, language=lang, force=force)
    space.remarks += [click.unstyle(_fault_line(each)) for each in done.warnings]
    output.emit(done, as_json, f"Compiled {done.name}: {done.path} ({count(len(done.files), 'file')})")


@command.command()
@_file_argument
@click.option("--fenced", is_flag=True, help="Wrap it in a code block, ready to paste into a page.")
@pass_space
def graph_command(space: Workspace, file: str, fenced: bool) -> None:
    """Print the steps as a Mermaid flowchart.

    \b
    Example:
      akw runbook graph runbook.yaml --fenced
    """
    book, _ = check.sound(locate(space, file))
    chart = mermaid.flowchart(book)
    output.say(output.verbatim(f"```mermaid\n{chart}\n```" if fenced else chart))


@command.command()
@_file_argument
@click.option("-p", "--param", "parameters", multiple=True, metavar="NAME=VALUE", help="It may be repeated.")
@click.option(
    "--dir", "folder", type=click.Path(exists=True, file_okay=False), help="The working folder, if not this one."
)
@click.option("--restart", is_flag=True, help="Abandon an unfinished run of it instead of resuming.")
@json_option
@pass_space
def start_command(
    space: Workspace, file: str, parameters: tuple[str, ...], folder: str | None, restart: bool, as_json: bool
) -> None:
    """Start or resume a run, and show its first steps. akw keeps the state; you do the work.

    \b
    Example:
      akw runbook start upgrade-dependencies --param test_command="make test"
    """
    if not all("=" in each for each in parameters):
        raise click.UsageError("Write each parameter as NAME=VALUE.")
    given = dict(each.split("=", 1) for each in parameters)
    _show(run.start(space, locate(space, file, drafts=False), given, folder=folder or "", restart=restart), as_json)


@command.command("next")
@_run_option
@json_option
@pass_space
def next_steps(space: Workspace, wanted_run: str | None, as_json: bool) -> None:
    """Show the steps that are ready, with their parameters filled in.

    \b
    Example:
      akw runbook next
    """
    _show(run.upcoming(space, wanted_run), as_json)


@command.command()
@click.argument("step")
@click.option("--result", default="", help="For a quality check passed, warning or issues; for a loop met or unmet.")
@_marking_options
@pass_space
def done_command(space: Workspace, /, step: str, wanted_run: str | None, as_json: bool, **more: Any) -> None:
    """Finish a step. Its output files must meet their schemas.

    \b
    Example:
      akw runbook done scan
    """
    _show(run.mark(space, wanted_run, step, run_state.DONE, **more), as_json)


@command.command()
@click.argument("step")
@_marking_options
@curator_option
@pass_space
def skip_command(space: Workspace, /, step: str, wanted_run: str | None, as_json: bool, **more: Any) -> None:
    """Pass over a step. If it has a condition, the steps that follow from it alone are passed over too.

    \b
    Example:
      akw runbook skip unhealthy --note "All hosts are up"
    """
    _show(run.mark(space, wanted_run, step, run_state.SKIPPED, **more), as_json)


@command.command()
@click.argument("step", required=False)
@click.option("--abandon", is_flag=True, help="Give the whole run up.")
@_marking_options
@pass_space
def fail_command(
    space: Workspace, /, step: str | None, abandon: bool, wanted_run: str | None, as_json: bool, **more: Any
) -> None:
    """Record that a step failed. It stays ready, to be tried again.

    \b
    Example:
      akw runbook fail restart --note "ssh timed out"
    """
    if bool(step) == abandon:
        raise click.UsageError("Give a step, or --abandon.")
    if step:
        _show(run.mark(space, wanted_run, step, run_state.FAILED, **more), as_json)
    else:
        _show(run.abandon_run(space, wanted_run), as_json)


@command.command()
@_run_option
@json_option
@pass_space
def status_command(space: Workspace, wanted_run: str | None, as_json: bool) -> None:
    """Show how far a run is.

    \b
    Example:
      akw runbook status
    """
    found: Any = run.status(space, wanted_run)
    heading = "Run {id} of {runbook} is {status}: {finished_steps} of {total} steps finished.".format(**found)
    output.emit(found, as_json, [heading, *output.table([_status_row(step) for step in found["steps"]])])


def _status_row(step: dict[str, Any]) -> tuple[str, str, str]:
    state = "ready" if step["ready"] and step["status"] == run_state.PENDING else step["status"]
    facts = []
    if step["items"]:
        facts.append(count(len(step["items"]), "item"))
    if step["rounds"]:
        facts.append(count(len(step["rounds"]), "round"))
    facts += [step["outcome"], step["note"]]
    return step["id"], state, ", ".join(filter(None, facts))


def _fault_line(fault: Fault) -> str:
    return output.finding(fault.file, fault.line, fault.severity, clean(f"{fault.message} {fault.suggestion}"))


def _show(upcoming: run.Next, as_json: bool) -> None:
    """Print how a run stands, and the steps that are ready."""
    lines = [f"Run {upcoming.run} of {upcoming.runbook} is {upcoming.status}."]
    lines += [clean(f"  If {when}: {what}") for when, what in upcoming.error_handling]
    for step in upcoming.steps:
        lines += ["", _step_heading(step), textwrap.indent(clean(step.command or step.prompt or ""), "    ")]
        lines += [clean(f"  {label}: {text}") for label, text in _step_details(step) if text]
    output.emit(upcoming, as_json, lines)


def _step_heading(step: Action) -> str:
    facts = [step.type]
    if step.description:
        facts.append(step.description.strip())
    if step.round:
        facts.append(f"round {step.round}")
    if step.items_left:
        facts.append(f"{step.items_left} left")
    return f"{output.bold(step.id)} {output.dim(clean(' · '.join(facts)))}"


def _step_details(step: Action) -> Iterator[tuple[str, str | None]]:
    """The labels and texts that go under a step's prompt. An empty text is not shown."""
    if step.condition:
        yield "Only if", f"{step.condition}. Otherwise: akw runbook skip {step.id}"
    yield "Last attempt", step.retry
    if step.item_key:
        yield "Item", json.dumps(step.item, ensure_ascii=False)
    yield "Items done", ", ".join(step.items_done)
    for earlier in step.earlier_rounds:
        yield "Earlier round", earlier
    for read in step.inputs:
        yield "Read", read["file"]
    for written in step.outputs:
        contract = f", to meet {written['schema']}" if written["schema"] else ""
        yield "Write", written["file"] + contract
    yield "Then", step.then
