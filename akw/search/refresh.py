"""Opening the index for a reader: it is brought up to date first, and built again if it turns out to be damaged."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from akw.base.text import clean
from akw.capture.catch_up import catch_up
from akw.index import page_lists
from akw.index.filter import PageFilter
from akw.index.index import Index, Progress
from akw.vault import tiers
from akw.vault.exclusions import Exclusions
from akw.vault.scan import Scan, scan
from akw.workspace import Workspace

_NAMED_SKIPS = 10


@dataclass(frozen=True)
class Indexed:
    """The state of the index after `reindex`."""

    pages: int
    skipped: dict[str, str]
    """The reason, by path, for each file that is not indexed."""
    rebuilt: int
    """How many drafts were behind the journal, and were written from it."""


def fresh_index(
    space: Workspace, *, include_own: bool = False, progress: Progress = iter
) -> AbstractContextManager[Index]:
    """Open an index of all that is known: write the drafts that are due, then scan and index the vault.

    The calling agent's own live segment is drafted only with `include_own`.
    """
    unsaved = catch_up(space, include_own=include_own).unsaved
    return index_of_disk(space, unsaved=unsaved, progress=progress)


@contextmanager
def index_of_disk(
    space: Workspace,
    *,
    unsaved: Mapping[str, str] | None = None,
    progress: Progress = iter,
    deadline: float | None = None,
) -> Iterator[Index]:
    """Open an index of the pages on disk, as far as a deadline allows. It writes no draft.

    `unsaved` holds the text, by path, of drafts that could not be written.
    """
    index = space.stores.index

    def refresh() -> None:
        found = space.stores.scan()
        if index.refresh(found, unsaved=unsaved, progress=progress, deadline=deadline):
            name_skipped(space, skipped(index, found.skipped))
        excluded = [*found.excluded, *(Exclusions(space.locations.vault).among(unsaved) if unsaved else ())]
        index.exclude(excluded)
        name_setting_faults(space, found)

    with index.healing(refresh):
        index.read(refresh)
        yield index


def reindex(space: Workspace, *, force: bool = False, progress: Progress = iter) -> Indexed:
    """Write the drafts that are due, and bring the index up to date. With `force`, build it again from nothing."""
    caught_up = catch_up(space)
    if force:
        space.stores.index.discard()
    with index_of_disk(space, unsaved=caught_up.unsaved, progress=progress) as index:
        reasons = skipped(index, scan(space.locations.vault).skipped)
        name_skipped(space, reasons)
        pages = page_lists.count_pages(index, PageFilter(tiers=tiers.ALL))
        return Indexed(pages, reasons, rebuilt=len(caught_up.written))


def skipped(index: Index, passed_over: dict[str, str]) -> dict[str, str]:
    """The reason, by path, for each file that looks like a page and is not indexed. `passed_over` is a scan's."""
    reasons = {clean(path): reason for path, reason in passed_over.items()} | index.unreadable()
    return dict(sorted(reasons.items()))


def name_setting_faults(space: Workspace, found: Scan) -> None:
    """Add a remark, once, on each of Obsidian's settings that cannot be used."""
    for fault in found.setting_faults:
        if fault not in space.remarks:
            space.remarks.append(fault)


def name_skipped(space: Workspace, reasons: dict[str, str]) -> None:
    """Add a remark for each of the first few files that are not indexed."""
    for path, reason in list(reasons.items())[:_NAMED_SKIPS]:
        space.remarks.append(f"Skipped {path}: {reason}.")
    if len(reasons) > _NAMED_SKIPS:
        space.remarks.append(f"Skipped {len(reasons) - _NAMED_SKIPS} more. `akw doctor` names them all.")
