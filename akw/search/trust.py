"""How far a page can be relied on: who vouched for it, and whether it is superseded, expired or stale."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from akw.base import clock
from akw.current_project import root_of
from akw.index.entry import Entry, is_promoted_session
from akw.index.filter import PageFilter
from akw.markdown import links
from akw.vault import citations, filenames, tiers
from akw.vault.neighbours import Neighbours

if TYPE_CHECKING:
    from akw.index.index import Index
    from akw.workspace import Workspace

CURATED = "curated"
PROPOSED = "proposed"
RECORD = "record"

SUCCESSIONS = PageFilter(in_succession=True)
"""The entries that `successors` needs."""

_NAMED_FILES = 3


def level_of(entry: Entry) -> str:
    """Whether a page is curated, proposed, or only a record of what was said."""
    if filenames.is_conflict_copy(entry.path):
        return RECORD
    if entry.trusted or (entry.tier in tiers.CURATED and not is_promoted_session(entry.path)):
        return CURATED
    return PROPOSED if entry.tier in tiers.REVIEWED else RECORD


def is_expired(entry: Entry) -> bool:
    return bool(entry.expires) and entry.expires < clock.today()


def successors(root: str, known: list[Entry], paths: Collection[str]) -> dict[str, str]:
    """By superseded page, the last page in its line of successors. Only a curated page can supersede another."""
    following = _next_pages(root, known, paths)
    last = {path: _last_in_line(path, following) for path in following}
    return {path: successor for path, successor in last.items() if successor != path}


def successors_in(index: Index) -> dict[str, str]:
    """The `successors` of the whole vault. The index remembers them."""
    if "successors" not in index.remembered:
        with index.hiding_excluded(False):  # To exclude a page does not bring back the one that it replaced.
            index.remembered["successors"] = successors(index.root, index.entries(SUCCESSIONS), index.paths)
    remembered: dict[str, str] = index.remembered["successors"]
    return remembered


def changed_files(space: Workspace, entry: Entry) -> list[str]:
    """The files that a page cites and that have changed since it noted their hashes."""
    if not entry.cites:
        return []
    cited = {}
    for line in entry.cites.split("\n"):
        digest, _, path = line.partition(" ")
        cited[path] = digest
    return citations.changed(root_of(space, entry.project_id or entry.project or entry.origin), cited)


def caveats(successor: str | None, expired: bool, changed: list[str]) -> list[str]:
    """The reasons to doubt a page, in the same words wherever it is shown."""
    found = []
    if successor:
        found.append(f"superseded by {successor}")
    if expired:
        found.append("expired")
    if changed:
        more = ", …" if len(changed) > _NAMED_FILES else ""
        found.append(f"stale: {', '.join(changed[:_NAMED_FILES])}{more} changed")
    return found


def _next_pages(root: str, known: list[Entry], paths: Collection[str]) -> dict[str, str]:
    """By superseded page, the page that directly follows it. A newer page's word counts over the older page's own."""
    superseding = [(entry, target) for entry in known for target in entry.supersedes.split("\n") if target]
    superseded = [entry for entry in known if entry.superseded_by]
    names = {links.name_of(target) for _, target in superseding}
    names |= {links.name_of(entry.superseded_by) for entry in superseded}
    if not names:
        return {}
    resolver = Neighbours(root).resolver_among(path for path in paths if links.name_of(path) in names)
    following = {}
    for entry, target in superseding:
        older = resolver.resolve(target, entry.path)
        if older and tiers.is_curated(entry.path):
            following[older] = entry.path
    for entry in superseded:
        newer = resolver.resolve(entry.superseded_by, entry.path)
        following.setdefault(entry.path, newer or entry.superseded_by)
    return following


def _last_in_line(path: str, following: dict[str, str]) -> str:
    """Follow a page's successors to the end, or to the last one before they loop."""
    seen = {path}
    while path in following and following[path] not in seen:
        path = following[path]
        seen.add(path)
    return path
