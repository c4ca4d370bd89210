"""How far a page can be relied on: who vouched for it, and whether it is superseded, expired or stale."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING

from akw.base import clock
from akw.current_project import root_of
from akw.index.entry import Entry, is_promoted_session
from akw.index.filter import PageFilter
from akw.markdown import links
from akw.vault import citations, tiers

if TYPE_CHECKING:
    from akw.index.index import Index
    from akw.workspace import Workspace

CURATED, PROPOSED, RECORD = "curated", "proposed", "record"
SUCCESSIONS = PageFilter(in_succession=True)
"""The entries that `successors` needs."""


def trust(entry: Entry) -> str:
    if entry.tier in tiers.CURATED and not is_promoted_session(entry.path):
        return CURATED
    return PROPOSED if entry.tier in tiers.REVIEWED else RECORD


def is_expired(entry: Entry) -> bool:
    return bool(entry.expires) and entry.expires < clock.today()


def successors(known: list[Entry], paths: Collection[str]) -> dict[str, str]:
    """By superseded page, the last of its line. Only a curated page can supersede another."""
    said = [(entry, target, True) for entry in known for target in entry.supersedes.split("\n") if target]
    said += [(entry, entry.superseded_by, False) for entry in known if entry.superseded_by]
    if not said:
        return {}
    names = {links.name_of(target) for _, target, _ in said}
    resolver = links.Resolver(path for path in paths if links.name_of(path) in names)
    following: dict[str, str] = {}
    for entry, target, is_newer in said:
        other = resolver.resolve(target, entry.path)
        if is_newer and other and entry.tier in tiers.CURATED:
            following[other] = entry.path
        elif not is_newer:
            following.setdefault(entry.path, other or target)
    last = {}
    for path in following:
        line = [path]
        while line[-1] in following and following[line[-1]] not in line:
            line.append(following[line[-1]])
        last[path] = line[-1]
    return {path: successor for path, successor in last.items() if successor != path}


def successors_in(index: Index) -> dict[str, str]:
    if "successors" not in index.remembered:
        index.remembered["successors"] = successors(index.entries(SUCCESSIONS), index.paths)
    found: dict[str, str] = index.remembered["successors"]
    return found


def changed_files(space: Workspace, entry: Entry) -> list[str]:
    if not entry.cites:
        return []
    cited = {path: digest for digest, _, path in (line.partition(" ") for line in entry.cites.split("\n"))}
    return citations.changed(root_of(space, entry.project_id or entry.project or entry.origin), cited)


def caveats(successor: str | None, expired: bool, changed: list[str]) -> list[str]:
    """The same words wherever a page is shown."""
    return [
        *([f"superseded by {successor}"] if successor else []),
        *(["expired"] if expired else []),
        *([f"stale: {', '.join(changed[:3])}{', …' if len(changed) > 3 else ''} changed"] if changed else []),
    ]
