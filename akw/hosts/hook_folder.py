"""The data folder that a host's hooks record in."""

import json
import os
import re
import shlex

from akw import hosts
from akw.base import files, json_comments
from akw.base.locations import DEFAULT_DATA_DIR, Locations


def other_than(host_name: str, locations: Locations) -> str:
    """The data folder that a host's hooks record in, if that is not this one, or ""."""
    folder = installed(host_name)
    is_other = folder and os.path.realpath(folder) != os.path.realpath(locations.data)
    return folder if is_other else ""


def installed(host_name: str) -> str:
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
