"""What every kind of forgetting shares: the plan that is shown, and the last sweep for copies."""

import os
from dataclasses import dataclass, field

from akw.base import files
from akw.capture import recorder
from akw.forget.traces import Trace
from akw.index import part_files
from akw.journal import database, erase
from akw.pages import archive
from akw.workspace import Workspace


@dataclass
class Plan:
    sessions: list[str] = field(default_factory=list)
    turns: int = 0
    """Those that go, or that hold the text."""
    pages: list[str] = field(default_factory=list)
    """Those that are deleted, or rewritten."""
    remaining: list[Trace] = field(default_factory=list)
    """What akw does not rewrite, and still holds or cites it."""
    proposals: list[str] = field(default_factory=list)
    """Those that lose their quotations from these sessions, or go with them."""
    deleted_proposals: list[str] = field(default_factory=list)
    """Those of them that go."""
    records: list[str] = field(default_factory=list)
    """Of analyses and runbook runs: those that are deleted, or rewritten."""


def prepared(space: Workspace) -> database.Database:
    recorder.drain(space.journal, space.locations, space.settings)
    archive.reconcile(space)
    return space.journal


def wipe(space: Workspace) -> None:
    """Caches, scratch files and free space can all hold a copy."""
    space.stores.close()
    part_files.remove_all(space.locations.index)
    for folder, _, found in os.walk(space.locations.vault):
        for name in found:
            if name.startswith(".akw-") and name.endswith(".tmp"):
                files.remove(os.path.join(folder, name))
    space.journal.execute("VACUUM")
    erase.flush(space.journal)
