"""`akw backup` and `akw restore`: one zip file with the journal, the vault, the settings and runbook runs."""

import json
import os
import shutil
import sqlite3
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import NamedTuple

from akw.base import clock, files
from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.json_files import JsonFile
from akw.base.locations import Locations, is_inside
from akw.base.locks import locked
from akw.base.settings import Settings
from akw.base.source import Source
from akw.base.text import clean, count
from akw.capture import recorder
from akw.journal import database, sessions
from akw.known_errors import learn
from akw.vault import obsidian_vault, place, starter, tombstones
from akw.vault.scan import every_file
from akw.workspace import Workspace

FORMAT = 1

_MANIFEST = "akw-backup.json"
# These are paths in the zip file, and equally in the data folder. A backup never says where else its vault was.
_JOURNAL = "db/journal.db"
_VAULT = "memory"
_SETTINGS = "config.json"
_RUNS = "runs"
_PARTS = (_VAULT, _RUNS, _SETTINGS)

_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, sqlite3.DatabaseError)


@dataclass(frozen=True)
class Copied:
    """What went into a backup, or came out of one."""

    file: str
    files: int
    turns: int
    set_aside: str | None = None
    """Where a restore put the data that was there."""


class _Totals(NamedTuple):
    files: int
    """How many files a backup holds beside the journal and the manifest."""
    turns: int
    links: list[str]
    """The symbolic links that its vault had."""


def back_up(space: Workspace, target: str, *, force: bool) -> Copied:
    """Write a backup to `target`, where it appears only once it is whole. `force` lets it replace a file."""
    space.require_initialised()
    target = os.path.abspath(target)
    folder = os.path.dirname(target)
    if is_inside(target, space.locations.vault):
        raise Invalid("A backup cannot go inside the vault.", hint="Put it on another disk if you can.")
    if not os.path.isdir(folder):
        raise NotFound(f"There is no folder {folder}.", hint="Make it, or give another.")
    if os.path.lexists(target) and not force:
        raise Conflict(f"{target} exists.", hint="Give another name, or add --force.")

    with tempfile.TemporaryDirectory(prefix=".akw-", dir=folder) as scratch:
        packed = os.path.join(scratch, "backup")
        totals = _pack(space, packed, journal_copy=os.path.join(scratch, "journal"))
        os.chmod(packed, 0o600)
        with open(packed, "ab") as file:
            os.fsync(file.fileno())
        os.replace(packed, target)
    return Copied(target, totals.files, totals.turns)


def _pack(space: Workspace, path: str, *, journal_copy: str) -> _Totals:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        # Hooks go on recording meanwhile. Pages wait, so that each draft agrees with the journal's copy.
        with space.vault.change("Backup"):
            recorder.drain(space.journal, space.locations, space.settings)
            database.copy_to(space.journal, journal_copy)
            links = _links_in(space.locations.vault)
            _add_files(space, archive)
        file_count = len(archive.namelist())
        archive.write(journal_copy, _JOURNAL)
        archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "at": clock.now(), "links": links}))
    with closing(sqlite3.connect(journal_copy)) as db:
        (turns,) = db.execute("SELECT count(*) FROM turns").fetchone()
    return _Totals(file_count, turns, links)


def _add_files(space: Workspace, archive: zipfile.ZipFile) -> None:
    """Add the settings, the vault and the runbook runs, without git's files or akw's scratch files."""
    members = {space.locations.settings: _SETTINGS}
    for part, top in ((_VAULT, space.locations.vault), (_RUNS, space.locations.runs)):
        for path in _files_and_links(top):
            if os.path.islink(path):
                if not (os.path.isfile(path) and is_inside(path, top)):
                    space.remarks.append(clean(f"Left out {path}: it is a symbolic link, to {os.readlink(path)}."))
                    continue
                space.remarks.append(clean(f"{path} is a symbolic link. The backup has a plain copy of its file."))
            members[path] = os.path.join(part, os.path.relpath(path, top))
    for path, member in members.items():
        if os.path.isfile(path) and clean(member) == member:
            archive.write(path, member)
        elif os.path.lexists(path):
            space.remarks.append(f"Left out {path}: it is no plain file, or its name is not valid text.")


def _files_and_links(top: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name != ".git" and not name.startswith(".akw-")]
        yield from (os.path.join(folder, name) for name in names if not name.startswith(".akw-"))
        yield from filter(os.path.islink, (os.path.join(folder, name) for name in subfolders))


def _links_in(vault: str) -> list[str]:
    links = filter(os.path.islink, _files_and_links(vault))
    return [clean(os.path.relpath(link, vault).replace(os.sep, "/")) for link in links]


def restore(space: Workspace, source: str, *, force: bool) -> Copied:
    """Put a backup's content in the data folder. If that holds data already, `force` is needed.

    All is unpacked and checked before anything is moved, and what was there is set aside, not deleted.
    """
    space.actor.require_curator("restore a backup")
    locations = space.locations
    place.require(locations)
    had_data = _has_data(space)
    if had_data and not force:
        raise Conflict(
            f"{locations.data} holds data already.",
            hint="Add --force to set that aside, or choose another AKW_DATA_DIR.",
        )
    space.close()
    locations.make(locations.db)
    aside = os.path.join(locations.data, f"backup-before-restore-{clock.for_name(clock.now())}")
    with tempfile.TemporaryDirectory(prefix=".akw-", dir=locations.data) as scratch:
        totals = _unpack(source, scratch)
        with locked(locations.vault_lock, wait=space.wait, what="the vault"):
            os.makedirs(os.path.join(aside, "db"))
            _keep_from_nesting(locations.vault, scratch)
            on_sources = _settle_sources(locations.settings, os.path.join(scratch, _SETTINGS))
            links = sorted({*totals.links, *_links_in(locations.vault)})
            _swap(locations, scratch, aside)
    space.remarks += on_sources
    space.remarks += [f"{link} was a symbolic link, which a backup cannot hold. Make it again." for link in links]
    _remark_on_lost_tombstones(space, aside)
    if not had_data and os.listdir(aside) == ["db"]:
        shutil.rmtree(aside)
    starter.plant(space.vault)
    learn.update(space, anew=True)
    return Copied(source, totals.files, totals.turns, aside if os.path.exists(aside) else None)


def _has_data(space: Workspace) -> bool:
    """Whether the data folder holds anything more than `akw init` puts there."""
    root = space.locations.vault
    is_pristine = starter.pristine(root)
    for path in every_file(root):
        if not is_pristine(path, files.read_bytes(os.path.join(root, path)) or b""):
            return True
    try:
        return sessions.totals(space.reader).groups > 0
    except sqlite3.DatabaseError:
        return True


def _unpack(source: str, folder: str) -> _Totals:
    """Unpack a backup into a folder, and check its journal. Raises `Invalid` if it is not whole."""
    try:
        file_count, links = _extract(source, folder)
        with closing(database.connect(Locations(folder), wait=1)) as db:
            if faults := database.integrity_faults(db):
                raise ValueError(faults[0])
            return _Totals(file_count, sessions.totals(db).turns, links)
    except _DAMAGE as error:
        raise Invalid(
            f"{source} is not a whole akw backup ({error}).", hint="Nothing was changed. Try another."
        ) from None


def _extract(source: str, folder: str) -> tuple[int, list[str]]:
    """Extract the parts of a backup, and nothing else that the zip file holds.

    Returns how many they are beside the journal, and the symbolic links that its vault had.
    """
    with zipfile.ZipFile(source) as archive:
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT:
            raise Invalid(f"{source} was made by a newer akw.", hint="Upgrade akw.")
        members = [member for member in archive.infolist() if _is_restored(member.filename)]
        if sum(member.file_size for member in members) > shutil.disk_usage(folder).free:
            raise Invalid(f"{source} unpacks to more than this disk has free.", hint="Free some space.")
        for member in members:
            path = archive.extract(member, folder)
            unix_mode = member.external_attr >> 16
            os.chmod(path, 0o700 if member.is_dir() or unix_mode & stat.S_IXUSR else 0o600)
        archive.getinfo(_JOURNAL)  # It raises KeyError if there is no journal.
    return len(members) - 1, [clean(str(link)) for link in manifest.get("links", [])]


def _is_restored(name: str) -> bool:
    return name == _JOURNAL or name.split("/")[0] in _PARTS


def _settle_sources(present: str, unpacked: str) -> list[str]:
    """Put this machine's list of sources in the unpacked settings, if it has settings. Returns what to say of that."""
    if not os.path.exists(unpacked):
        return []
    theirs = Settings(unpacked).sources
    brought_back = [f"The backup brought back {_described(source)}." for source in theirs]
    if not os.path.exists(present):
        return brought_back
    ours = Settings(present).sources
    try:
        entries = JsonFile(present).values.get("sources")
        settings = JsonFile(unpacked)
    except Invalid:
        return brought_back + [f"The backup's settings are damaged. Add {_described(source)} again." for source in ours]
    settings.values.pop("sources", None)
    if entries is not None:
        settings.values["sources"] = entries
    if settings.is_changed:
        settings.save()
    dropped = [source for source in theirs if vars(source) not in map(vars, ours)]
    return [f"This machine's sources stay as they are. The backup had {_described(source)}." for source in dropped]


def _described(source: Source) -> str:
    return f"the {'trusted ' if source.is_trusted else ''}source {source.name} ({clean(source.path)})"


def _keep_from_nesting(vault: str, unpacked: str) -> None:
    """Drop the backup's Obsidian settings if the vault is a folder in an Obsidian vault, whose own settings apply."""
    if obsidian_vault.prefix_of(vault):
        shutil.rmtree(os.path.join(unpacked, _VAULT, obsidian_vault.SETTINGS), ignore_errors=True)


def _swap(locations: Locations, unpacked: str, aside: str) -> None:
    """Move the data folder's parts aside, and the unpacked ones into their place.

    If a move fails, the earlier ones are undone. Windows refuses to move what another program has open.
    """
    with ExitStack() as undo:

        def move(source: str, target: str) -> None:
            if os.path.lexists(source):
                os.rename(source, target)
                undo.callback(os.rename, target, source)

        vault = locations.vault
        names = [*_PARTS, f"{_JOURNAL}-wal", f"{_JOURNAL}-shm", _JOURNAL]
        scratch = None
        if locations.is_vault_elsewhere or _is_link(vault):
            names.remove(_VAULT)
            target = os.path.realpath(vault)
            scratch = _swap_contents(target, os.path.join(unpacked, _VAULT), os.path.join(aside, _VAULT), undo)
        for name in names:
            present = os.path.join(locations.data, name)
            restored = os.path.join(unpacked, name)
            if name == _SETTINGS and not os.path.exists(restored):
                continue  # A backup with no settings leaves the present ones.
            move(present, os.path.join(aside, name))
            move(restored, present)
        undo.pop_all()
    if scratch:
        shutil.rmtree(scratch, ignore_errors=True)


def _is_link(path: str) -> bool:
    """Whether a path is a symbolic link, or a junction on Windows."""
    folder, name = os.path.split(path)
    return os.path.realpath(path) != os.path.join(os.path.realpath(folder), name)


def _swap_contents(vault: str, unpacked: str, aside: str, undo: ExitStack) -> str:
    """Swap what a vault outside the data folder holds. The folder stays, since it may be on another disk or watched.

    Both copies are whole before any page moves, so a full disk changes nothing. Returns a scratch folder, to
    delete once nothing needs to be undone.
    """
    os.makedirs(vault, exist_ok=True)
    os.makedirs(unpacked, exist_ok=True)
    present = os.listdir(vault)
    shutil.copytree(vault, aside, symlinks=True)
    scratch = tempfile.mkdtemp(prefix=".akw-", dir=vault)
    undo.callback(shutil.rmtree, scratch, ignore_errors=True)
    arriving = shutil.copytree(unpacked, os.path.join(scratch, "new"))
    leaving = os.path.join(scratch, "old")
    os.mkdir(leaving)
    for names, source, target in ((present, vault, leaving), (os.listdir(arriving), arriving, vault)):
        for name in names:
            os.rename(os.path.join(source, name), os.path.join(target, name))
            undo.callback(os.rename, os.path.join(target, name), os.path.join(source, name))
    return scratch


def _remark_on_lost_tombstones(space: Workspace, aside: str) -> None:
    """Warn if the vault that was set aside has tombstones that the restored one lacks."""
    lost = set(every_file(os.path.join(aside, _VAULT), tombstones.FOLDER)) - set(every_file(space.locations.vault))
    if lost:
        space.remarks.append(
            f"Since this backup, something was forgotten or purged {count(len(lost), 'time')}. "
            "The backup has brought that back."
        )
