"""The links into the vault that akw puts in a host's folder, and the copies that it puts where a link will not do.

A copy has two comment lines that name its page and tell whether it was edited. They come first, or first among its
properties.
"""

import hashlib
import os
import re
from dataclasses import dataclass

from akw.base import clock, files
from akw.skills import SKILL, Item
from akw.workspace import Workspace

LINKED = "linked"
UNLINKED = "unlinked"
UNCHANGED = "unchanged"
REFUSED = "refused"

_SOURCE_LINE = "# `akw agent link` made this from "
_CHECKSUM_LINE = "# Edit that page, and not this copy. Checksum: "
_COPY = re.compile(
    rf"(?P<opening>---\n)?{re.escape(_SOURCE_LINE)}(?P<source>.*)\n"
    rf"(?:{re.escape(_CHECKSUM_LINE)}(?P<checksum>.*)\n)?(?P<rest>[\s\S]*)"
)
_COPY_SUFFIXES = (".md", ".toml")
_WINDOWS_LONG_PATH = "\\\\?\\"


@dataclass(frozen=True)
class Link:
    """What became of one skill or persona in one host's folder."""

    name: str
    link: str
    state: str


@dataclass(frozen=True)
class Copy:
    source: str
    """The full path of its page."""
    text: str
    """Its text without akw's comment lines."""
    checksum: str
    """That of the text which akw wrote. Release 0.3.0 noted none."""

    @property
    def is_edited(self) -> bool:
        return self.checksum not in ("", _checksum(self.text))


def place(space: Workspace, item: Item, path: str, *, text: str | None = None, dry_run: bool) -> Link:
    """Put a link to the item at this path, or a copy with this text. Someone else's file is never replaced."""
    source = source_of(space.locations.vault, path)
    if source == item.source:
        if holds(path, text):
            return Link(item.name, path, UNCHANGED)
    elif os.path.lexists(path):
        is_stale_link = bool(source) and not space.vault.exists(source)  # It is akw's, and its page has moved.
        if not is_stale_link:
            return Link(item.name, path, REFUSED)
    if not dry_run:
        os.makedirs(os.path.realpath(os.path.dirname(path)), exist_ok=True)
        remove(space, path)
        target = os.path.join(space.locations.vault, item.source)
        if text is None:
            os.symlink(target, path, target_is_directory=item.kind == SKILL)
        else:
            _write(path, Copy(target, text, _checksum(text)))
    return Link(item.name, path, LINKED)


def holds(path: str, text: str | None) -> bool:
    """Whether akw's file at this path is a copy with this text, or a link if there is no text."""
    copy = copy_at(path)
    return text == (copy.text if copy else None)


def remove(space: Workspace, path: str) -> None:
    """Remove a link or a copy. A copy that was edited by hand is set aside, under a name that no host loads."""
    copy = copy_at(path)
    if copy and copy.is_edited:
        backup = f"{path}.akw-backup-{clock.for_name(clock.now())}"
        files.replace(path, backup)
        space.remarks.append(f"{path} was edited by hand. That version is kept as {backup}.")
    else:
        files.remove(path)


def point_at(path: str, target: str) -> None:
    """Make a link or a copy name another place as its source."""
    if copy := copy_at(path):
        _write(path, Copy(target, copy.text, copy.checksum))
        return
    scratch = f"{path}.akw-new"
    files.remove(scratch)
    os.symlink(target, scratch, target_is_directory=os.path.isdir(target))
    files.replace(scratch, path)


def in_folder(vault: str, folder: str) -> dict[str, str]:
    """The links and copies in a folder that come from the vault: each one's path, with its source."""
    if not os.path.isdir(folder):
        return {}
    paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    return {path: source for path in paths if (source := source_of(vault, path))}


def source_of(vault: str, path: str) -> str:
    """The path in the vault that a link leads to, or that a copy was made from. "" for any other file."""
    if os.path.islink(path):
        target = os.readlink(path).removeprefix(_WINDOWS_LONG_PATH)
    else:
        copy = copy_at(path)
        target = copy.source if copy else ""
    if not target.startswith(vault + os.sep):
        return ""
    return target.removeprefix(vault + os.sep).replace(os.sep, "/")


def copy_at(path: str) -> Copy | None:
    """The copy at this path, or None for a link or anyone else's file."""
    is_readable_file = os.path.isfile(path) and not os.path.islink(path) and os.access(path, os.R_OK)
    if not is_readable_file or not path.endswith(_COPY_SUFFIXES):
        return None
    found = _COPY.match(files.read_text(path).replace("\r\n", "\n"))
    if not found:
        return None
    return Copy(found["source"], (found["opening"] or "") + found["rest"], found["checksum"] or "")


def _write(path: str, copy: Copy) -> None:
    opening = "---\n" if copy.text.startswith("---\n") else ""
    comments = f"{_SOURCE_LINE}{copy.source}\n{_CHECKSUM_LINE}{copy.checksum}\n"
    files.write_atomic(path, (opening + comments + copy.text.removeprefix(opening)).encode())


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
