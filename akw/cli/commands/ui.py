"""`akw ui`: serve the local web page."""

import click

from akw.base import installation
from akw.cli import output
from akw.cli.options import curator_option, pass_space
from akw.workspace import Workspace


@click.command("ui")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@curator_option
@pass_space
def command(space: Workspace, port: int, no_open: bool) -> None:
    """Browse, search and review in a web page that only this machine can reach.

    \b
    Example:
      akw ui
    """
    installation.require_extra("ui")
    space.require_initialised()
    space.close()
    from akw.web import server

    def announce(address: str) -> None:
        output.say(address)
        output.remark("That address is the key to your vault until you stop this with Ctrl-C.")
        if not no_open:
            output.launch(address)

    server.serve(space, port, announce)
