"""`akw guide`: print the guide that tells an agent how to use akw."""

import click

from akw.cli import output
from akw.cli.options import pass_space
from akw.workspace import Workspace


@click.command("guide")
@pass_space
def command(space: Workspace) -> None:
    """Print the guide that tells an agent how to use akw.

    \b
    Example:
      akw guide
    """
    from akw.vault import starter

    output.markdown(starter.guide(space.locations.vault))
