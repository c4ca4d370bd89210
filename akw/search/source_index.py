"""Opening the index with the sources' notes in it, for the few callers that show them: search, recall and links."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from akw.base.settings import Settings
from akw.base.source import Source, is_in_source
from akw.base.text import clean
from akw.index import part_files
from akw.index.index import Index, Progress
from akw.search import refresh
from akw.vault import tiers
from akw.workspace import Workspace

if TYPE_CHECKING:
    from akw.index.with_sources import IndexWithSources


@contextmanager
def with_sources(
    space: Workspace,
    index: Index,
    among: Collection[str] = (tiers.SOURCE,),
    *,
    progress: Progress = iter,
    deadline: float | None = None,
) -> Iterator[Index]:
    """Widen the vault's open index to the sources, as far as a deadline allows. A source that is missing is named.

    A caller that wants only the tiers `among` waits for no source unless theirs is one of them.
    """
    if tiers.SOURCE not in among:
        yield index
        return
    locations = space.locations
    sources = space.sources()
    if not sources:
        if part_files.listed(locations.source_index):
            _account_for_old_parts(space)
        yield index
        return
    from akw.index.with_sources import IndexWithSources

    wide = space.stores.keep("sources", lambda: IndexWithSources(locations, index))

    def refresh_notes() -> None:
        notes = space.stores.scan_sources(sources)
        if wide.refresh_notes(sources, notes, deadline=deadline, progress=progress):
            refresh.name_skipped(space, _skipped_notes(wide))
        refresh.name_setting_faults(space, notes)

    def refill() -> None:
        index.refresh(space.stores.scan(), unsaved=index.unsaved, progress=progress, deadline=deadline)
        refresh_notes()

    with wide.healing(refill):
        wide.read(refresh_notes)
        _name_faults(space, sources, wide.notes.stamps)
        yield wide


def index_notes(space: Workspace, progress: Progress = iter, *, force: bool = False) -> None:
    """Bring the sources' parts up to date, and leave in them no word of a note or a source that is gone.

    With `force`, they are built again from nothing.
    """
    from akw.index.with_sources import IndexWithSources

    if force:
        part_files.remove_all(space.locations.source_index)
    with refresh.index_of_disk(space, progress=progress) as own, with_sources(space, own, progress=progress) as index:
        if isinstance(index, IndexWithSources):
            index.read(index.drop_dead_rows)
        else:
            part_files.remove_all(space.locations.source_index)


def _account_for_old_parts(space: Workspace) -> None:
    """Delete the parts of sources that the settings no longer name, unless a fault in that file may be the cause."""
    faults = Settings(space.locations.settings).faults
    if faults:
        space.remarks.append(f"No source is searched. The settings file {space.locations.settings} {faults[0]}.")
    else:
        for name in part_files.listed(space.locations.source_index):
            part_files.remove(space.locations.source_index, name)


def _skipped_notes(index: IndexWithSources) -> dict[str, str]:
    """The reason, by path, for each file in a source that looks like a note and is not indexed."""
    reasons = refresh.skipped(index, index.notes.skipped)
    return {path: reason for path, reason in reasons.items() if is_in_source(path)}


def _name_faults(space: Workspace, sources: list[Source], notes: Collection[str]) -> None:
    """Add a remark for each source that cannot be read, or that has none of these notes."""
    from akw.vault.source_scan import NO_NOTES, fault_of

    for source in sources:
        prefix = source.prefix
        if any(path.startswith(prefix) for path in notes):
            continue
        fault = fault_of(space.locations, source) or NO_NOTES
        remark = f"The source {source.name} is left out: {clean(source.path)} {fault}."
        if remark not in space.remarks:
            space.remarks.append(remark)
