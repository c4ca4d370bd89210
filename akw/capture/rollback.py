"""Telling a vault that went back in time from one in which a person deleted drafts.

Each new draft or tombstone has a serial number. The journal keeps the latest, and so does a hidden file in the
vault. Deleting a draft leaves that file alone, while an older copy of the vault brings back an older number.
"""

import os
from datetime import datetime

from akw.base import files
from akw.capture import tombstone_copies
from akw.journal import drafts, tally
from akw.journal.database import Database, transaction
from akw.journal.drafts import DraftRecord
from akw.journal.tally import Tally
from akw.vault import filenames, tombstones
from akw.vault.scan import scan
from akw.vault.store import Vault
from akw.vault.tombstones import Tombstones

_FOLDER = "1_drafts"
_CLOCK_TICK = 0.02  # Seconds by which a file's time may lag behind the clock.


def lost_drafts(db: Database, root: str) -> set[int]:
    """The ids of the drafts that went missing with the vault, and not by a person's hand. It writes nothing."""
    known = tally.load(db)
    return {*known.lost, *_newly_lost(db, root, known)}


def take_stock(db: Database, root: str, *, thorough: bool = False) -> Tally:
    """Note what was lost, before a write to the vault covers the evidence. Hold the vault's lock and a transaction.

    Lost tombstones are put back at once, so that the write honours them.
    With `thorough`, the drafts that a person deleted are noted too, so that they stay deleted if the vault is lost.
    """
    known = tally.load(db)
    in_vault = _read_serial(root, known)
    serial = max(known.serial, in_vault or 0, drafts.last_id(db))
    is_due = thorough or not known.name or in_vault != known.serial
    is_ahead = (in_vault or 0) > known.serial  # Then a draft may be missing because it was renamed since.
    if thorough or (is_due and not is_ahead):
        _sort_missing(db, root, known)
    if tombstone_copies.follow(db, root, known, in_vault, serial + 1):
        advance(db, root, known, serial + 1)
    elif is_due:
        advance(db, root, known, serial)
    return known


def undone_tombstones(db: Database, root: str) -> dict[str, bytes]:
    """By path, the tombstones that are later than the vault, and not yet carried out again. It writes nothing."""
    known = tally.load(db)
    paths = tombstone_copies.undone(root, known, _read_serial(root, known))
    return {path: tombstone_copies.content(db, path) for path in paths}


def tombstones_in_force(db: Database, root: str) -> Tombstones:
    """What the vault's tombstones say, with those that it has lost. It writes nothing."""
    return tombstones.load(root, undone_tombstones(db, root).values())


def keep_tombstones(db: Database, vault: Vault) -> None:
    """Copy new tombstones to the journal, and put lost ones back in the vault."""
    with vault.change("Tombstone"), transaction(db):
        if not tombstone_copies.are_current(vault.root, tally.load(db)):
            take_stock(db, vault.root)


def note_carried_out(db: Database, vault: Vault, paths: set[str]) -> None:
    """Give undone tombstones a new serial number, since a copy of the vault from before now may hold their content."""
    with vault.change("Tombstone"), transaction(db):
        known = take_stock(db, vault.root, thorough=True)
        serial = known.serial + 1
        known.undone = [path for path in known.undone if path not in paths]
        known.tombstones |= dict.fromkeys(paths & known.tombstones.keys(), serial)
        advance(db, vault.root, known, serial)


def advance(db: Database, root: str, known: Tally, serial: int) -> None:
    """Put a serial number in the vault, and then in the journal, so that a kill never leaves the vault behind."""
    if _read_serial(root, known) != serial:
        os.makedirs(os.path.join(root, _FOLDER), exist_ok=True)
        files.write_atomic(_serial_file(root, known), f"{serial}\n".encode())
    known.serial = serial
    tally.save(db, known)


def note_redrafted(db: Database, root: str, draft_ids: set[int]) -> None:
    """Give lost drafts a new serial number, since a copy of the vault from before now lacks them too."""
    known = take_stock(db, root, thorough=True)
    serial = known.serial + 1
    known.lost = [draft_id for draft_id in known.lost if draft_id not in draft_ids]
    known.redrafted |= {str(draft_id): serial for draft_id in draft_ids}
    advance(db, root, known, serial)


def _sort_missing(db: Database, root: str, known: Tally) -> None:
    """Note in `known` which of the missing drafts were lost, and which deleted."""
    lost = {*known.lost, *_newly_lost(db, root, known)}
    missing = {record.id for record in _missing(db, root)}
    known.name = known.name or os.urandom(4).hex()
    known.lost = sorted(lost & missing)
    known.deleted = sorted(missing - lost)


def _serial_file(root: str, known: Tally) -> str:
    return os.path.join(root, _FOLDER, f".journal-{known.name}")


def _read_serial(root: str, known: Tally) -> int | None:
    """The vault's number for this journal, or None if it has none."""
    content = (files.read_bytes(_serial_file(root, known)) or b"").strip()
    return int(content) if content.isdigit() and len(content) < 18 else None


def _missing(db: Database, root: str) -> list[DraftRecord]:
    written = (record for record in drafts.every(db) if record.hash and filenames.suits_locale(record.path))
    return [record for record in written if not os.path.lexists(os.path.join(root, record.path))]


def _newly_lost(db: Database, root: str, known: Tally) -> list[int]:
    """The missing drafts that the vault, as it is now, has never held."""
    in_vault = _read_serial(root, known)
    if in_vault is not None and in_vault >= known.serial:
        return []
    missing = _missing(db, root)
    if in_vault is None:  # The newest draft that it has shows how far it got.
        present = {record.id for record in drafts.every(db) if record.hash} - {record.id for record in missing}
        in_vault = max(map(known.serial_of, present), default=0)
    deleted = set(known.deleted)
    later = [record for record in missing if known.serial_of(record.id) > in_vault and record.id not in deleted]
    if later and not known.name:
        later = _lost_by_file_times(db, root, later)
    return [record.id for record in later]


def _lost_by_file_times(db: Database, root: str, missing: list[DraftRecord]) -> list[DraftRecord]:
    """Those of these drafts that file times show to be lost. Release 0.3.0 left no other evidence.

    A copy that keeps times has a folder that last changed before the draft was made, and deleting the draft would
    have changed it. In a copy that does not, as in a new vault, every page arrived after the draft was made.
    """
    first_arrival = min((_arrival(root, path) for path in scan(root).stamps), default=float("inf"))
    lost = []
    for record in missing:
        made = drafts.made_at(db, record.path)
        if not made:
            continue
        seconds = datetime.fromisoformat(made).timestamp()
        if _folder_changed(root, record.path) < seconds - _CLOCK_TICK or first_arrival > seconds:
            lost.append(record)
    return lost


def _arrival(root: str, path: str) -> float:
    try:
        return os.lstat(os.path.join(root, path)).st_ctime
    except OSError:
        return float("inf")


def _folder_changed(root: str, path: str) -> float:
    """When a name was last added to or removed from the nearest folder above a path that still exists."""
    folder = os.path.dirname(os.path.join(root, path))
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    return os.stat(folder).st_mtime
