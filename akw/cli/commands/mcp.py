"""`akw mcp`: serve the agent's tools over MCP."""

import click

from akw import hosts
from akw.base import installation
from akw.data_folder import find_locations
from akw.install import init
from akw.workspace import Workspace


@click.command("mcp")
@click.option(
    "--host",
    type=click.Choice(hosts.names_with(hosts.SETUP)),
    help="The host that starts it, if its environment does not say.",
)
@click.option("--data-dir", default="", help="The data folder, if AKW_DATA_DIR does not say.")
def command(host: str | None, data_dir: str) -> None:
    """Serve the agent's tools over MCP on stdio. A host runs this; `akw install --mcp` tells it how.

    \b
    Example:
      akw mcp
    """
    installation.require_extra("mcp")
    from akw.mcp import server

    with Workspace(find_locations(data_dir)) as space:
        init.bring_up_to_date(space, attended=False)
    server.serve(space, host or "")
