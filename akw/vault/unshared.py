"""The links that lead to a file which another machine keeps to itself, such as a session or a personal page.

Each machine shares one list of them. It holds only hashes, and only of links that the shared pages spell out anyway.
"""

import hashlib
import os
from collections.abc import Iterable

from akw.base import files, json_files
from akw.base.locations import Locations
from akw.base.text import folded

FOLDER = ".akw-unshared"
LIST_NAME = "list"
"""The key, among sync's remembered choices, for the name of this machine's list."""


def key_of(target: str) -> str:
    """What a list holds for a link's target."""
    return hashlib.sha256(folded(target).removesuffix(".md").encode(errors="replace")).hexdigest()[:16]


def as_list(targets: Iterable[str]) -> bytes:
    return "".join(f"{key}\n" for key in sorted(set(map(key_of, targets)))).encode()


def kept_elsewhere(locations: Locations) -> set[str]:
    """The keys in the other machines' lists. This machine's own says nothing of a file that is missing here."""
    folder = os.path.join(locations.vault, FOLDER)
    if not os.path.isdir(folder):
        return set()
    own = json_files.read_note(locations.sync_choices).get(LIST_NAME)
    lists = [entry.path for entry in os.scandir(folder) if entry.name != own and entry.is_file(follow_symlinks=False)]
    return {key for path in lists for key in (files.read_bytes(path) or b"").decode(errors="replace").split()}
