"""Doctor's check that the vault holds the turns that the journal has drafted, and the repair."""

import os
import sqlite3
from collections.abc import Iterator

from akw.base.errors import AkwError
from akw.base.text import clean, count
from akw.capture import redraft
from akw.doctor import lost_tombstones
from akw.doctor.check import PROBLEM, Check
from akw.vault import place, starter
from akw.workspace import Workspace

_NAMED_DRAFTS = 10


def check(space: Workspace) -> Iterator[Check]:
    """Name the drafts that lack turns because the vault, or one page, was lost or put back from an older copy."""
    if place.fault(space.locations):
        return  # The vault's own check reports this.
    try:
        gaps = redraft.find_gaps(space.reader, space.locations.vault)
    except (sqlite3.Error, AkwError):
        return  # The journal's own check reports this.
    if not gaps:
        return
    total = sum(len(gap.turns) for gap in gaps)
    lines = [f"The vault lacks {count(total, 'turn')} that the journal has. It was lost, or is an older copy."]
    lines += [f"{clean(gap.record.path)}: {count(len(gap.turns), 'turn')}" for gap in gaps[:_NAMED_DRAFTS]]
    if len(gaps) > _NAMED_DRAFTS:
        lines.append(f"and {count(len(gaps) - _NAMED_DRAFTS, 'more draft')}")
    yield Check("lost turns", PROBLEM, "\n".join(lines), "Run `akw doctor --fix` to draft them again.")


def fix(space: Workspace) -> list[str]:
    """Mend a vault that went back in time, and return the lines that say what was done.

    What was forgotten goes first, since that may rename or rewrite the drafts that are then compared.
    """
    if place.fault(space.locations):
        return []
    had_vault = os.path.isdir(space.locations.vault)
    lines = lost_tombstones.fix(space)
    if any(check(space)):
        total, written = redraft.fill_gaps(space)
        lines.append(f"Drafted {count(total, 'turn')} again from the journal:")
        lines += [f"  {clean(path)}" for path in written]
    if not had_vault and os.path.isdir(space.locations.vault):
        starter.plant(space.vault)
    return lines
