"""The files that lie beside the pages, such as images."""

import os
from dataclasses import dataclass

from akw.base import files
from akw.base.errors import NotFound
from akw.base.source import is_in_source
from akw.base.text import clean
from akw.markdown.page import is_binary
from akw.pages import source_note
from akw.vault import guard, obsidian_vault
from akw.vault.scan import READ_ENDINGS
from akw.workspace import Workspace

AROUND = "around://"
"""Starts the path of a file that is outside akw's vault, but in the Obsidian vault that holds it."""

_MAX_TEXT_BYTES = 200_000


@dataclass(frozen=True)
class Attachment:
    path: str
    file: str
    """Where it is on disk."""
    size: int

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def text(self) -> str:
        """What it says, if it is a small file of text, or else ""."""
        if self.size > _MAX_TEXT_BYTES or self.name.lower().endswith(".pdf"):
            return ""
        with open(self.file, "rb") as file:
            decoded = files.decode(file.read())
        return decoded.text if decoded.is_valid and not is_binary(decoded.text) else ""


def is_attachment(path: str) -> bool:
    """Whether a path is that of a file which akw does not read as a page."""
    return path.startswith(AROUND) or not path.lower().endswith(READ_ENDINGS)


def path_around(space: Workspace, file: str) -> str:
    """The path for a file in the Obsidian vault around akw's."""
    return AROUND + os.path.relpath(file, obsidian_vault.top_of(space.vault.root)).replace(os.sep, "/")


def find(space: Workspace, path: str) -> Attachment:
    """The plain file at a path. Raises if there is none, or if the path leads out of the vault or its source."""
    if is_in_source(path):
        file = source_note.attached_file(space, path)
    elif path.startswith(AROUND):
        top = obsidian_vault.top_of(space.vault.root)
        path = AROUND + guard.resolve(top, path.removeprefix(AROUND))
        file = os.path.join(top, path.removeprefix(AROUND))
    else:
        path = space.vault.resolve(path)
        file = os.path.join(space.vault.root, path)
    if not os.path.isfile(file):
        raise NotFound(f"File not found: {clean(path)}", hint="Find a page's path with `akw search`.")
    return Attachment(path, file, os.path.getsize(file))
