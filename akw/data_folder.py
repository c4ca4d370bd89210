"""Which data folder a command uses."""

import json
import os
import re
import shlex

from akw import hosts
from akw.base import files, json_comments
from akw.base.locations import DEFAULT_DATA_DIR, Locations


def find_locations(given: str = "") -> Locations:
    """The folder in `AKW_DATA_DIR`, else the `given` one, else the one that the calling agent's hooks record in.

    `akw install` writes a folder other than the default into the hook commands. The agent's shell does not get
    `AKW_DATA_DIR` from that, so its commands would otherwise search one folder while its turns went to another.
    """
    if given or os.environ.get("AKW_DATA_DIR"):
        return Locations.find(given)
    agent = hosts.calling_agent()
    return Locations.find(installed_folder(agent[0]) if agent else "")


def other_folder(host_name: str, locations: Locations) -> str:
    """The data folder that a host's hooks record in, if that is not this one, or ""."""
    folder = installed_folder(host_name)
    is_other = folder and os.path.realpath(folder) != os.path.realpath(locations.data)
    return folder if is_other else ""


def vault_elsewhere(locations: Locations) -> str:
    """Another data folder that has a vault, and that some host's hooks record in, or ""."""
    for host_name in hosts.names_with(hosts.SETUP):
        folder = other_folder(host_name, locations)
        if folder and os.path.isdir(Locations(folder).vault):
            return folder
    return ""


def variable_for(folder: str) -> str:
    """What makes a shell's command use this data folder."""
    return f"AKW_DATA_DIR={shlex.quote(folder)}"


def advice_to_use(folder: str) -> str:
    return f"To use the folder that the hooks record in, run `export {variable_for(folder)}`."


def installed_folder(host_name: str) -> str:
    """The data folder of akw's hook command in a host's settings or plugin, or "" if there is no such command."""
    if host_name not in hosts.names_with(hosts.SETUP):
        return ""
    path = hosts.load_setup(host_name).hooks_file()
    try:
        text = files.read_text(path)
    except OSError:
        return ""
    if path.endswith(".json"):
        text = json_comments.without_comments(text)
    if "--data-dir" not in text:
        is_installed = f' hook {host_name}"' in text or f'"hook", "{host_name}"]' in text
        return Locations(DEFAULT_DATA_DIR).data if is_installed else ""
    string_end = r'(?:[^"\\]|\\.)*"'
    try:
        if in_a_command := re.search(rf" hook {host_name} --data-dir ({string_end})", text):
            return shlex.split(json.loads(f'"{in_a_command[1]}'))[0]
        if in_a_list := re.search(rf'"hook", "{host_name}", "--data-dir", ("{string_end})', text):
            return str(json.loads(in_a_list[1]))
    except (ValueError, IndexError):  # The entry was broken by hand, which `akw doctor` reports.
        pass
    return ""
