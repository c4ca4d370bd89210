"""`akw forget`."""

import shlex

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, dry_run_option, json_option, pass_space, text_or_stdin
from akw.forget import run
from akw.forget.plan import Plan
from akw.forget.run import Target
from akw.vault import tiers
from akw.workspace import Workspace

_PAGES_LISTED = 50


@click.command("forget")
@click.option("--session", metavar="ID_OR_PAGE", help="A whole session, by its id, the start of that, or its page.")
@click.option("-p", "--project", help="Every session of a project.")
@click.option("--matching", metavar="TEXT", help="Just these words, in any case, wherever captured; - is stdin.")
@dry_run_option
@click.option("-y", "--yes", is_flag=True, help="Do not ask first.")
@curator_option
@json_option
@pass_space
def command(
    space: Workspace,
    session: str | None,
    project: str | None,
    matching: str | None,
    dry_run: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Remove sessions or a piece of text for good, from every copy that akw keeps. The curator's.

    It shows what will go, and asks first. It cannot be undone, and an import does not bring it back.

    \b
    Examples:
      akw forget --session 928bc47b
      akw forget --matching "the client's name" --dry-run
    """
    if sum(map(bool, (session, project, matching))) != 1:
        raise click.UsageError("Give one of --session, --project and --matching.")
    space.require_initialised()
    if session:
        target = Target("session", session)
    elif project:
        target = Target("project", project)
    else:
        target = Target("text", text_or_stdin(matching or "").strip())

    plan = run.plan(space, target)
    if yes and not dry_run:
        plan.samples = []  # Nobody is asked, so showing the text would only make one more copy.
    description = _describe(plan, target)
    if dry_run:
        lines = [description, "[dry-run] nothing was changed."]
    else:
        if not yes:
            _confirm(description)
        run.carry_out(space, target, plan)
        lines = [description] if yes else []
        lines.append("Forgotten. Each host's own transcripts were not changed.")
        plan.samples = []
    output.emit(vars(plan) | {"dry_run": dry_run}, as_json, lines)


def _confirm(description: str) -> None:
    """Show what will go, and exit unless the person agrees."""
    output.remark(description)
    try:
        click.confirm("Forget it for good?", abort=True, err=True)
    except click.Abort:
        output.remark("Nothing was forgotten. Add --yes to go ahead without being asked.")
        raise click.exceptions.Exit(1) from None


def _describe(plan: Plan, target: Target) -> str:
    is_text = target.kind == "text"
    turns = f"{count(plan.turns, 'turn')} of {count(len(plan.sessions), 'session')}"
    amounts = f"{turns}, and {count(len(plan.pages), 'page')}"
    lines = [output.bold(f"The text is replaced in {amounts}." if is_text else f"This removes {amounts}.")]
    lines += [f"  {path}" for path in plan.pages[:_PAGES_LISTED]]
    if len(plan.pages) > _PAGES_LISTED:
        lines.append(f"  and {len(plan.pages) - _PAGES_LISTED:,} more")
    for path in plan.proposals:
        fate = "goes too" if path in plan.deleted_proposals else "loses its quotations from them"
        lines.append(f"  {path} ({fate})")
    if is_text and plan.pages:
        lines.append("A page with the text in its name is renamed.")
    lines += [f"  {path}" for path in plan.records]
    lines += [f"  {path} (deleted whole: the journal as it was before an upgrade)" for path in plan.journal_copies]
    if plan.samples:
        lines.append(output.bold("For example:"))
        lines += [f"  {sample.where}: {sample.context}" for sample in plan.samples]
    if plan.remaining:
        lines.append(output.bold("These are not rewritten, and still hold or cite it:"))
        lines += [f"  {trace.path} ({trace.what})" for trace in plan.remaining[:_PAGES_LISTED]]
        if len(plan.remaining) > _PAGES_LISTED:
            lines.append(f"  and {len(plan.remaining) - _PAGES_LISTED:,} more, which --json lists")
        lines += _advice_on_archived(plan) if is_text else []
    return "\n".join(lines)


def _advice_on_archived(plan: Plan) -> list[str]:
    """How to be rid of the preferences that `akw memory rm` only archived, and that a person takes for gone."""
    archived = [trace.path for trace in plan.remaining if trace.path.startswith(f"{tiers.KNOWLEDGE}/_archived/")]
    return [
        f"To delete an archived page and its name in history, run `akw memory rm {shlex.quote(path)}` and forget again."
        for path in archived[:_PAGES_LISTED]
    ]
