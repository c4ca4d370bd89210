"""The journal's copies of the tombstones, which outlast an older copy of the vault being put back.

Each tombstone has a serial number, as a draft has. A vault with a lower number is from before it. A tombstone that is
missing from a vault with the journal's own number was deleted by a person, to let the content be imported again.
"""

import os

from akw.base import files
from akw.base.text import clean
from akw.journal import notes
from akw.journal.database import Database
from akw.journal.tally import Tally
from akw.vault import tombstones
from akw.vault.scan import scan


def undone(root: str, known: Tally, in_vault: int | None) -> list[str]:
    """The paths of the tombstones whose work an older vault has undone. `in_vault` is the vault's serial number."""
    if in_vault == known.serial:
        return known.undone
    missing = known.tombstones.keys() - _present(root)
    # An older vault that was copied over this one leaves the tombstones, and still brings the content back.
    later = [path for path, serial in known.tombstones.items() if in_vault is not None and serial > in_vault]
    return sorted(missing.union(known.undone, later))


def content(db: Database, path: str) -> bytes:
    return notes.get(db, notes.tombstone(path)).encode()


def are_current(root: str, known: Tally) -> bool:
    """Whether the journal has a copy of just those tombstones that the vault has."""
    return _present(root) == known.tombstones.keys()


def follow(db: Database, root: str, known: Tally, in_vault: int | None, serial: int) -> bool:
    """Put lost tombstones back, drop the copies of deleted ones, and copy new ones under this serial number.

    Returns whether `known` has changed.
    """
    before = (dict(known.tombstones), known.undone)
    lost = set(undone(root, known, in_vault))
    present = _present(root)
    for path in known.tombstones.keys() - present:
        if in_vault != known.serial:
            _put_back(db, root, path)
        else:
            del known.tombstones[path]
            notes.remove(db, notes.tombstone(path))
    for path in present - known.tombstones.keys():
        if text := tombstones.bare_text(root, path):
            notes.put(db, notes.tombstone(path), text)
            known.tombstones[path] = serial
    known.undone = sorted(lost & known.tombstones.keys())
    return before != (known.tombstones, known.undone)


def _present(root: str) -> set[str]:
    return {path for path in scan(root, tombstones.FOLDER).stamps if clean(path) == path}


def _put_back(db: Database, root: str, path: str) -> None:
    full = os.path.join(root, path)
    os.makedirs(os.path.dirname(full), exist_ok=True)
    files.write_atomic(full, content(db, path))
