"""The index as a search sees it: the vault's pages, and beside them the notes of the sources.

The notes have parts of their own, in a folder of their own. So code that opens the vault's index, as all that writes
does, never meets one.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from akw.base.locations import Locations
from akw.base.source import Source, is_in_source, split
from akw.index.index import Index, Progress, Totals, totals_of
from akw.index.parts import Part
from akw.index.record import Record
from akw.markdown.page import Page
from akw.vault.scan import Scan

if TYPE_CHECKING:
    from akw.index.row import Row


class IndexWithSources(Index):
    """Keeps the sources' parts up to date, and reads them together with those of the vault's index."""

    _FIRST_ID = 1 << 30  # Past every id of the vault's, however its parts change.

    def __init__(self, locations: Locations, vault: Index) -> None:
        super().__init__(locations, vault.db)
        self.remembered = vault.remembered
        self.sources: Sequence[Source] = ()
        self.notes = Scan()
        """The scan of the sources that it was last brought up to."""
        self._folder = locations.source_index
        self._vault = vault

    def close(self) -> None:
        """Leave the connection to the vault's index, which owns it."""

    def refresh_notes(
        self, sources: Sequence[Source], notes: Scan, *, deadline: float | None, progress: Progress
    ) -> int:
        """Index the notes that changed, once the vault's index is up to date. Returns how many they were."""
        if self.db is not self._vault.db:  # The vault's index has healed, on a new connection.
            self._start_on(self._vault.db)
        self.sources = sources
        self.notes = notes
        added = self.refresh(notes, deadline=deadline, progress=progress)
        own = totals_of(self._parts)
        vault = self._vault.totals
        self.totals = Totals(vault.pages + own.pages, vault.terms + own.terms, vault.passages + own.passages)
        self.paths = self._vault.paths
        self.exclude(notes.excluded)
        self._excluded_stamps |= self._vault._excluded_stamps
        return added

    def drop_dead_rows(self) -> None:
        """Rewrite each part that holds a note which no longer counts, so that no word of that note is left."""
        from akw.index.builder import Builder

        holding = [part for part in self._parts_on_disk() if part.dead]
        if holding:
            with closing(Builder(self.db, self._folder, sum(len(part.ids) for part in holding))) as builder:
                builder.finish(holding)
            self._drop(holding)
            self.refresh_notes(self.sources, self.notes, deadline=None, progress=iter)

    def page(self, stored: Record) -> Page:
        path = stored.entry.path
        if not is_in_source(path):
            return self._vault.page(stored)
        name, inner = split(path)
        (source,) = (source for source in self.sources if source.name == name)
        if page := stored.page_as_indexed(source.folder, inner):
            return page.as_read
        from akw.vault.source_notes import load_note  # Most notes hold no secret, and redaction is slow to load.

        return load_note(source, path).as_read

    @property
    def _parts_read(self) -> list[Part]:
        return self._vault._parts + self._parts

    def _row_reader(self) -> Callable[[str], Row | None]:
        from akw.index import source_rows

        return functools.partial(source_rows.read_row, self.sources)

    def _reconnect(self) -> None:
        """Start again, and have the vault's index do so too, since the damaged part may be one of its own."""
        self._vault._reconnect()
        self._vault.discard()
        self._start_on(self._vault.db)
