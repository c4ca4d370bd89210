"""`akw init`: make the data folder and the starter vault."""

import functools

import click

from akw.base.text import count
from akw.cli import output
from akw.cli.options import curator_option, json_option, pass_space
from akw.install import init, vault_folder, vault_move
from akw.workspace import Workspace


@click.command("init")
@click.option("--vault", metavar="PATH", help="Keep the vault in this folder, such as one in your Obsidian vault.")
@click.option("-y", "--yes", is_flag=True, help="Move the vault there without asking.")
@curator_option
@json_option
@functools.partial(pass_space, upgrade=False)  # It upgrades the data itself, and reports that.
def command(space: Workspace, vault: str | None, yes: bool, as_json: bool) -> None:
    """Make the data folder and the starter vault. It is safe to repeat.

    After an upgrade it refreshes the starter files that nobody edited. With --vault it remembers the folder, and
    moves the vault that you have there.

    \b
    Examples:
      akw init --vault ~/Notes/Memory
      AKW_DATA_DIR=~/memory akw init
    """
    if vault is not None:
        choice = vault_folder.choose(space, vault)
        for warning in choice.warnings:
            output.remark(warning)
        if choice.question and not yes:
            _confirm(choice.question)
        vault_move.move(space, choice.folder)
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


def _confirm(question: str) -> None:
    """Exit unless the person agrees."""
    try:
        click.confirm(question, abort=True, err=True)
    except click.Abort:
        output.remark("Nothing was changed. Add --yes to go ahead without being asked.")
        raise click.exceptions.Exit(1) from None
