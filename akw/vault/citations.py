"""The project files that a page depends on, and whether they have changed since it was approved."""

import os
from collections.abc import Iterable

from akw.markdown.page import Page

FILES = "files"
"""The property that lists the files' paths, relative to the project's root."""
HASHES = "file_hashes"
"""The property that lists each file as `HASH PATH`."""
STILL_TRUE = "still_true"
"""The property that a person ticks in an editor, to have the hashes brought up to date."""

_MAX_BYTES = 64 << 20


def of_page(page: Page) -> dict[str, str]:
    """The hash of each file that a page cites, by path. It is "" if none was noted."""
    hashes = {}
    for item in page.get_list(HASHES):
        digest, _, path = item.partition(" ")
        hashes[path] = digest
    return {path: hashes.get(path, "") for path in page.get_list(FILES)}


def hash_lines(root: str, paths: Iterable[str]) -> list[str]:
    """The value of the `HASHES` property for these files as they are now. One that cannot be read is left out."""
    hashed = [(hash_of(root, path), path) for path in paths]
    return [f"{digest} {path}" for digest, path in hashed if digest]


def changed(root: str, cited: dict[str, str]) -> list[str]:
    """The cited files that have changed or are gone. With no checkout on this machine, none is known to have."""
    if not os.path.isdir(root):
        return []
    return [path for path, digest in cited.items() if _has_changed(root, path, digest)]


def hash_of(root: str, path: str) -> str:
    """A short hash of a file, or "" if it cannot be read. Line ends do not count, since git may change them."""
    import hashlib

    full = os.path.join(root, path)
    try:
        if not os.path.isfile(full):
            return ""
        with open(full, "rb") as file:
            return hashlib.sha256(file.read(_MAX_BYTES).replace(b"\r\n", b"\n")).hexdigest()[:12]
    except (OSError, ValueError):
        return ""


def _has_changed(root: str, path: str, digest: str) -> bool:
    if digest:
        return hash_of(root, path) != digest
    return not os.path.exists(os.path.join(root, path))
