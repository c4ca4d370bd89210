"""`akw blackboard`: write and show the map of a project's code."""

import click

from akw.blackboard import board
from akw.blackboard.board import Board
from akw.cli import output
from akw.cli.options import Verbs, json_option, pass_space, path_option, text_or_stdin
from akw.workspace import Workspace


@click.group("blackboard", cls=Verbs)
def command() -> None:
    """Keep a small, cited map of this project's code."""


@command.command()
@click.argument("section")
@click.argument("text")
@click.option("--replace", is_flag=True, help="Replace the section instead of adding to it.")
@path_option
@json_option
@pass_space
def write_command(space: Workspace, section: str, text: str, replace: bool, as_json: bool) -> None:
    """Add findings to a section; - reads them from stdin. Name the files that they rest on.

    SECTION is overview, architecture, entry_points, dependencies, patterns or concerns.

    \b
    Example:
      akw blackboard write entry_points "The server starts in src/main.py."
    """
    written = board.write(space, section, text_or_stdin(text), replace=replace)
    name = board.section_named(section)
    room = written.room_in(name)
    said = (
        f"Wrote {name}. It has room for {room} more tokens; the board "
        f"holds {written.total_tokens} of {written.max_tokens}."
    )
    output.emit(vars(written) | {"room": room}, as_json, said)


@command.command()
@path_option
@json_option
@pass_space
def show_command(space: Workspace, as_json: bool) -> None:
    """Show the map, and which sections cite files that have changed.

    \b
    Example:
      akw blackboard show
    """
    show_board(board.show(space), as_json)


def show_board(current: Board, as_json: bool) -> None:
    """Print the map, or say how to make one."""
    if as_json or not current.sections:
        output.emit(current, as_json, f"{current.project} has no map yet. Use `akw blackboard write` or `akw analyze`.")
    else:
        output.markdown(current.markdown())
