"""Telling a conversation's folder from the addresses and the flattened names by which Cursor knows it."""

import contextlib
import os
import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from akw.base import files, layouts
from akw.hosts import json_lines
from akw.hosts.json_lines import Row
from akw.hosts.payloads import text

_HOME_AND_PARENTS = re.compile(
    r"(?i)(?:[a-z]-)?(?:(?:home|users)-[^-]+-)?"
    r"(?:(?:code|dev|desktop|documents|git|github|projects|repos|src|work|workspace)-)*(?=.)"
)


def from_address(address: object) -> str:
    """The path in a URI, which the editor stores as text or as an object. A remote one gives the path over there."""
    if isinstance(address, str):
        path = unquote(re.sub(r"^[^/]*//[^/]*", "", address)) if "://" in address else address
    else:
        path = text(address, "fsPath") or text(address, "path") or from_address(text(address, "external"))
    return re.sub(r"^/(?=[A-Za-z]:)", "", path)


def description(folder: str, name: str) -> Row:
    """A small JSON file that Cursor keeps about a workspace or a chat, or {} if it is missing or damaged."""
    with contextlib.suppress(OSError):
        return json_lines.parse(files.read_text(os.path.join(folder, name))) or {}
    return {}


def above(paths: Iterable[str], is_wanted: Callable[[str], bool]) -> str:
    """The first folder that is wanted, among these paths and their parents, or ""."""
    for path in filter(layouts.is_full_path, paths):
        for end in re.finditer(r"(?<=.)[/\\]|$", path):
            if is_wanted(path[: end.start()]):
                return path[: end.start()]
    return ""


def of_project(project: str, paths: Iterable[str]) -> str:
    """The folder that one of Cursor's `projects` is named after. `paths` are some that the conversation used.

    The name has a dash for every run of other signs. Where nothing shows which were slashes, this gives a bare name.
    """
    flat = os.path.basename(project)
    if flat.isdecimal() or flat == "empty-window":  # No folder was open.
        return ""
    return (
        text(description(project, ".workspace-trusted"), "workspacePath")
        or above(paths, lambda folder: _flattened(folder) == _flattened(flat))
        or _on_disk(_flattened(flat))
        or _HOME_AND_PARENTS.sub("", flat.strip("-"), count=1)
    )


def _flattened(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _on_disk(flat: str) -> str:
    drive, _, rest = flat.partition("-")
    return _below(f"{drive.upper()}:\\", rest) if os.name == "nt" else _below("/", flat)


def _below(folder: str, flat: str) -> str:
    """The folder under this one whose path from here has this flattened name, or ""."""
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(folder)):
            path = os.path.join(folder, name)
            part = _flattened(name)
            if part == flat and os.path.isdir(path):
                return path
            if flat.startswith(f"{part}-") and (found := _below(path, flat.removeprefix(f"{part}-"))):
                return found
    return ""
