"""`akw archive`: move a session draft out of default search."""

import click

from akw.cli import output
from akw.cli.options import complete_path, curator_option, json_option, pass_space
from akw.pages import archive
from akw.workspace import Workspace


@click.command("archive")
@click.argument("path", shell_complete=complete_path)
@curator_option
@json_option
@pass_space
def command(space: Workspace, path: str, as_json: bool) -> None:
    """Move a session draft to the archive, out of default search. The curator's.

    \b
    Example:
      akw archive 1_drafts/sessions/shop/2026-05-04-workers-1adf9d.md
    """
    moved = archive.archive(space, path)
    output.emit(moved, as_json, f"Archived: {moved.source} → {moved.target}")
