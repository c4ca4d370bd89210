"""`akw backup`: copy the journal and the vault into one zip file."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import json_option, pass_space
from akw.workspace import Workspace


@click.command("backup")
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@json_option
@pass_space
def command(space: Workspace, file: str, force: bool, as_json: bool) -> None:
    """Copy the journal and the vault into one zip file. Agents can go on working meanwhile.

    \b
    Example:
      akw backup ~/akw-2026-05-04.zip
    """
    from akw import backup

    done = backup.back_up(space, file, force=force)
    output.emit(done, as_json, f"Backed up {count(done.files, 'file')} and {count(done.turns, 'turn')} to {done.file}")
