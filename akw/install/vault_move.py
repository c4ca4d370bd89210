"""Moving the vault to another folder, so that neither a kill nor a full disk loses a file.

First every file is copied to a hidden folder in the target, while the old vault is still the one in use. Then the move
is written down. From there on no page is written until `finish` has run to its end, and that can be repeated.
"""

import contextlib
import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from akw.base import clock, files, json_files
from akw.base.locations import Locations, is_inside
from akw.base.locks import locked
from akw.base.text import clean
from akw.install import sandbox, skill_links
from akw.vault import filenames, obsidian_vault, place, starter, tiers, unshared
from akw.vault.store import digest
from akw.workspace import Workspace

_SCRATCH = ".akw-"


@dataclass(frozen=True)
class _Move:
    source: str
    target: str
    aside: str
    """A folder in the data folder, for what cannot go to the target."""
    left_behind: list[str]
    """The names at the top of the source that go there."""

    @property
    def staging(self) -> str:
        return os.path.join(self.target, place.STAGING)

    def is_left_behind(self, path: str) -> bool:
        return path.partition("/")[0] in self.left_behind


def is_one_folder(first: str, second: str) -> bool:
    return is_inside(first, second) and is_inside(second, first)


def move(space: Workspace, target: str) -> None:
    """Make `target` the vault's folder, and move the vault there if there is one. The caller has checked the folder."""
    locations = space.locations
    with _no_other_writer(space):
        source = locations.vault
        if os.path.isdir(source) and not place.is_missing(locations) and not is_one_folder(source, target):
            planned = _plan(locations, target)
            place.discard_copy(locations)
            files.write_atomic(locations.vault_copy_note, json.dumps({"folder": target}).encode())
            _stage_all(planned)
            files.write_atomic(locations.vault_move, json.dumps({"format": 1} | asdict(planned)).encode())
            _finish(space, planned)
        else:
            if not place.standard_folders_in(target):
                os.makedirs(target, mode=0o700, exist_ok=True)
                os.makedirs(os.path.join(target, tiers.KNOWLEDGE))  # Without it, the new vault would count as missing.
            _remember(locations, target)
            if source == locations.default_vault != target and os.path.islink(source):
                os.unlink(source)
            _follow(space, source)


def finish(space: Workspace) -> None:
    """Finish a move that was cut short, if there is one."""
    record = space.locations.vault_move
    if not os.path.exists(record):
        return
    with _no_other_writer(space):
        noted = json_files.read_note(record)
        if os.path.isdir(os.path.join(noted.get("target", record), place.STAGING)):
            _finish(space, _Move(noted["source"], noted["target"], noted["aside"], noted["left_behind"]))
        elif os.path.exists(record):
            # Nothing leaves the old folder until the new one is remembered, so the remembered one is whole.
            files.remove(record)
            space.remarks.append(
                clean(f"A move was given up, since its new folder is gone. The vault is in {space.locations.vault}.")
            )


@contextlib.contextmanager
def _no_other_writer(space: Workspace) -> Iterator[None]:
    """Hold the locks of sync and of the vault, in the order in which sync takes them."""
    locations = space.locations
    locations.make(locations.db)
    with (
        locked(locations.sync_lock, wait=space.wait, what="the remote"),
        locked(locations.vault_lock, wait=space.wait, what="the vault"),
    ):
        yield


def _plan(locations: Locations, target: str) -> _Move:
    left_behind = []
    if os.path.lexists(os.path.join(target, ".git")):
        left_behind.append(".git")
    if os.path.isdir(os.path.join(obsidian_vault.top_of(target), obsidian_vault.SETTINGS)):
        left_behind.append(obsidian_vault.SETTINGS)  # It would make a second Obsidian vault inside the first.
    aside = os.path.join(locations.data, f"backup-before-move-{clock.for_name(clock.now())}")
    return _Move(locations.vault, target, aside, left_behind)


def _stage_all(move: _Move) -> None:
    """Copy the vault to the hidden folder. What an earlier try left there goes, since it may have been forgotten."""
    is_new = not os.path.isdir(move.target)
    os.makedirs(move.target, mode=0o700, exist_ok=True)
    shutil.rmtree(move.staging, ignore_errors=True)
    try:
        os.mkdir(move.staging, 0o700)
        for path in _files_in(move.source):
            if not move.is_left_behind(path):
                _copy(move.source, move.staging, path)
    except BaseException:
        shutil.rmtree(move.staging, ignore_errors=True)
        if is_new and not os.listdir(move.target):
            os.rmdir(move.target)
        raise


def _finish(space: Workspace, move: _Move) -> None:
    """Put the copies in place, remember the new folder, and empty the old one."""
    arrivals = _Arrivals(move)
    for path in _folders_in(move.source):
        if not move.is_left_behind(path):
            os.makedirs(os.path.join(move.target, path), mode=0o700, exist_ok=True)
    for path in _files_in(move.staging):
        arrivals.place(path)
    _remember(space.locations, move.target)
    for path in _files_in(move.source):
        arrivals.check(path)
        os.unlink(os.path.join(move.source, path))
    _remove_empty_folders(move.source)
    _follow(space, move.source)
    files.remove(space.locations.vault_move)
    place.discard_copy(space.locations)

    remarks = [f"Moved the vault to {move.target}."]
    remarks += [f"Both vaults had {path}. Settle it in `akw review`." for path in sorted(arrivals.conflicts)]
    if os.path.isdir(move.aside):
        remarks.append(f"Set {', '.join(sorted(os.listdir(move.aside)))} of the old folder aside in {move.aside}.")
    if os.path.isdir(move.source) and os.listdir(move.source):
        remarks.append(f"{move.source} still holds {', '.join(os.listdir(move.source))}, which could not be moved.")
    space.remarks += map(clean, remarks)


class _Arrivals:
    """Puts files in the target, which may hold a vault already. It replaces nothing that a person wrote there."""

    def __init__(self, move: _Move) -> None:
        self.conflicts: set[str] = set()
        self._move = move
        self._was_pristine = starter.pristine(move.source)
        self._is_pristine = starter.pristine(move.target)

    def check(self, path: str) -> None:
        """Copy a file of the old vault again unless it has arrived as it is now. Editors take no lock."""
        move = self._move
        if move.is_left_behind(path):
            _copy(move.source, move.aside, path)
        elif not _is_same(os.path.join(move.source, path), os.path.join(move.target, path)):
            _copy(move.source, move.staging, path)
            self.place(path)

    def place(self, path: str) -> None:
        """Take a file out of the hidden folder."""
        move = self._move
        staged = os.path.join(move.staging, path)
        present = os.path.join(move.target, path)
        if not os.path.lexists(present):
            _rename(staged, present)
        elif _is_same(staged, present) or path == starter.MANIFEST or self._was_pristine(path, _content(staged)):
            os.unlink(staged)
        elif self._is_pristine(path, _content(present)):
            _rename(staged, present)
        elif "/." in f"/{path}":  # Review does not show hidden files.
            _copy(move.staging, move.aside, path)
            os.unlink(staged)
        else:
            _rename(staged, os.path.join(move.target, filenames.conflict_copy_path(path, digest(_content(staged)))))
            self.conflicts.add(path)


def _remember(locations: Locations, folder: str) -> None:
    if folder == locations.default_vault:
        files.remove(locations.vault_path_file)
        return
    files.write_atomic(locations.vault_path_file, os.fsencode(folder) + b"\n")


def _follow(space: Workspace, old_vault: str) -> None:
    """Bring the hosts up to date with the vault's new folder."""
    if old_vault == space.locations.vault:
        return
    skill_links.follow_move(space, old_vault)
    space.remarks += sandbox.advice(space.locations)


def _files_in(root: str) -> list[str]:
    """The path of each file and link below a folder, hidden ones too, but for akw's scratch files."""
    return [path for path, entry in _entries(root) if entry.is_symlink() or entry.is_file()]


def _folders_in(root: str) -> list[str]:
    return [path for path, entry in _entries(root) if entry.is_dir(follow_symlinks=False)]


def _entries(root: str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All that is below a folder, parents first. A folder that cannot be listed raises, since it would stay behind."""
    folder = os.path.join(root, prefix)
    for entry in list(os.scandir(folder)) if os.path.isdir(folder) else []:
        if entry.name.startswith(_SCRATCH) and entry.name != unshared.FOLDER:
            continue
        yield prefix + entry.name, entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(root, f"{prefix}{entry.name}/")


def _copy(source_root: str, target_root: str, path: str) -> None:
    """Copy a file with its times, to outlast a power cut. On one disk, a second name for the file does that."""
    source = os.path.join(source_root, path)
    target = os.path.join(target_root, path)
    os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
    files.remove(target)
    if os.path.islink(source):
        os.symlink(_destination_once_moved(source, source_root), target, target_is_directory=os.path.isdir(source))
        return
    try:
        os.link(source, target)
    except OSError:
        scratch = os.path.join(target_root, f"{_SCRATCH}copy.tmp")
        with open(source, "rb") as old, open(scratch, "wb") as new:
            shutil.copyfileobj(old, new)
            new.flush()
            os.fsync(new.fileno())
        shutil.copystat(source, scratch)
        files.replace(scratch, target)


def _destination_once_moved(link: str, root: str) -> str:
    """What a link must say to lead where it did: a relative path within the vault, and a full one out of it."""
    folder = os.path.dirname(link)
    destination = os.path.normpath(os.path.join(os.path.realpath(folder), os.readlink(link)))
    for spelling in (root, os.path.realpath(root)):
        if destination.startswith(spelling + os.sep):
            return os.path.relpath(os.path.relpath(destination, spelling), os.path.relpath(folder, root))
    return destination


def _is_same(first: str, second: str) -> bool:
    if os.path.islink(first) or os.path.islink(second):
        return os.path.islink(first) and os.path.islink(second) and os.readlink(first) == os.readlink(second)
    return os.path.isfile(second) and filecmp.cmp(first, second, shallow=False)


def _content(path: str) -> bytes:
    """A plain file's content. For anything else, its path stands in."""
    return (files.read_bytes(path) or b"") if os.path.isfile(path) else os.fsencode(path)


def _rename(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), mode=0o700, exist_ok=True)
    files.replace(source, target)


def _remove_empty_folders(root: str) -> None:
    """Remove the old vault's folders and scratch files. One that has gained a file, or is a mount point, stays."""
    for folder, _, names in os.walk(root, topdown=False):
        for name in names:
            path = os.path.join(folder, name)
            if os.sep + _SCRATCH in path.removeprefix(root):
                files.remove(path)
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    if os.path.islink(root):
        os.unlink(root)
