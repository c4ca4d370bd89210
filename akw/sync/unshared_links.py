"""Exchanging the lists by which lint tells a link to an unshared file from a broken one."""

import os
import re
from collections.abc import Collection

from akw.base import files
from akw.markdown import links
from akw.markdown.page import load_texts
from akw.sync import disk
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import Repository
from akw.vault import unshared

_LEFT_ON_REMOTE = f"{unshared.FOLDER}/left"  # This list is never pushed.


def take_in(root: str, store: Repository, theirs: Listing, left_on_remote: Collection[str]) -> None:
    """Write the remote's lists here, and one of the remote's files that this machine does not take."""
    listed = {path: blob for path, blob in theirs.items() if _is_a_list(path)}
    contents = store.blobs(listed.values())
    lists = {path: contents[blob] for path, blob in listed.items()}
    lists[_LEFT_ON_REMOTE] = unshared.as_list([*left_on_remote, *map(links.name_of, left_on_remote)])
    folder = os.path.join(root, unshared.FOLDER)
    present = [f"{unshared.FOLDER}/{name}" for name in os.listdir(folder)] if os.path.isdir(folder) else []
    for path in {*lists, *filter(_is_a_list, present)}:
        _write(root, path, lists.get(path))


def publish(root: str, name: str, ours: Listing, theirs: Listing, leaving: Writes) -> Writes:
    """Write this machine's list, and return the write that brings the remote's copy of it up to date, if any."""
    shared = {path for path in ours if (leaving[path] is not None if path in leaving else path in theirs)}
    kept = ours.keys() - shared
    targets = []
    if kept:
        resolver = links.Resolver(ours)
        for path, text in load_texts(root, (path for path in shared if path.endswith(".md"))):
            targets += [link.target for link in links.found_in(text) if resolver.resolve(link.target, path) in kept]
    own = f"{unshared.FOLDER}/{name}"
    content = unshared.as_list(targets) or None
    if not _write(root, own, content) or disk.blob_id_of(content) == theirs.get(own):
        return {}
    return {own: content}


def _is_a_list(path: str) -> bool:
    return re.fullmatch(rf"{re.escape(unshared.FOLDER)}/[0-9a-f]{{16}}", path) is not None


def _write(root: str, path: str, content: bytes | None) -> bool:
    """Write or remove a list. Returns False, and does neither, if a link or a file has taken the folder's place."""
    full = os.path.join(root, path)
    folder = os.path.dirname(full)
    if os.path.islink(folder) or os.path.isfile(folder) or os.path.islink(full) or os.path.isdir(full):
        return False
    if not content:
        files.remove(full)
    elif disk.read(root, path) != content:
        os.makedirs(folder, exist_ok=True)
        files.write_atomic(full, content)
    return True
