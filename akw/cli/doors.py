"""Two more doors to the vault: `akw mcp` and `akw ui`."""

import click

from akw import hosts
from akw.base import extras
from akw.base.locations import Locations
from akw.cli import output
from akw.cli.options import curator_option, pass_space
from akw.install import setup
from akw.workspace import Workspace


@click.command()
@click.option(
    "--host", type=click.Choice(hosts.NAMES), help="The host that starts it, if its environment does not say."
)
@click.option("--data-dir", default="", help="The data folder, if AKW_DATA_DIR does not say.")
def mcp(host: str | None, data_dir: str) -> None:
    """Serve the agent's tools over MCP on stdio. A host runs this; `akw install --mcp` tells it how.

    \b
    Example:
      akw mcp
    """
    extras.require("mcp")
    from akw.mcp import server

    with Workspace(Locations.find(data_dir)) as space:
        setup.bring_up_to_date(space)
    server.serve(space, host or "")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@curator_option
@pass_space
def ui(space: Workspace, port: int, no_open: bool) -> None:
    """Browse, search and review in a web page that only this machine can reach.

    \b
    Example:
      akw ui
    """
    extras.require("ui")
    space.require_initialised()
    space.close()
    from akw.web import server

    def announce(address: str) -> None:
        output.say(address)
        output.remark("That address is the key to your vault until you stop this with Ctrl-C.")
        if not no_open:
            output.launch(address)

    server.serve(space, port, announce)
