"""Where Cursor keeps its chats. The editor and the command line each have their own, and cannot open the other's."""

import glob
import os
import sqlite3
from contextlib import suppress

from akw.base import foreign_sqlite, locations
from akw.hosts.file_search import application_folders, matching

STORE = "store.db"


def editor_folders() -> list[str]:
    return [os.path.join(folder, "Cursor", "User") for folder in _distinct(*application_folders())]


def command_line_folders() -> list[str]:
    return _distinct(
        os.path.expanduser("~/.cursor"),
        os.path.join(locations.from_variable("XDG_CONFIG_HOME", "~/.config"), "cursor"),
        locations.from_variable("CURSOR_CONFIG_DIR", "~/.cursor"),
        locations.from_variable("CURSOR_DATA_DIR", "~/.cursor"),
    )


def is_in_command_line(session_id: str) -> bool:
    store = f"chats/*/{glob.escape(session_id)}/{STORE}"
    return any(matching(folder, store) for folder in command_line_folders())


def is_in_editor(session_id: str) -> bool:
    databases = [os.path.join(folder, "globalStorage", "state.vscdb") for folder in editor_folders()]
    for path in filter(os.path.isfile, databases):
        with suppress(OSError, sqlite3.Error), foreign_sqlite.opened(path) as db:
            if db.execute("SELECT 1 FROM cursorDiskKV WHERE key = ?", (f"composerData:{session_id}",)).fetchone():
                return True
    return False


def _distinct(*folders: str) -> list[str]:
    return list(dict.fromkeys(map(os.path.normpath, folders)))
