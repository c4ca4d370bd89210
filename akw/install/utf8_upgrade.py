"""Saving as UTF-8, once, the files that release 0.3.0 read in another encoding."""

import os
import sqlite3
from contextlib import closing

from akw.base import clock, files
from akw.base.errors import AkwError
from akw.base.text import clean, count
from akw.journal import database, notes
from akw.workspace import Workspace


def is_due(space: Workspace) -> bool:
    """Whether 0.3.0 made this data folder, and its files are still to be looked at."""
    locations = space.locations
    if not os.path.exists(locations.journal) or not os.access(locations.db, os.W_OK):
        return False
    try:
        # Not the workspace's reader: while that is open, a writer that closes cannot empty its log into the journal.
        with closing(database.connect_read_only(locations)) as db:
            return not notes.get(db, notes.FILES_ARE_UTF8)
    except (sqlite3.Error, AkwError):
        return False  # The command itself reports a journal that cannot be read.


def save_as_utf8(space: Workspace) -> list[str]:
    """Convert the pages as one change that can be undone, and say so in a remark. Returns their paths."""
    from akw.base.old_encodings import decode_old
    from akw.vault.store import every_page_as_bytes

    saved = []
    with space.vault.change("Saved as UTF-8", by_rule=True) as change:
        if notes.get(space.journal, notes.FILES_ARE_UTF8):
            return []  # Another process came first.
        for path, data in every_page_as_bytes(space.locations.vault):
            decoded = decode_old(data)
            if not decoded:
                continue
            try:
                saved.append(change.replace(path, decoded.text, any_encoding=True))
            except (AkwError, PermissionError):
                space.remarks.append(f"{clean(path)} could not be saved as UTF-8. {files.UTF8_HINT}")
        _save_settings(space)
        notes.put(space.journal, notes.FILES_ARE_UTF8, clock.now())
    if saved:
        _remark_on(space, saved)
    return saved


def _remark_on(space: Workspace, saved: list[str]) -> None:
    from akw.journal import edits

    (edit,) = edits.listed(space.journal, path=clean(saved[-1]), limit=1)
    space.remarks.append(f"akw now reads pages as UTF-8, so it saved {count(len(saved), 'page')} in that encoding:")
    space.remarks.extend(f"  {clean(path)}" for path in saved)
    space.remarks.append(f"Their words are the same. To take this back, run `akw memory undo {edit.id[:8]}`.")


def _save_settings(space: Workspace) -> None:
    """Convert the settings file too. Left as it was, an accented name in `ignore` would not match its project."""
    from akw.base.old_encodings import decode_old

    path = space.locations.settings
    data = files.read_bytes(path) or b""
    if decoded := decode_old(data):
        files.write_atomic(f"{path}.before-utf-8", data)
        files.write_atomic(path, decoded.text.encode())
        space.remarks.append(f"Saved {path} as UTF-8. The earlier file is {path}.before-utf-8.")
