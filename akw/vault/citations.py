"""The project files that a page depends on, and whether they have changed since it was approved."""

import os
from collections.abc import Iterable

from akw.markdown.page import Page

FILES, HASHES = "files", "file_hashes"

_MAX_BYTES = 64 << 20


def of_page(page: Page) -> dict[str, str]:
    """Each file's hash, which is "" if none was noted."""
    noted = {path: digest for digest, _, path in (item.partition(" ") for item in page.get_list(HASHES))}
    return {path: noted.get(path, "") for path in page.get_list(FILES)}


def noted(root: str, paths: Iterable[str]) -> list[str]:
    return [f"{digest} {path}" for path in paths if (digest := hash_of(root, path))]


def changed(root: str, cited: dict[str, str]) -> list[str]:
    """A file that is gone has changed. With no checkout on this machine, nothing is known."""
    if not os.path.isdir(root):
        return []
    return [
        path
        for path, digest in cited.items()
        if (hash_of(root, path) != digest if digest else not os.path.exists(os.path.join(root, path)))
    ]


def hash_of(root: str, path: str) -> str:
    """Line ends do not count, since git may change them."""
    import hashlib

    full = os.path.join(root, path)
    try:
        if not os.path.isfile(full):
            return ""
        with open(full, "rb") as file:
            return hashlib.sha256(file.read(_MAX_BYTES).replace(b"\r\n", b"\n")).hexdigest()[:12]
    except (OSError, ValueError):
        return ""
