"""Whole files that akw puts in a host's folder: a plugin, or a policy."""

import json
import os

from akw import hosts
from akw.base import files, installation
from akw.base.errors import Conflict
from akw.base.locations import Locations
from akw.install import hooks, permissions

_MARK = b"Written by `akw install`"


def wanted(host_name: str, locations: Locations) -> dict[str, bytes]:
    """Each file's content, by path."""
    values = {
        "AKW_HOOK_COMMAND": hooks.hook_words(host_name, locations),
        "AKW_SAFE_COMMANDS": permissions.safe_commands(),
    }
    contents = {}
    for path, source in hooks.template(host_name).get("files", {}).items():
        text = (installation.shipped_folder("hooks") / source).read_text("utf-8")
        for name, value in values.items():
            text = text.replace(name, json.dumps(value, ensure_ascii=False))
        contents[os.path.join(hosts.load(host_name).folder(), *path.split("/"))] = text.encode()
    return contents


def put(path: str, content: bytes, *, dry_run: bool) -> str | None:
    """Returns what changed. Someone else's file of that name is never replaced."""
    present = files.read_bytes(path)
    if present == content:
        return None
    if present is not None and not is_ours(path):
        raise Conflict(f"{path} is not akw's, so it was left alone.", hint="Rename it, then run `akw install` again.")
    if not dry_run:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.write_atomic(path, content)
    return f"{'added' if present is None else 'updated'} {path}"


def take_out(path: str, *, dry_run: bool) -> str | None:
    if not is_ours(path):
        return None
    if not dry_run:
        files.remove(path)
        if not os.listdir(os.path.dirname(path)) and not os.path.islink(os.path.dirname(path)):
            os.rmdir(os.path.dirname(path))
    return f"removed {path}"


def is_ours(path: str) -> bool:
    return _MARK in (files.read_bytes(path) or b"")[:200]
