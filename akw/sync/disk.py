"""The vault's files as sync sees them: which are shared, which this disk cannot hold, and writing those that came."""

import os
import sys
from collections.abc import Callable, Collection, Mapping

from akw.base import files
from akw.base.errors import Conflict
from akw.base.text import clean, folded
from akw.markdown.page import Page, Unreadable, parse_page
from akw.sync.git_remote import blob_id
from akw.vault import filenames, guard, starter
from akw.vault.scan import every_file
from akw.vault.store import remove_empty_folders

MAX_FILE_BYTES = 50 << 20

Listing = dict[str, str]
"""By path, each file's git blob id."""
Writes = dict[str, bytes | None]
"""By path, each file's new content, or None to delete it. The writes are made in this order."""


def is_shared(root: str, path: str) -> bool:
    """Whether sync may read and write a file. Only one hidden file is shared, so `.git` and `.obsidian` are not."""
    parts = path.replace("\\", "/").split("/")
    if path != starter.MANIFEST and any(part.startswith(".") or not part for part in parts):
        return False
    full = os.path.join(root, path)
    is_plain = not os.path.lexists(full) or (os.path.isfile(full) and os.path.getsize(full) <= MAX_FILE_BYTES)
    # A link on the way leads elsewhere, and so does a short name on Windows, such as `GIT~1`.
    real = os.path.realpath(full)
    stated = os.path.join(os.path.realpath(root), *path.split("/"))
    return is_plain and folded(real) == folded(stated)


def read(root: str, path: str) -> bytes | None:
    """A file's content, or None if it is missing."""
    return files.read_bytes(os.path.join(root, path))


def blob_id_of(data: bytes | None) -> str | None:
    """What a listing has for this content: its blob id, or None for no file."""
    return None if data is None else blob_id(data)


def as_page(path: str, data: bytes | None) -> Page:
    """A file read as a page. Sync carries files of any kind, so one that is missing or unreadable is an empty page."""
    try:
        return parse_page(path, files.decode(data or b"").text)
    except Unreadable:
        return parse_page(path, "")


def listing(root: str, remarks: list[str]) -> Listing:
    """The listing of the vault's shared files. Each file that is left out draws a remark."""
    found = {}
    for path in (*every_file(root), starter.MANIFEST):
        if not is_shared(root, path):
            remarks.append(f"{path} is not shared: it is a link, or is larger than {MAX_FILE_BYTES >> 20} MiB.")
            continue
        data = read(root, path)
        if data is not None:
            found[path] = blob_id(data)
    return found


def cannot_hold(root: str, base: Listing, ours: Listing, theirs: Listing) -> dict[str, str]:
    """The reason, by path, for each of their files that has no place on this disk. Those stay as they are there."""
    reasons = {path: "its name is not valid on this system" for path in theirs if not _is_valid_here(path)}
    if guard.ignores_case(root):
        spellings = {folded(path): path for path in ours}
        for path in sorted(theirs.keys() - ours.keys()):
            twin = spellings.setdefault(folded(path), path)
            is_renamed = twin not in theirs and (twin in base or path in base)
            if twin != path and not is_renamed:
                reasons[path] = f"this disk cannot tell it from {twin}"
    return reasons


def write(
    root: str,
    writes: Writes,
    ours: Mapping[str, str],
    executable: Collection[str],
    before_replacing: Callable[[str, bytes, bytes | None], None] | None = None,
) -> None:
    """Make the writes in the vault. Raises `Conflict` if a file is no longer as `ours` lists it.

    `before_replacing` is given the path, old content and new content of each file that is about to change or go.
    """
    old_spellings = _case_renames(root, writes, ours)
    for new, old in old_spellings.items():
        _respell(root, old, new)
    respelt = set(old_spellings.values())
    for path, data in writes.items():
        present = read(root, path)
        if present == data or path in respelt:
            continue
        if blob_id_of(present) != ours.get(old_spellings.get(path, path)):
            raise Conflict(f"{clean(path)} changed during the sync.", hint="Sync again.")
        if before_replacing and present is not None:
            before_replacing(path, present, data)
        full = os.path.join(root, path)
        if data is None:
            files.remove(full)
            remove_empty_folders(root, path)
        else:
            os.makedirs(os.path.dirname(full), exist_ok=True)
            files.write_atomic(full, data, mode=0o700 if path in executable else 0o600)


def _case_renames(root: str, writes: Writes, ours: Mapping[str, str]) -> dict[str, str]:
    """By its new spelling, the old one of each path that changes only in case, on a disk that ignores case.

    These must be renamed, since deleting the old spelling would delete the new one.
    """
    leaving = {folded(path): path for path, data in writes.items() if data is None and path in ours}
    old_spellings = {}
    for path, data in writes.items():
        if data is not None and folded(path) in leaving and guard.ignores_case(root):
            old_spellings[path] = leaving[folded(path)]
    return old_spellings


def _respell(root: str, old: str, new: str) -> None:
    """Rename each folder on the path, and then the file, where the two spellings differ."""
    parent = root
    for was, now in zip(old.split("/"), new.split("/"), strict=True):
        if was != now and was in os.listdir(parent):
            os.rename(os.path.join(parent, was), os.path.join(parent, now))
        parent = os.path.join(parent, now)


def _is_valid_here(path: str) -> bool:
    if sys.platform == "win32" and not all(map(filenames.suits_windows, path.split("/"))):
        return False
    return sys.platform == "linux" or clean(path) == path
