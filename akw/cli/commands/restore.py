"""`akw restore`: put a backup into the data folder."""

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, json_option, pass_space
from akw.workspace import Workspace


@click.command("restore")
@click.argument("file", type=click.Path(exists=True, dir_okay=False))
@click.option("--force", is_flag=True, help="Go ahead though there is data. It is set aside, not deleted.")
@curator_option
@json_option
@pass_space
def command(space: Workspace, file: str, force: bool, as_json: bool) -> None:
    """Put a backup into the data folder. The curator's.

    \b
    Example:
      akw restore ~/akw-2026-05-04.zip
    """
    from akw import backup

    done = backup.restore(space, file, force=force)
    lines = [f"Restored {count(done.files, 'file')} and {count(done.turns, 'turn')}."]
    if done.set_aside:
        lines.append(f"What was there is in {done.set_aside}")
    output.emit(done, as_json, lines)
