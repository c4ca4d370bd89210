"""Making a data folder, or bringing one up to this version."""

from __future__ import annotations

import os
import sqlite3
from dataclasses import dataclass
from typing import TYPE_CHECKING

from akw.base.errors import AkwError
from akw.journal import notes
from akw.workspace import Workspace

if TYPE_CHECKING:
    from akw.agent_knowledge.migrate import Switched


@dataclass(frozen=True)
class Initialised:
    data_dir: str
    memory_dir: str
    database: str
    added: list[str]
    refreshed: list[str]
    kept: list[str]
    """Starter files that have a newer version, and that someone edited."""
    switched: Switched | None
    """What was brought over from agent-knowledge."""


def initialise(space: Workspace) -> Initialised:
    from akw.agent_knowledge import migrate
    from akw.projects import project_page
    from akw.vault import starter

    locations = space.locations
    locations.make(locations.vault)
    if hasattr(os, "getuid") and os.stat(locations.data).st_uid == os.getuid():
        os.chmod(locations.data, 0o700)
    planted = starter.plant(space.vault)
    project_page.adopt(space)
    switched = migrate.switch(space) if _has_old_data(space) else None
    if notice := migrate.redirect_notice(space.folder):
        space.remarks.append(f"{notice} Set AKW_DATA_DIR to use that folder.")
    return Initialised(
        locations.data, locations.vault, locations.journal, planted.added, planted.refreshed, planted.kept, switched
    )


def bring_up_to_date(space: Workspace) -> None:
    """Before any command. If agent-knowledge's data cannot be brought over now, the command still runs."""
    try:
        if _has_old_data(space):
            from akw.agent_knowledge import migrate

            switched = migrate.switch(space)
            space.remarks += switched.report() if switched else []
    except (AkwError, OSError, sqlite3.Error) as error:
        from akw.base.errors import explain

        space.remarks.append(f"agent-knowledge's data is not brought over yet. {explain(error).message}")


def _has_old_data(space: Workspace) -> bool:
    return os.path.isfile(space.locations.old_database) and not notes.get(space.reader, notes.AGENT_KNOWLEDGE_MIGRATED)
