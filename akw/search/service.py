"""Searching a workspace: catching up, refreshing the index, and rebuilding it if it is damaged."""

from collections.abc import Callable, Collection
from typing import TypeVar

from akw.base.text import clean
from akw.capture.catching_up import catch_up
from akw.search import finding
from akw.search.finding import Hit
from akw.search.index import Index, Progress
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

DEFAULT_LIMIT = 10

Result = TypeVar("Result")


def with_index(
    space: Workspace, use: Callable[[Index], Result], *, include_current: bool = False, progress: Progress = iter
) -> Result:
    """Call `use` with an index that matches the vault as it is now."""
    import duckdb

    unsaved = catch_up(space, include_own=include_current)

    def attempt(*, rebuild: bool) -> Result:
        index = space.keep("index", lambda: Index(space.locations))
        if rebuild:
            index.discard()
        found = scan(space.locations.vault)
        if index.refresh(found, unsaved=unsaved, progress=progress):
            _name_skipped(space, index, found.skipped)
        return use(index)

    try:
        return attempt(rebuild=False)
    except (duckdb.Error, UnicodeDecodeError):
        space.drop("index")
        return attempt(rebuild=True)


def search(
    space: Workspace,
    words: str,
    *,
    among: Collection[str] = tiers.SEARCHED_BY_DEFAULT,
    limit: int = DEFAULT_LIMIT,
    include_current: bool = False,
    progress: Progress = iter,
) -> list[Hit]:
    """The calling agent's own live segment is left out unless `include_current` is set."""
    if not words.strip() or not space.is_initialised:
        return []

    def find(index: Index) -> list[Hit]:
        without = [] if include_current else space.own_drafts()
        return finding.find(index, clean(words), among=among, limit=limit, without=without)

    return with_index(space, find, include_current=include_current, progress=progress)


def skipped(index: Index, passed_over: dict[str, str]) -> dict[str, str]:
    """The reason, by path, for each file that looks like a page and is not indexed."""
    unreadable = {entry.path: entry.problem for entry in index.entries("problem <> ''")}
    return dict(sorted(({clean(path): reason for path, reason in passed_over.items()} | unreadable).items()))


def _name_skipped(space: Workspace, index: Index, passed_over: dict[str, str]) -> None:
    reasons = list(skipped(index, passed_over).items())
    space.remarks += [f"Skipped {path}: {reason}." for path, reason in reasons[:10]]
    if len(reasons) > 10:
        space.remarks.append(f"Skipped {len(reasons) - 10} more. `akw doctor` names them all.")
