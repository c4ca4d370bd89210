"""Keeping in history what a sync removes from this machine, so that `akw memory undo` can bring it back."""

from akw.base.text import clean
from akw.forget import kept_copies
from akw.journal import edits
from akw.markdown.page import MAX_PAGE_BYTES
from akw.sync import disk, losses
from akw.sync.disk import Listing, Writes
from akw.vault import tiers
from akw.vault.store import digest
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace


class Removals:
    """The files that one sync deletes or cuts short. History shows them as one change."""

    def __init__(self, space: Workspace) -> None:
        self.paths: list[str] = []
        self._space = space
        self._change_id = edits.new_id()
        self._known = Tombstones()
        self._deleted: set[str] = set()

    def expect(self, writes: Writes, ours: Listing, known: Tombstones) -> None:
        """Work out which of these writes delete a file, as opposed to moving it."""
        root = self._space.locations.vault
        deleted = {path: disk.read(root, path) or b"" for path, data in writes.items() if data is None}
        added = {path: data for path, data in writes.items() if data is not None and path not in ours}
        self._deleted = {path for path in losses.unmoved(deleted, added) if not path.startswith(tiers.CONFLICTS)}
        self._known = known

    def record(self, path: str, before: bytes, after: bytes | None) -> None:
        """Keep a file that is about to be replaced or deleted, if that removes it. Nothing forgotten is kept."""
        is_removed = path in self._deleted if after is None else losses.is_cut_short(before, after)
        if not is_removed or kept_copies.is_erased(self._known, path, before):
            return
        if len(before) > MAX_PAGE_BYTES:
            self._space.remarks.append(f"{path} was removed. It is too large for history, but git still has it.")
            return
        edit = edits.Edit(
            group_id=None,
            page_path=clean(path),
            tier=tiers.audit_tier(path),
            action="delete" if after is None else "update",
            summary=edits.REMOVED_BY_SYNC,
            actor=self._space.actor.name,
            change_id=self._change_id,
            after_hash="" if after is None else digest(after),
        )
        edits.add(self._space.journal, edit, before, after)
        self.paths.append(edit.page_path)
