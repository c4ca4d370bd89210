"""Which data folder a command uses."""

import os
import shlex

from akw import hosts
from akw.base.locations import Locations
from akw.hosts import hook_folder


def find_locations(given: str = "") -> Locations:
    """The folder in `AKW_DATA_DIR`, else the `given` one, else the one that the calling agent's hooks record in.

    `akw install` writes a folder other than the default into the hook commands. The agent's shell does not get
    `AKW_DATA_DIR` from that, so its commands would otherwise search one folder while its turns went to another.
    """
    if given or os.environ.get("AKW_DATA_DIR"):
        return Locations.find(given)
    agent = hosts.calling_agent()
    return Locations.find(hook_folder.installed(agent[0]) if agent else "")


def vault_elsewhere(locations: Locations) -> str:
    """Another data folder that has a vault, and that some host's hooks record in, or ""."""
    for host_name in hosts.names_with(hosts.SETUP):
        folder = hook_folder.other_than(host_name, locations)
        if folder and os.path.isdir(Locations(folder).vault):
            return folder
    return ""


def variable_for(folder: str) -> str:
    """What makes a shell's command use this data folder."""
    return f"AKW_DATA_DIR={shlex.quote(folder)}"


def advice_to_use(folder: str) -> str:
    return f"To use the folder that the hooks record in, run `export {variable_for(folder)}`."
