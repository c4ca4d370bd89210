"""Every page's entry in a hurry: from the index where it is current, and from the files where it is not."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass

from akw.base import files
from akw.base.locations import Locations
from akw.index import entry, part_files
from akw.index.entry import Entry
from akw.index.filter import PageFilter
from akw.markdown.page import Unreadable, parse_page, read_page_bytes
from akw.vault import tiers
from akw.vault.scan import Scan

_FEW = 300  # Reading this many pages is quicker than starting DuckDB.


@dataclass
class Catalog:
    """The entries that were gathered in time."""

    entries: list[Entry]
    unread: int
    """How many pages there was no time for."""


def gather(
    locations: Locations, found: Scan, wanted: PageFilter, worth: Callable[[str, str], bool], deadline: float
) -> Catalog:
    """Gather the entries that are `wanted`, and those of unindexed pages whose path and text are `worth` parsing."""
    is_worth_opening = len(found.stamps) > _FEW and part_files.listed(locations.page_index)
    indexed = _from_index(locations, found, wanted) if is_worth_opening else None
    known, missing = indexed or ([], [path for path in found.stamps if tiers.tier_of(path)])
    # Curated pages first, then the newest sessions, in case time runs out.
    missing.sort(key=lambda path: (not path.startswith("1_"), path.rpartition("/")[2]), reverse=True)
    for done, path in enumerate(missing):
        if time.monotonic() > deadline:
            return Catalog(known, len(missing) - done)
        try:
            text = files.decode(read_page_bytes(locations.vault, path)).text
            if worth(path, text):
                modified = os.stat(os.path.join(locations.vault, path)).st_mtime
                known.append(entry.entry_of(parse_page(path, text), modified))
        except (Unreadable, OSError):
            continue
    return Catalog(known, 0)


def _from_index(locations: Locations, found: Scan, wanted: PageFilter) -> tuple[list[Entry], list[str]] | None:
    """The wanted entries that the index has and the paths that it lacks, or None if it is damaged."""
    from akw.index import engine
    from akw.index.index import Index

    index = Index(locations)
    try:
        missing = index.compare(found)
        return index.entries(wanted), missing
    except engine.Error:
        return None  # The next search rebuilds it.
    finally:
        index.close()
