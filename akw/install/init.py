"""Making a data folder, or bringing one up to this version.

Every command loads this module, so what only a first run or an upgrade needs is imported where it is used.
"""

from __future__ import annotations

import os
import sqlite3
from dataclasses import dataclass
from typing import TYPE_CHECKING

from akw import data_folder
from akw.base.errors import AkwError, explain
from akw.install import utf8_upgrade
from akw.journal import notes
from akw.vault import place
from akw.workspace import Workspace

if TYPE_CHECKING:
    from akw.agent_knowledge.migrate import Switched


@dataclass(frozen=True)
class Initialised:
    """Where the data is, and what `akw init` did to it."""

    data_dir: str
    memory_dir: str
    database: str
    added: list[str]
    refreshed: list[str]
    kept: list[str]
    """Starter files that have a newer version, and that someone edited."""
    switched: Switched | None
    """What was brought over from agent-knowledge."""
    saved_as_utf8: list[str]
    """The pages that release 0.3.0 read in another encoding."""


def initialise(space: Workspace) -> Initialised:
    """Make the data folder private, plant the starter files, and bring older data over. It is safe to repeat."""
    from akw.agent_knowledge import migrate
    from akw.install import vault_move
    from akw.projects import project_page
    from akw.vault import starter

    locations = space.locations
    if not space.is_initialised:
        _point_to_the_hooks_folder(space)
    vault_move.finish(space)
    place.require(locations)
    locations.make(locations.vault)
    if hasattr(os, "getuid") and os.stat(locations.data).st_uid == os.getuid():
        os.chmod(locations.data, 0o700)
    saved_as_utf8 = utf8_upgrade.upgrade(space)
    planted = starter.plant(space.vault)
    project_page.adopt(space)
    switched = migrate.switch(space) if _has_old_data(space) else None
    if notice := migrate.redirect_notice(space.folder):
        space.remarks.append(f"{notice} Set AKW_DATA_DIR to use that folder.")
    return Initialised(
        data_dir=locations.data,
        memory_dir=locations.vault,
        database=locations.journal,
        added=planted.added,
        refreshed=planted.refreshed,
        kept=planted.kept,
        switched=switched,
        saved_as_utf8=saved_as_utf8,
    )


def note_set_up(space: Workspace, version: str) -> bool:
    """Note that this version has set the data folder up. Returns whether another version had it before."""
    from akw.forget import wipe

    earlier = notes.get(space.journal, notes.SET_UP_BY)
    if earlier == version:
        return False
    notes.put(space.journal, notes.SET_UP_BY, version)
    return bool(earlier or wipe.journal_copies(space.locations))  # Release 0.3.0 left no note.


def bring_up_to_date(space: Workspace, *, attended: bool = True) -> None:
    """Upgrade what 0.3.0 or agent-knowledge stored. If that fails now, the caller's command still runs.

    `attended` says whether the caller shows the workspace's remarks.
    """
    if attended and not space.is_initialised:
        _point_to_the_hooks_folder(space)
    if notice := place.notice(space.locations):
        space.remarks.append(notice)
        return
    try:
        utf8_upgrade.upgrade(space, attended=attended)
    except (AkwError, OSError, sqlite3.Error) as error:
        space.remarks.append(f"Pages in older encodings are not saved as UTF-8 yet. {explain(error).message}")
    try:
        if _has_old_data(space):
            from akw.agent_knowledge import migrate

            if switched := migrate.switch(space):
                space.remarks += switched.report()
    except (AkwError, OSError, sqlite3.Error) as error:
        space.remarks.append(f"agent-knowledge's data is not brought over yet. {explain(error).message}")


def _point_to_the_hooks_folder(space: Workspace) -> None:
    """Keep a person whose shell lacks `AKW_DATA_DIR` from starting a second vault unawares."""
    if folder := data_folder.vault_elsewhere(space.locations):
        space.remarks.append(f"You have a vault already, in {folder}. {data_folder.advice_to_use(folder)}")


def _has_old_data(space: Workspace) -> bool:
    return os.path.isfile(space.locations.old_database) and not notes.get(space.reader, notes.AGENT_KNOWLEDGE_MIGRATED)
