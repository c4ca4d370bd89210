"""`akw init`: make the data folder and the starter vault."""

import functools

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import json_option, pass_space
from akw.install import init
from akw.workspace import Workspace


@click.command("init")
@json_option
@functools.partial(pass_space, upgrade=False)  # It upgrades the data itself, and reports that.
def command(space: Workspace, as_json: bool) -> None:
    """Make the data folder and the starter vault. It is safe to repeat.

    After an upgrade it refreshes the starter files that nobody edited.

    \b
    Example:
      AKW_DATA_DIR=~/memory akw init
    """
    done = init.initialise(space)
    lines = output.labelled(
        [("Data directory", done.data_dir), ("Memory directory", done.memory_dir), ("Database", done.database)]
    )
    if done.added:
        lines.append(f"Added {count(len(done.added), 'starter file')}.")
    lines += [f"Refreshed {path}." for path in done.refreshed]
    lines += [f"Kept your edited {path}, though this version ships another." for path in done.kept]
    if done.switched:
        lines += done.switched.report()
    output.emit(done, as_json, [*lines, "Initialized."])
