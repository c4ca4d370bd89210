"""`akw init`: making a data folder, or bringing one up to this version."""

import os
from dataclasses import dataclass

from akw.vault import starter
from akw.workspace import Workspace


@dataclass(frozen=True)
class Initialised:
    data_dir: str
    memory_dir: str
    database: str
    added: list[str]
    refreshed: list[str]
    kept: list[str]
    """Starter files that have a newer version, and that someone edited."""


def initialise(space: Workspace) -> Initialised:
    locations = space.locations
    locations.make(locations.vault)
    if hasattr(os, "getuid") and os.stat(locations.data).st_uid == os.getuid():
        os.chmod(locations.data, 0o700)
    planted = starter.plant(space.vault)
    return Initialised(
        locations.data, locations.vault, locations.journal, planted.added, planted.refreshed, planted.kept
    )
