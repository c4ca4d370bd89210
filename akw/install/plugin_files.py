"""Whole files that akw puts in a host's folder: a plugin, or a policy."""

import json
import os

from akw import hosts
from akw.base import files, installation
from akw.base.errors import Conflict
from akw.base.locations import Locations
from akw.install import hooks, permissions

_MARK = b"Written by `akw install`"
_MARK_WITHIN_BYTES = 200


def wanted(host_name: str, locations: Locations) -> dict[str, bytes]:
    """The content of each file that this host should have, by path."""
    folder = hosts.load_setup(host_name).folder()
    placeholders = {
        "AKW_HOOK_COMMAND": hooks.hook_words(host_name, locations),
        "AKW_SAFE_COMMANDS": permissions.allowed_commands(),
        "AKW_ASKED_PATTERN": permissions.asked_pattern(),
    }
    contents = {}
    for path, source in hooks.template(host_name).get("files", {}).items():
        text = (installation.shipped_folder("hooks") / source).read_text("utf-8")
        for placeholder, value in placeholders.items():
            text = text.replace(placeholder, json.dumps(value, ensure_ascii=False))
        inside_a_string = json.dumps(hooks.hook_command(host_name, locations), ensure_ascii=False)[1:-1]
        text = text.replace("AKW_HOOK_LINE", inside_a_string)
        contents[os.path.join(folder, *path.split("/"))] = text.encode()
    return contents


def put(path: str, content: bytes, *, dry_run: bool) -> list[str]:
    """Write the file, and return what changed. Someone else's file of that name is never replaced."""
    present = files.read_bytes(path)
    if present == content:
        return []
    if present is not None and not is_ours(path):
        raise Conflict(f"{path} is not akw's, so it was left alone.", hint="Rename it, then run `akw install` again.")
    if not dry_run:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write_atomic(path, content)
    verb = "added" if present is None else "updated"
    return [f"{verb} {path}"]


def take_out(path: str, *, dry_run: bool) -> list[str]:
    """Remove the file if it is akw's, and its folder if that leaves it empty. Returns what changed."""
    if not is_ours(path):
        return []
    if not dry_run:
        files.remove(path)
        folder = os.path.dirname(path)
        if not os.listdir(folder) and not os.path.islink(folder):
            os.rmdir(folder)
    return [f"removed {path}"]


def is_ours(path: str) -> bool:
    content = files.read_bytes(path) or b""
    return _MARK in content[:_MARK_WITHIN_BYTES]
