"""The first and last steps of every kind of forgetting, which see to it that no copy is missed."""

import glob
import os

from akw.base import files
from akw.base.locations import Locations
from akw.capture import recorder
from akw.index import part_files
from akw.journal import erase
from akw.pages import archive
from akw.vault import place
from akw.workspace import Workspace


def prepare(space: Workspace) -> None:
    """Bring spooled events and drafts that were archived by hand into the journal, so that erasing reaches them."""
    recorder.drain(space.journal, space.locations, space.settings)
    archive.reconcile(space)


def journal_copies(locations: Locations) -> list[str]:
    """The copies of the journal that were made before upgrades. Any forgetting deletes them."""
    return sorted(glob.glob(glob.escape(locations.journal) + ".backup-format-*"))


def remove_copies(space: Workspace) -> None:
    """Clear all that can still hold a copy: the index, scratch files, and the journal's backups and free space."""
    space.stores.close()
    part_files.remove_all(space.locations.index)
    for folder, _, names in os.walk(space.locations.vault):
        for name in names:
            if name.startswith(".akw-") and name.endswith(".tmp"):
                files.remove(os.path.join(folder, name))
    with space.vault.change("Forget"):
        place.discard_copy(space.locations)
    for copy in journal_copies(space.locations):
        files.remove(copy)
    space.journal.execute("VACUUM")
    erase.flush(space.journal)
