"""`akw forget`."""

from collections.abc import Iterator

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, dry_run_option, json_option, pass_space, text_or_stdin
from akw.forget import sessions, wipe
from akw.forget.text import forget_text, plan_text
from akw.workspace import Workspace


@click.command("forget")
@click.option("--session", metavar="ID_OR_PAGE", help="A whole session, by its id, the start of that, or its page.")
@click.option("-p", "--project", help="Every session of a project.")
@click.option("--matching", metavar="TEXT", help="Just this text, in any case, wherever it was captured; - is stdin.")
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
    text = text_or_stdin(matching or "").strip()
    plan = (
        plan_text(space, text)
        if matching
        else sessions.plan_sessions(space, session=session or "", project=project or "")
    )
    shown = "\n".join(_described(plan, bool(matching)))
    if not dry_run and not yes:
        output.remark(shown)
        try:
            click.confirm("Forget it for good?", abort=True, err=True)
        except click.Abort:
            output.remark("Nothing was forgotten. Add --yes to go ahead without being asked.")
            raise click.exceptions.Exit(1) from None
    if not dry_run and matching:
        forget_text(space, text)
    elif not dry_run:
        sessions.forget_sessions(space, plan, project=project or "")
    ending = "[dry-run] nothing was changed." if dry_run else "Forgotten. Each host's own transcripts were not changed."
    output.emit(vars(plan) | {"dry_run": dry_run}, as_json, ([shown] if dry_run or yes else []) + [ending])


def _described(plan: wipe.Plan, is_text: bool) -> Iterator[str]:
    amounts = (
        f"{count(plan.turns, 'turn')} of {count(len(plan.sessions), 'session')}, and {count(len(plan.pages), 'page')}"
    )
    yield output.bold(f"The text is replaced in {amounts}." if is_text else f"This removes {amounts}.")
    yield from (f"  {path}" for path in plan.pages[:50])
    if len(plan.pages) > 50:
        yield f"  and {len(plan.pages) - 50:,} more"
    yield from (
        f"  {path} ({'goes too' if path in plan.deleted_proposals else 'loses its quotations from them'})"
        for path in plan.proposals
    )
    if is_text and plan.pages:
        yield "A page with the text in its name is renamed."
    yield from (f"  {path}" for path in plan.records)
    if plan.remaining:
        yield output.bold("These are not rewritten, and still hold or cite it:")
        yield from (f"  {trace.path} ({trace.what})" for trace in plan.remaining)
