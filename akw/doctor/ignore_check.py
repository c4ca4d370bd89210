"""Doctor's check of the `ignore` setting. An entry with a slip in it would let a private project be recorded."""

import sqlite3
from collections.abc import Iterator

from akw.base.errors import AkwError
from akw.base.text import clean
from akw.capture import ignore
from akw.current_project import project_meant
from akw.doctor.check import WARNING, Check
from akw.workspace import Workspace


def check(space: Workspace) -> Iterator[Check]:
    """Name each entry that covers no folder on this machine and no project that akw knows."""
    if space.settings.faults:
        return  # The entries are then only a guess, and another check names the fault.
    lines = []
    try:
        for entry in space.settings.ignore:
            if not ignore.matches_anything(entry, space.reader):
                meant = project_meant(space, entry)
                lines.append(
                    f"{clean(entry)} matches no project or folder." + (f" Did you mean {meant}?" if meant else "")
                )
    except (sqlite3.Error, AkwError):
        return  # The journal's own check reports this.
    if lines:
        hint = (
            "Correct it in config.json, or remove it with `akw project ignore --undo`. It still applies to what is new."
        )
        yield Check("ignore", WARNING, "\n".join(lines), hint)
