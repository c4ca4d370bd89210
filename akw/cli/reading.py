"""Commands that have a model read conversations: `akw distill` and `akw ledger extract`."""

import json

import click

from akw.base.errors import Invalid
from akw.base.text import count
from akw.cli import output
from akw.cli.model_options import model_options, show_estimate
from akw.cli.options import DAY, json_option, pass_space, plan_option
from akw.providers import long_text
from akw.providers.model import Choice, Model
from akw.work import exporting, ledgers, plans
from akw.workspace import Workspace

_estimate_option = click.option("--dry-run", is_flag=True, help="Show the estimated tokens, and call no model.")


@click.command()
@click.option("--since", type=DAY, help="Only sessions from this day on.")
@click.option("-p", "--project", default="", help="Only this project's sessions.")
@model_options
@_estimate_option
@json_option
@pass_space
def distill(space: Workspace, since: str | None, project: str, choice: Choice, dry_run: bool, as_json: bool) -> None:
    """Have a model sum up new session drafts, and propose what should last.

    \b
    Example:
      akw distill --since 7d --provider ollama --model qwen3 --dry-run
    """
    from akw.curation import distilling

    waiting = distilling.waiting(space, since or "", project)
    if dry_run:
        costs = [long_text.estimate(distilling.INSTRUCTIONS, distilling.text_of(space, each)) for each in waiting]
        show_estimate(
            sum(n for n, _ in costs), sum(n for _, n in costs), as_json, sessions=[each.path for each in waiting]
        )
        return
    model = Model(space.settings, choice, otherwise="have your own agent do it by the curate skill. That needs no key.")
    done = distilling.distil(space, model, waiting, lambda items: output.progress(items, "Distilling", at_least=2))
    lines = output.table([(each.outcome, f"evidence: {each.evidence}", each.title) for each in done.proposals])
    lines.append(
        f"Distilled {count(len(done.sessions), 'session')} with {model.usage.total:,} tokens. `akw review` is next."
    )
    output.emit(vars(done) | {"tokens": model.usage}, as_json, lines)
    if done.skipped and not done.sessions:
        raise click.exceptions.Exit(1)


@click.command()
@click.argument("transcript", required=False, type=click.Path(exists=True, dir_okay=False))
@click.option("--session", metavar="ID", help="A recorded session, in place of a file.")
@click.option("-o", "--out", "--output", type=click.Path(dir_okay=False), default="candidates.json", show_default=True)
@plan_option
@model_options
@_estimate_option
@json_option
@pass_space
def extract(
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
    from akw.work import extracting

    if bool(transcript) == bool(session):
        raise click.UsageError("Give a transcript or --session.")
    ledger = ledgers.load(plans.find(space, plan))
    text = extracting.from_file(space, transcript) if transcript else extracting.from_session(space, session or "")
    if not text.strip():
        raise Invalid("The conversation is empty.", hint="Give another.")
    if dry_run:
        show_estimate(*long_text.estimate(extracting.instructions(ledger), text), as_json)
        return
    model = Model(
        space.settings, choice, otherwise="have your own agent record them with `akw ledger add`. That needs no key."
    )
    done = extracting.extract(space, model, ledger, text, "manual-transcript" if transcript else "akw-session")
    space.remarks += [f"Dropped {each}" for each in done.dropped]
    if items := done.candidates["items"]:
        exporting.write(
            space, out, json.dumps(done.candidates, indent=2, ensure_ascii=False), exporting.CANDIDATES_MARKS
        )
        output.remark(f"Wrote {out}.")
    said = f"Found {count(len(items), 'candidate')} with {model.usage.total:,} tokens."
    said += f" Read them, then run `akw ledger commit-candidates {out}`." if items else " Nothing was written."
    output.emit(vars(done) | {"out": out if items else None, "tokens": model.usage}, as_json, said)
