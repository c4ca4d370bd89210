"""`akw errors`: list the errors that recur, with what worked."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import in_other_projects, is_ready, json_option, pass_space, text_or_stdin
from akw.known_errors.list import DEFAULT_LIMIT, LABEL, KnownError, list_errors
from akw.vault import session_page
from akw.workspace import Workspace


@click.command("errors")
@click.argument("words", nargs=-1)
@click.option("--project", default="", help="This project's errors, by name or id.  [default: this folder's]")
@click.option("--all-projects", is_flag=True, help="Every project's errors.")
@click.option("--limit", type=click.IntRange(0), help="Errors to list; 0 is all.  [default: 10, or all with --json]")
@json_option
@pass_space
def command(
    space: Workspace, words: tuple[str, ...], project: str, all_projects: bool, limit: int | None, as_json: bool
) -> None:
    """List the errors that recur, most sessions first, with what worked.

    WORDS may be a pasted error, or - for stdin. With WORDS, an error that was met only once counts too.

    \b
    Examples:
      akw errors
      akw errors "ModuleNotFoundError: No module named 'yaml'"
      akw errors docker --all-projects --json
    """
    if project and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    if not is_ready(space, as_json, []):
        return
    if limit is None:
        limit = 0 if as_json else DEFAULT_LIMIT
    text = text_or_stdin(" ".join(words))
    if text in ("list", "ls"):
        space.remarks.append(f"{text} is searched for as a word. `akw errors` alone lists the errors that recur.")
    found = list_errors(space, text, project=project, all_projects=all_projects, limit=limit)
    blocks = [_as_text(error) for error in found]
    if not found:
        blocks = ["No known error matches." if words else "No error has come up in two sessions."]
        if not (words or all_projects or as_json) and list_errors(space, all_projects=True, limit=0):
            blocks = [f"No error has come up in two sessions of this project.\n{in_other_projects('errors')}"]
    elif space.actor.is_agent:
        blocks.insert(0, LABEL)
    output.emit(found, as_json, "\n\n".join(blocks))


def _as_text(error: KnownError) -> str:
    facts = f"{count(error.sessions, 'session')}, last on {error.last_met} · {error.project}"
    lines = [f"{output.tier(error.trust)} {facts}", *(f"  > {output.bold(line)}" for line in error.lines)]
    if error.approved_page:
        lines.append(f"  Approved page: {error.approved_page}")
    if error.command:
        lines.append(f"  From: {error.command}")
    if error.stopped_working:
        lines.append("  It was mended before, but that fix stopped working.")
    elif error.worked_in > 1:
        lines.append(f"  Worked in {error.worked_in} sessions: {error.fix}")
    else:
        lines.append(f"  Worked: {error.fix}" if error.mended else f"  It was {error.fix}.")
    lines.append(output.dim(f"  {error.path}#{session_page.block_id(error.turn)}"))
    return "\n".join(lines)
