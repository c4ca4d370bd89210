"""`akw ledger`: keep a plan's decisions, blockers and next steps, and exchange them as Stateframe files."""

import json
from collections.abc import Callable
from typing import Any

import click

from akw.base import clock
from akw.base.errors import Invalid
from akw.base.text import clean, count, shorten
from akw.cli import output
from akw.cli.model_options import estimate_option, model_options, show_estimate
from akw.cli.options import FILE, Verbs, curator_option, json_option, pass_space, plan_option, read_file, text_or_stdin
from akw.providers import long_text
from akw.providers.client import Choice, Model, context_tokens
from akw.work import export_file, ledger, ledger_page, plan_page, stateframe, stateframe_format
from akw.work.ledger import DEFAULT_CONFIDENCE, Statement
from akw.work.ledger_page import Commit, Item, Ledger
from akw.workspace import Workspace

_WITHOUT_A_MODEL = "have your own agent record them with `akw ledger add`. That needs no key."

_TYPE = click.Choice(list(ledger_page.TYPES))
_id_argument = click.argument("item_id", metavar="ID")


def _statement_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--provenance", help="Where it comes from. By default, the calling session and turn."),
        click.option("--confidence", type=click.FloatRange(0, 1), default=DEFAULT_CONFIDENCE, show_default=True),
        click.option("--rationale", help="Why."),
    ):
        command = option(command)
    return command


@click.group("ledger", cls=Verbs)
def command() -> None:
    """Keep what is true now in a plan: decisions, rejected options, blockers and next steps."""


@command.command()
@click.argument("title", default="")
@click.option("--objective", default="", help="What the work is for. By default, the plan's description.")
@click.option("--domain", type=click.Choice(ledger_page.DOMAINS), default="coding", show_default=True)
@plan_option
@json_option
@pass_space
def init_command(space: Workspace, title: str, objective: str, domain: str, plan: str | None, as_json: bool) -> None:
    """Start a ledger, and a plan for it if need be. A plan that exists needs no init.

    \b
    Example:
      akw ledger init "Move the queue" --objective "No job is lost in a deploy"
    """
    made = ledger.init(space, plan, title, objective, domain)
    output.emit(vars(made.header) | {"plan": made.plan.name}, as_json, f"Started the ledger of {made.plan.name}.")


@command.command()
@click.argument("kind", metavar="TYPE", type=_TYPE)
@click.argument("content", nargs=-1, required=True)
@_statement_options
@plan_option
@json_option
@pass_space
def add_command(
    space: Workspace, /, kind: str, content: tuple[str, ...], plan: str | None, as_json: bool, **more: Any
) -> None:
    """Add a provisional item.

    TYPE is decision, rejected_option, artifact, blocker, assumption, open_question, resolved_question, next_step or
    context_fact.

    \b
    Example:
      akw ledger add rejected_option "Kafka" --rationale "Too much to run for one queue"
    """
    item = ledger.add(space, plan, Statement(kind, text_or_stdin(" ".join(content)), **more))
    output.emit(item.row(), as_json, _lines([item]))


@command.command()
@plan_option
@json_option
@pass_space
def status_command(space: Workspace, plan: str | None, as_json: bool) -> None:
    """Show the objective, the counts and the latest next step.

    \b
    Example:
      akw ledger status
    """
    found = _load(space, plan)
    counts = stateframe.counts(stateframe.export(found))
    step = found.next_step()
    result = {
        "plan": found.plan.name,
        "task": found.header,
        "counts": counts,
        "latest_next_step": step.row() if step else None,
    }
    rows = {
        "Objective": found.header.objective,
        "Status": found.header.status,
        "Holds": _counted(counts),
        "Next step": step.content if step else "none",
    }
    lines = output.labelled((label, shorten(clean(text), 300)) for label, text in rows.items())
    output.emit(result, as_json, [output.bold(clean(found.header.title)), *lines])


@command.command("list")
@click.option("--type", "kind", type=_TYPE)
@click.option("--status", type=click.Choice(ledger_page.STATUSES), help="By default, the active ones.")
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
    items = _load(space, plan).listed(kind, status, everything=everything)
    output.emit([item.row() for item in items], as_json, [*_lines(items), f"{count(len(items), 'item')}."])


@command.command()
@plan_option
@json_option
@pass_space
def log_command(space: Workspace, plan: str | None, as_json: bool) -> None:
    """Show who changed the ledger and when, oldest first.

    \b
    Example:
      akw ledger log
    """
    commits = _load(space, plan).commits
    rows = [(each.id[:8], clock.local_minute(each.timestamp), _author(each), each.summary) for each in commits]
    output.emit(commits, as_json, output.table(rows) or "No commits yet.")


@command.command()
@click.argument("item_id", metavar="ID|all")
@plan_option
@curator_option
@json_option
@pass_space
def lock_command(space: Workspace, item_id: str, plan: str | None, as_json: bool) -> None:
    """Vouch for an item as it reads now. The curator's.

    \b
    Example:
      akw ledger lock all
    """
    items = ledger.lock(space, plan, item_id)
    output.emit([item.row() for item in items], as_json, _lines(items))


@command.command()
@_id_argument
@plan_option
@curator_option
@json_option
@pass_space
def unlock_command(space: Workspace, item_id: str, plan: str | None, as_json: bool) -> None:
    """Make a locked item provisional again. The curator's.

    \b
    Example:
      akw ledger unlock 3fa9c1d2
    """
    item = ledger.unlock(space, plan, item_id)
    output.emit(item.row(), as_json, _lines([item]))


@command.command()
@_id_argument
@click.argument("content", nargs=-1)
@click.option("--type", "kind", type=_TYPE, help="By default, the old item's.")
@_statement_options
@plan_option
@curator_option
@json_option
@pass_space
def supersede_command(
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
    if content:
        replacement = Statement(kind or "", text_or_stdin(" ".join(content)), **more)
        item = ledger.supersede(space, plan, item_id, replacement)
    else:
        item = ledger.supersede(space, plan, item_id, None, note=more["rationale"] or "")
    output.emit(item.row(), as_json, _lines([item]))


@command.command()
@_id_argument
@click.argument("answer", nargs=-1)
@click.option("--rationale", help="Why.")
@plan_option
@curator_option
@json_option
@pass_space
def resolve_command(
    space: Workspace, item_id: str, answer: tuple[str, ...], rationale: str | None, plan: str | None, as_json: bool
) -> None:
    """Answer a question, or close a blocker or a step. For a locked item, the curator's.

    \b
    Example:
      akw ledger resolve 3fa9c1d2 "One queue is enough"
    """
    item = ledger.resolve(space, plan, item_id, " ".join(answer), rationale)
    output.emit(item.row(), as_json, _lines([item]))


@command.command()
@click.option("--file", type=FILE, help="Check this task.ledger.json instead, where it is.")
@plan_option
@json_option
@pass_space
def validate_command(space: Workspace, file: str | None, plan: str | None, as_json: bool) -> None:
    """Check a ledger. It exits 1 on an error.

    \b
    Example:
      akw ledger validate --file task.ledger.json
    """
    if file:
        report = _validation(file, lambda: stateframe_format.parse(read_file(file), file))
    else:
        found = plan_page.find(space, plan)
        report = _validation(found.folder, lambda: stateframe.export(ledger_page.load(found)))
    lines = [f"error: {each}" for each in report.errors]
    lines += [f"warning: {each}" for each in report.warnings]
    if report.valid:
        lines.append(f"{report.file} is valid: {clean(report.title or '')}; {_counted(report.counts)}.")
    else:
        lines.append(f"{report.file} is not valid.")
    output.emit(report, as_json, lines)
    if not report.valid:
        raise click.exceptions.Exit(1)


@command.command("commit-candidates")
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
    lines.append(f"Added {count(len(done.items), 'item')}; {done.duplicates} were there already.")
    output.emit(done, as_json, lines)


@command.command("import")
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
    text = f"Imported {count(done.commits, 'commit')} and {count(done.items, 'item')} into {done.plan}."
    output.emit(done, as_json, text)


@command.command()
@plan_option
@json_option
@pass_space
def export_command(space: Workspace, plan: str | None, as_json: bool) -> None:
    """Print a ledger as Stateframe's task.ledger.json.

    \b
    Example:
      akw ledger export > task.ledger.json
    """
    output.emit(stateframe.export(_load(space, plan)), as_json=True)


@command.command()
@click.argument("transcript", required=False, type=click.Path(exists=True, dir_okay=False))
@click.option("--session", metavar="ID", help="A recorded session, in place of a file.")
@click.option("-o", "--out", "--output", type=click.Path(dir_okay=False), default="candidates.json", show_default=True)
@plan_option
@model_options
@estimate_option
@json_option
@pass_space
def extract_command(
    space: Workspace,
    transcript: str | None,
    session: str | None,
    out: str,
    plan: str | None,
    choice: Choice,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Have a model read a conversation, and write candidates for `akw ledger commit-candidates`.

    \b
    Example:
      akw ledger extract --session 928bc47b --provider anthropic
    """
    from akw.work import extract

    if bool(transcript) == bool(session):
        raise click.UsageError("Give a transcript or --session.")
    current = _load(space, plan)
    text = extract.from_file(space, transcript) if transcript else extract.from_session(space, session or "")
    if not text.strip():
        raise Invalid("The conversation is empty.", hint="Give another.")
    if dry_run:
        context = context_tokens(space.settings, choice)
        requests, tokens = long_text.estimate(extract.question(current, context), text, context)
        show_estimate(requests, tokens, as_json)
        return
    model = Model(space.settings, choice, otherwise=_WITHOUT_A_MODEL, report=space.remarks.append)
    done = extract.extract(space, model, current, text, "manual-transcript" if transcript else "akw-session")
    space.remarks += [f"Dropped {each}" for each in done.dropped]
    items = done.candidates["items"]
    said = f"Found {count(len(items), 'candidate')} with {model.usage.total:,} tokens."
    if items:
        candidates = json.dumps(done.candidates, indent=2, ensure_ascii=False)
        export_file.write(space, out, candidates, export_file.CANDIDATES_MARKS)
        output.remark(f"Wrote {out}.")
        said += f" Read them, then run `akw ledger commit-candidates {out}`."
    else:
        said += " Nothing was written."
    output.emit(vars(done) | {"out": out if items else None, "tokens": model.usage}, as_json, said)


def _load(space: Workspace, plan: str | None) -> Ledger:
    return ledger_page.load(plan_page.find(space, plan))


def _validation(name: str, read: Callable[[], object]) -> stateframe.Report:
    """Validate what `read` gives. A ledger that cannot even be read gets a report too, with that one error."""
    try:
        return stateframe.validate(read(), name)
    except Invalid as error:
        return stateframe.Report(clean(name), errors=[error.message], warnings=[], valid=False)


def _lines(items: list[Item]) -> list[str]:
    return output.table([(each.short_id, each.status, each.type, each.content) for each in items])


def _counted(counts: dict[str, int]) -> str:
    """Counts that are keyed by plural nouns, as a phrase such as "1 commit, 3 items"."""
    return ", ".join(count(number, plural.removesuffix("s"), plural) for plural, number in counts.items())


def _author(commit: Commit) -> str:
    role = f"{commit.author_type}:{commit.author_id}"
    return f"{role} ({commit.decided_by})" if commit.decided_by else role
