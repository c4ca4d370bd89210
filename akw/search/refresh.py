"""Opening the index: bringing it up to date first, and building it again if it is damaged."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TypeVar

from akw.base.text import clean
from akw.index import parts
from akw.index.index import Index, Progress
from akw.search import warmup
from akw.vault import tiers
from akw.vault.scan import scan
from akw.workspace import Workspace

Result = TypeVar("Result")


@dataclass(frozen=True)
class Indexed:
    pages: int
    skipped: dict[str, str]


def with_index(
    space: Workspace,
    use: Callable[[Index], Result],
    *,
    unsaved: Mapping[str, str] | None = None,
    progress: Progress = iter,
    deadline: float | None = None,
) -> Result:
    """Call `use` with an index that matches the vault as it is now, or as far as a deadline allows.

    `unsaved` holds the drafts that could not be written.
    """
    from akw.index import engine

    def attempt(*, rebuild: bool) -> Result:
        index = kept_index(space)
        if rebuild:
            index.discard()
        found = space.scanner() if space.scanner else warmup.take(space.locations)
        if index.refresh(found, unsaved=unsaved, progress=progress, deadline=deadline):
            _name_skipped(space, index, found.skipped)
        return use(index)

    try:
        return attempt(rebuild=False)
    except (engine.Error, UnicodeDecodeError):
        space.drop("index")
        return attempt(rebuild=True)


def reindex(space: Workspace, *, force: bool, progress: Progress = iter) -> Indexed:
    def counted(index: Index) -> Indexed:
        passed_over = scan(space.locations.vault).skipped
        _name_skipped(space, index, passed_over)
        ((pages,),) = index.select("count(*)", f"problem = '' AND tier IN {parts.among(tiers.ALL)}") or [(0,)]
        return Indexed(pages, skipped(index, passed_over))

    if force:
        kept_index(space).discard()
    return with_index(space, counted, progress=progress)


def kept_index(space: Workspace) -> Index:
    """As it is, without a refresh."""
    return space.keep("index", lambda: Index(space.locations))


def skipped(index: Index, passed_over: dict[str, str]) -> dict[str, str]:
    """The reason, by path, for each file that looks like a page and is not indexed."""
    unreadable = {entry.path: entry.problem for entry in index.entries("problem <> ''")}
    return dict(sorted(({clean(path): reason for path, reason in passed_over.items()} | unreadable).items()))


def _name_skipped(space: Workspace, index: Index, passed_over: dict[str, str]) -> None:
    reasons = list(skipped(index, passed_over).items())
    space.remarks += [f"Skipped {path}: {reason}." for path, reason in reasons[:10]]
    if len(reasons) > 10:
        space.remarks.append(f"Skipped {len(reasons) - 10} more. `akw doctor` names them all.")
