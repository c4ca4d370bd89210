"""`akw backup` and `akw restore`: one zip file with the journal, the vault, the settings and runbook runs."""

import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import ExitStack, closing
from dataclasses import dataclass

from akw.base import clock, files
from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.locations import Locations, is_inside
from akw.base.locks import locked
from akw.base.text import clean, count
from akw.capture import recorder
from akw.journal import database, sessions
from akw.vault import starter, tombstones
from akw.vault.scan import every_file
from akw.workspace import Workspace

FORMAT = 1

_MANIFEST, _JOURNAL = "akw-backup.json", "db/journal.db"
_PARTS = ("memory", "runs", "config.json")


@dataclass(frozen=True)
class Copied:
    file: str
    files: int
    turns: int
    set_aside: str | None = None
    """Where a restore put the data that was there."""


def back_up(space: Workspace, target: str, *, force: bool) -> Copied:
    """Hooks go on recording meanwhile. Pages wait, so that each draft agrees with the journal's copy."""
    space.require_initialised()
    places, target = space.locations, os.path.abspath(target)
    if is_inside(target, places.vault):
        raise Invalid("A backup cannot go inside the vault.", hint="Put it on another disk if you can.")
    if not os.path.isdir(os.path.dirname(target)):
        raise NotFound(f"There is no folder {os.path.dirname(target)}.", hint="Make it, or give another.")
    if os.path.lexists(target) and not force:
        raise Conflict(f"{target} exists.", hint="Give another name, or add --force.")
    with tempfile.TemporaryDirectory(prefix=".akw-", dir=os.path.dirname(target)) as scratch:
        with zipfile.ZipFile(
            made := os.path.join(scratch, "backup"), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
        ) as archive:
            with space.vault.change("Backup"):
                recorder.drain(space.journal, places, space.settings)
                database.copy_to(space.journal, journal := os.path.join(scratch, "journal"))
                names = _add_files(space, archive)
            archive.write(journal, _JOURNAL)
            archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "at": clock.now()}))
        with closing(sqlite3.connect(journal)) as db:
            turns = db.execute("SELECT count(*) FROM turns").fetchone()[0]
        os.chmod(made, 0o600)
        with open(made, "ab") as file:
            os.fsync(file.fileno())
        os.replace(made, target)
    return Copied(target, names, turns)


def _add_files(space: Workspace, archive: zipfile.ZipFile) -> int:
    data, paths = space.locations.data, [space.locations.settings]
    for top in (space.locations.vault, space.locations.runs):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = [name for name in subfolders if name != ".git" and not name.startswith(".akw-")]
            paths += [os.path.join(folder, name) for name in names if not name.startswith(".akw-")]
    for path in paths:
        if os.path.isfile(path) and clean(path) == path:
            archive.write(path, os.path.relpath(path, data))
        elif os.path.lexists(path):
            space.remarks.append(f"Left out {path}: it is no plain file, or its name is not valid text.")
    return len(archive.namelist())


def restore(space: Workspace, source: str, *, force: bool) -> Copied:
    """All is unpacked and checked before anything is moved, and what was there is set aside, not deleted."""
    space.actor.require_curator("restore a backup")
    places = space.locations
    has_data = _has_data(space)
    if has_data and not force:
        raise Conflict(
            f"{places.data} holds data already.", hint="Add --force to set that aside, or choose another AKW_DATA_DIR."
        )
    space.close()
    places.make(places.db)
    aside = os.path.join(places.data, f"backup-before-restore-{clock.for_name(clock.now())}")
    with tempfile.TemporaryDirectory(prefix=".akw-", dir=places.data) as scratch:
        restored, turns = _unpack(source, scratch)
        with locked(places.vault_lock, wait=space.wait, what="the vault"):
            os.makedirs(os.path.join(aside, "db"))
            _swap(places.data, scratch, aside)
    if forgotten := {*every_file(os.path.join(aside, "memory"), tombstones.FOLDER)} - {*every_file(places.vault)}:
        space.remarks.append(
            f"Since this backup, something was forgotten or purged {count(len(forgotten), 'time')}. "
            "The backup has brought that back."
        )
    if not has_data and os.listdir(aside) == ["db"]:
        shutil.rmtree(aside)
    starter.plant(space.vault)
    return Copied(source, restored, turns, aside if os.path.exists(aside) else None)


def _swap(data: str, unpacked: str, aside: str) -> None:
    """All or nothing: Windows refuses to move what another program has open."""
    with ExitStack() as undoing:
        for name in (*_PARTS, f"{_JOURNAL}-wal", f"{_JOURNAL}-shm", _JOURNAL):
            old, new = os.path.join(data, name), os.path.join(unpacked, name)
            is_kept = name == "config.json" and not os.path.exists(new)
            for source, target in () if is_kept else ((old, os.path.join(aside, name)), (new, old)):
                if os.path.lexists(source):
                    os.rename(source, target)
                    undoing.callback(os.rename, target, source)
        undoing.pop_all()


def _unpack(source: str, folder: str) -> tuple[int, int]:
    try:
        with zipfile.ZipFile(source) as archive:
            if json.loads(archive.read(_MANIFEST))["format"] > FORMAT:
                raise Invalid(f"{source} was made by a newer akw.", hint="Upgrade akw.")
            wanted = [
                each
                for each in archive.infolist()
                if each.filename == _JOURNAL or each.filename.split("/")[0] in _PARTS
            ]
            if sum(each.file_size for each in wanted) > shutil.disk_usage(folder).free:
                raise Invalid(f"{source} unpacks to more than this disk has free.", hint="Free some space.")
            for each in wanted:
                os.chmod(
                    archive.extract(each, folder), 0o700 if each.is_dir() or each.external_attr >> 16 & 0o100 else 0o600
                )
            archive.getinfo(_JOURNAL)
        with closing(database.connect(Locations(folder), wait=1)) as db:
            if faults := database.integrity_faults(db):
                raise ValueError(faults[0])
            return len(wanted) - 1, sessions.totals(db).turns
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError, EOFError, sqlite3.DatabaseError) as error:
        raise Invalid(
            f"{source} is not a whole akw backup ({error}).", hint="Nothing was changed. Try another."
        ) from None


def _has_data(space: Workspace) -> bool:
    """A folder that `akw init` just made has none."""
    root, is_pristine = space.locations.vault, starter.pristine(space.locations.vault)
    if not all(is_pristine(path, files.read_bytes(os.path.join(root, path)) or b"") for path in every_file(root)):
        return True
    try:
        return sessions.totals(space.reader).groups > 0
    except sqlite3.DatabaseError:
        return True
