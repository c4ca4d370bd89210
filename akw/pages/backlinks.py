"""The pages around a page: its links, its backlinks, and those on the same subject."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown import links
from akw.markdown.page import Page, load_pages
from akw.search import query, refresh, trust
from akw.search.query_run import Search
from akw.vault import tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

_RELATED = 5


@dataclass(frozen=True)
class Linked:
    path: str | None
    """None for a broken link."""
    target: str
    line: int


@dataclass(frozen=True)
class Related:
    path: str
    title: str
    trust: str


@dataclass(frozen=True)
class Around:
    path: str
    links: list[Linked]
    backlinks: list[Linked]
    related: list[Related]


def around(space: Workspace, path: str) -> Around:
    page = space.vault.read(path)
    with refresh.index_of_disk(space) as index:
        own = [link for link in links.found_in(page.text) if link.target]
        resolver = resolver_for(index, {links.name_of(page.path), *(links.name_of(link.target) for link in own)})
        out = [Linked(resolver.resolve(link.target, page.path), link.target, link.line) for link in own]
        back = [
            Linked(other.path, link.target, link.line)
            for other in linking_to(index, {links.name_of(page.path)})
            for link in links.found_in(other.text)
            if other.path != page.path and resolver.resolve(link.target, other.path) == page.path
        ]
        alike = related(
            index,
            f"{page.title} {page.summary}",
            PageFilter(tiers=tiers.SEARCHED_BY_DEFAULT),
            without=page.path,
        )
        return Around(page.path, out, back, alike)


def related(index: Index, text: str, among: PageFilter, *, without: str) -> list[Related]:
    if not index.totals.pages or not (wanted := query.plain(text)).words:
        return []
    left_out = {without, *trust.successors_in(index)}
    best = Search(index, wanted, among, without=left_out, loosely=False).best(_RELATED)
    return [Related(entry.path, entry.title, trust.trust(entry)) for entry in (each.stored.entry for each in best)]


def linking_to(index: Index, names: set[str]) -> Iterator[Page]:
    """The pages that may link to a file of one of these names."""
    known = [entry.path for entry in index.entries(PageFilter(links_to=names))]
    return load_pages(index.root, sorted([*known, *(path for path in index.paths if not tiers.tier_of(path))]))


def resolver_for(index: Index, names: set[str]) -> links.Resolver:
    """For links to these names. Attachments are listed only if a name looks like one."""
    has_attachment = any(re.search(r"\.\w{2,6}$", name) for name in names)
    paths = every_file(index.root) if has_attachment else index.paths
    return links.Resolver(path for path in paths if links.name_of(path) in names)
