"""`akw context`: print the briefing that a session would get."""

import click

from akw.cli import output
from akw.cli.options import json_option, pass_space
from akw.workspace import Workspace


@click.command("context")
@json_option
@pass_space
def command(space: Workspace, as_json: bool) -> None:
    """Print the briefing that a session in this folder gets.

    \b
    Example:
      akw context
    """
    from akw.briefing.session_start import brief

    briefing = brief(space)
    output.emit(briefing, as_json, briefing.text)
