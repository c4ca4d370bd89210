"""Saving as UTF-8, once, the files that release 0.3.0 read in another encoding."""

from __future__ import annotations

import json
import os
import sqlite3
from contextlib import closing
from typing import TYPE_CHECKING

from akw.base import clock, files
from akw.base.errors import AkwError
from akw.base.text import clean, count
from akw.journal import database, notes
from akw.workspace import Workspace

if TYPE_CHECKING:
    from akw.vault.store import Change


def upgrade(space: Workspace, *, attended: bool = True) -> list[str]:
    """Convert the files if that is still to be done, and report it in remarks. Returns the pages converted now.

    Nobody may read the remarks of a hook or a server, so unless `attended`, the next command gives the report again.
    """
    if not _has_work(space):
        return []
    with space.vault.change("Saved as UTF-8", by_rule=True) as change:
        db = space.journal
        saved = [] if notes.get(db, notes.FILES_ARE_UTF8) else _convert(space, change)
        space.remarks += json.loads(notes.get(db, notes.UPGRADE_UNTOLD) or "[]")
        if attended:
            notes.put(db, notes.UPGRADE_UNTOLD, "")
    return saved


def _has_work(space: Workspace) -> bool:
    """Whether 0.3.0 made this data folder, and its files are still to be converted or reported."""
    locations = space.locations
    if not os.path.exists(locations.journal) or not os.access(locations.db, os.W_OK):
        return False
    try:
        # Not the workspace's reader: while that is open, a writer that closes cannot empty its log into the journal.
        with closing(database.connect_read_only(locations)) as db:
            return not notes.get(db, notes.FILES_ARE_UTF8) or bool(notes.get(db, notes.UPGRADE_UNTOLD))
    except (sqlite3.Error, AkwError):
        return False  # The command itself reports a journal that cannot be read.


def _convert(space: Workspace, change: Change) -> list[str]:
    """Convert the pages as one change that can be undone, and note the report. Returns their paths."""
    from akw.base.old_encodings import decode_old
    from akw.vault.store import every_page_as_bytes

    saved, failures = [], []
    for path, data in every_page_as_bytes(space.locations.vault):
        decoded = decode_old(data)
        if not decoded:
            continue
        try:
            saved.append(change.replace(path, decoded.text, any_encoding=True))
        except (AkwError, PermissionError):
            failures.append(f"{clean(path)} could not be saved as UTF-8. {files.UTF8_HINT}")
    report = _report_on(space, saved) + failures + _convert_settings(space.locations.settings)
    report += _take_back_agents_decisions(space)
    with database.transaction(space.journal):
        notes.put(space.journal, notes.FILES_ARE_UTF8, clock.now())
        notes.put(space.journal, notes.UPGRADE_UNTOLD, json.dumps(report) if report else "")
    return saved


def _take_back_agents_decisions(space: Workspace) -> list[str]:
    """Do this in the same one-time pass, before a sync takes such a draft to a machine that lacks its history."""
    from akw.review import obsidian

    decided = list(obsidian.waiting(space.locations.vault))
    return [each.sentence for each in obsidian.take_back_agents_decisions(space, decided)]


def _report_on(space: Workspace, saved: list[str]) -> list[str]:
    from akw.journal import edits

    if not saved:
        return []
    (edit,) = edits.listed(space.journal, path=clean(saved[-1]), limit=1)
    return [
        f"akw now reads pages as UTF-8, so it saved {count(len(saved), 'page')} in that encoding:",
        *(f"  {clean(path)}" for path in saved),
        f"Their words are the same. To take this back, run `akw memory undo {edit.id[:8]}`.",
    ]


def _convert_settings(path: str) -> list[str]:
    """Convert the settings file, and return what to report. Otherwise an accented name in `ignore` would not match."""
    from akw.base.old_encodings import decode_old

    data = files.read_bytes(path) or b""
    decoded = decode_old(data)
    if not decoded:
        return []
    files.write_atomic(f"{path}.before-utf-8", data)
    files.write_atomic(path, decoded.text.encode())
    return [f"Saved {path} as UTF-8. The earlier file is {path}.before-utf-8."]
