"""Searching a workspace: catching up, refreshing the index, and rebuilding it if it is damaged."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from akw.base.text import clean
from akw.capture.catching_up import catch_up
from akw.journal import drafts
from akw.search import finding, parts
from akw.search.finding import Hit
from akw.search.index import Index, Progress
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

DEFAULT_LIMIT = 10

Result = TypeVar("Result")


@dataclass
class Listed:
    path: str
    title: str
    summary: str
    tier: str


@dataclass(frozen=True)
class Indexed:
    pages: int
    skipped: dict[str, str]


def with_index(
    space: Workspace, use: Callable[[Index], Result], *, unsaved: Mapping[str, str], progress: Progress = iter
) -> Result:
    """Call `use` with an index that matches the vault as it is now."""
    import duckdb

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
    under: str = "",
    limit: int = DEFAULT_LIMIT,
    include_current: bool = False,
    progress: Progress = iter,
) -> list[Hit]:
    """The calling agent's own live segment is left out unless `include_current` is set. A limit of 0 is none."""
    if not words.strip() or not space.is_initialised:
        return []

    def find(index: Index) -> list[Hit]:
        without = [] if include_current else space.own_drafts()
        hits = finding.find(
            index, clean(words), among=among, under=under, limit=limit or index.totals.pages, without=without
        )

        known = drafts.inherited(space.reader) if any(hit.project is None for hit in hits) else {}
        return [
            replace(hit, project=known[hit.path][0] or None, session_id=known[hit.path][2])
            if hit.path in known
            else hit
            for hit in hits
        ]

    return with_index(space, find, unsaved=catch_up(space, include_own=include_current), progress=progress)


def list_pages(space: Workspace, among: Collection[str] = tiers.ALL, progress: Progress = iter) -> list[Listed]:
    """By path. It lists what is on disk, so no draft that is due is written first."""
    space.require_initialised()
    condition = f"problem = '' AND tier IN ({', '.join(map(parts.quoted, among))})"

    def select(index: Index) -> list[Listed]:
        query = f"SELECT path, title, summary, tier FROM {index.rows('pages', condition)} ORDER BY path"
        return [Listed(*row) for row in index.fetch(query)] if index.totals.pages else []

    return with_index(space, select, unsaved={}, progress=progress)


def reindex(space: Workspace, *, force: bool, progress: Progress = iter) -> Indexed:
    if force:
        space.keep("index", lambda: Index(space.locations)).discard()
    count = len(list_pages(space, progress=progress))
    index = space.keep("index", lambda: Index(space.locations))
    passed_over = scan(space.locations.vault).skipped
    _name_skipped(space, index, passed_over)
    return Indexed(count, skipped(index, passed_over))


def skipped(index: Index, passed_over: dict[str, str]) -> dict[str, str]:
    """The reason, by path, for each file that looks like a page and is not indexed."""
    unreadable = {entry.path: entry.problem for entry in index.entries("problem <> ''")}
    return dict(sorted(({clean(path): reason for path, reason in passed_over.items()} | unreadable).items()))


def _name_skipped(space: Workspace, index: Index, passed_over: dict[str, str]) -> None:
    reasons = list(skipped(index, passed_over).items())
    space.remarks += [f"Skipped {path}: {reason}." for path, reason in reasons[:10]]
    if len(reasons) > 10:
        space.remarks.append(f"Skipped {len(reasons) - 10} more. `akw doctor` names them all.")
