"""Which data folder a command uses."""

import json
import os
import re
import shlex

from akw import hosts
from akw.base import files
from akw.base.locations import Locations


def find_locations(given: str = "") -> Locations:
    """The folder in `AKW_DATA_DIR`, else the `given` one, else the one that the calling agent's hooks record in.

    `akw install` writes a folder other than the default into the hook commands. The agent's shell does not get
    `AKW_DATA_DIR` from that, so its commands would otherwise search one folder while its turns went to another.
    """
    if given or os.environ.get("AKW_DATA_DIR"):
        return Locations.find(given)
    agent = hosts.calling_agent()
    return Locations.find(_installed_folder(agent[0]) if agent else "")


def _installed_folder(host_name: str) -> str:
    """The `--data-dir` of akw's hook command in a host's settings or plugin, or ""."""
    if host_name not in hosts.names_with(hosts.SETUP):
        return ""
    try:
        text = files.read_text(hosts.load_setup(host_name).hooks_file())
    except OSError:
        return ""
    if "--data-dir" not in text:
        return ""
    string_end = r'(?:[^"\\]|\\.)*"'
    try:
        if in_a_command := re.search(rf" hook {host_name} --data-dir ({string_end})", text):
            return shlex.split(json.loads(f'"{in_a_command[1]}'))[0]
        if in_a_list := re.search(rf'"hook", "{host_name}", "--data-dir", ("{string_end})', text):
            return str(json.loads(in_a_list[1]))
    except (ValueError, IndexError):  # The entry was broken by hand, which `akw doctor` reports.
        pass
    return ""
