"""`akw distill`: have a model sum up sessions and propose what should last."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.model_options import estimate_option, model_options, show_estimate
from akw.cli.options import DAY, json_option, pass_space
from akw.providers import long_text
from akw.providers.client import Choice, Model, context_tokens
from akw.workspace import Workspace

_WITHOUT_A_MODEL = "have your own agent do it by the curate skill. That needs no key."


@click.command("distill")
@click.option("--since", type=DAY, help="Only sessions from this day on.")
@click.option("-p", "--project", default="", help="Only this project's sessions.")
@model_options
@estimate_option
@json_option
@pass_space
def command(space: Workspace, since: str | None, project: str, choice: Choice, dry_run: bool, as_json: bool) -> None:
    """Have a model sum up new session drafts, and propose what should last.

    \b
    Example:
      akw distill --since 7d --provider claude-code --dry-run
    """
    from akw.review import distill

    waiting = distill.waiting(space, since or "", project)
    if dry_run:
        context = context_tokens(space.settings, choice)
        costs = [long_text.estimate(distill.QUESTION, distill.text_of(space, each), context) for each in waiting]
        total_requests = sum(requests for requests, _ in costs)
        total_tokens = sum(tokens for _, tokens in costs)
        show_estimate(total_requests, total_tokens, as_json, sessions=[each.entry.path for each in waiting])
        return
    model = Model(space.settings, choice, otherwise=_WITHOUT_A_MODEL, report=space.remarks.append)
    done = distill.distill(space, model, waiting, lambda items: output.progress(items, "Distilling", at_least=2))
    lines = output.table([(each.outcome, f"evidence: {each.evidence}", each.title) for each in done.proposals])
    sessions = count(len(done.sessions), "session")
    lines.append(f"Distilled {sessions} with {model.usage.total:,} tokens. `akw review` is next.")
    output.emit(vars(done) | {"tokens": model.usage}, as_json, lines)
    if done.skipped and not done.sessions:
        raise click.exceptions.Exit(1)
