"""Doctor's check that no older copy of the vault has brought back what was forgotten, and the repair."""

import sqlite3
from collections.abc import Iterator

from akw.base.errors import AkwError
from akw.base.text import count
from akw.capture import rollback, tombstone_copies
from akw.doctor.check import PROBLEM, Check
from akw.forget import again
from akw.journal import tally
from akw.vault import place
from akw.workspace import Workspace


def check(space: Workspace) -> Iterator[Check]:
    """Say so if the vault is from before something was forgotten or purged."""
    if place.fault(space.locations):
        return  # The vault's own check reports this.
    try:
        undone = rollback.undone_tombstones(space.reader, space.locations.vault)
    except (sqlite3.Error, AkwError):
        return  # The journal's own check reports this.
    if undone:
        detail = (
            f"The vault was lost, or is a copy from before {count(len(undone), 'tombstone')}. "
            "What was forgotten or purged may be back."
        )
        yield Check("lost tombstones", PROBLEM, detail, "As the curator, run `akw doctor --fix` to remove it again.")


def fix(space: Workspace) -> list[str]:
    """Bring the tombstones and the journal's copies of them together, and return the lines that say what went."""
    try:
        are_current = tombstone_copies.are_current(space.locations.vault, tally.load(space.reader))
    except (sqlite3.Error, AkwError):
        return []
    if are_current and not any(check(space)):
        return []
    if not space.actor.is_curator:
        rollback.keep_tombstones(space.journal, space.vault)
        return []
    total = again.carry_out(space)
    if not total:
        return []
    return [f"Restored {count(total, 'tombstone')}, and removed again what was forgotten or purged."]
