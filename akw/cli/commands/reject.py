"""`akw reject`: turn a draft down."""

import click

from akw.cli import output
from akw.cli.options import complete_path, curator_option, json_option, pass_space
from akw.workspace import Workspace


@click.command("reject")
@click.argument("path", shell_complete=complete_path)
@click.option("--reason", default="", help="An agent that proposes it again is told this.")
@curator_option
@json_option
@pass_space
def command(space: Workspace, path: str, reason: str, as_json: bool) -> None:
    """Turn a draft down, for good unless undone. The curator's.

    \b
    Example:
      akw reject 1_drafts/2_knowledges/never-use-chrome-77c1.md --reason "I never said that"
    """
    from akw.review import promote

    done = promote.reject(space, path, reason)
    output.emit(done, as_json, f"Rejected: {done.source} → {done.path}")
