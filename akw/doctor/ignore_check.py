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
    """Name each entry that has left no session out, and covers no folder here and no project that akw knows."""
    if space.settings.faults:
        return  # The entries are then only a guess, and another check names the fault.
    lines = []
    try:
        for entry in space.settings.ignore:
            if not _is_known_to_work(space, entry):
                meant = project_meant(space, entry)
                lines.append(
                    f"{clean(entry)} matches no project or folder." + (f" Did you mean {meant}?" if meant else "")
                )
    except (sqlite3.Error, AkwError):
        return  # The journal's own check reports this.
    if lines:
        hint = (
            "If that is a typo, correct it in config.json. Otherwise keep it: it applies all the same, "
            "and this warning goes once it has left a session out."
        )
        yield Check("ignore", WARNING, "\n".join(lines), hint)


def _is_known_to_work(space: Workspace, entry: str) -> bool:
    return ignore.matches_anything(entry, space.reader) or ignore.covers([entry], space.reader, space.folder)
