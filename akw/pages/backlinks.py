"""The pages around a page: its links, its backlinks, and those on the same subject."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from akw.base.source import Source, is_in_source
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown import links
from akw.markdown.page import Page, load_pages
from akw.pages import source_note
from akw.search import query, refresh, trust
from akw.search.query_run import Search
from akw.search.source_index import with_sources
from akw.vault import source_notes, tiers
from akw.vault.neighbours import Neighbours
from akw.vault.scan import every_file
from akw.workspace import Workspace

_MAX_RELATED = 5
_HAS_EXTENSION = re.compile(r"\.\w{2,6}$")


@dataclass(frozen=True)
class Linked:
    path: str | None
    """The page at the link's other end, or None for a broken link. A file around the vault has its full path."""
    target: str
    """The link's target as it was written."""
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
    """What a page links to, what links to it, and the pages on the same subject."""
    if is_in_source(path):
        return _around_note(space, path)
    page = space.vault.read(path)
    own_links = [link for link in links.found_in(page.text) if link.target]
    names = {links.name_of(link.target) for link in own_links} | {links.name_of(page.path)}
    with refresh.index_of_disk(space) as index:
        resolver = resolver_for(index, names)
        neighbours = Neighbours(index.root)
        outgoing = []
        for link in own_links:
            found = resolver.resolve(link.target, page.path) or neighbours.resolve(link.target, page.path)
            outgoing.append(Linked(found, link.target, link.line))
        incoming = list(_links_to(page.path, linking_to(index, {links.name_of(page.path)}), resolver))
        searched = PageFilter(tiers=tiers.SEARCHED_BY_DEFAULT)
        alike = related(index, f"{page.title} {page.summary}", searched, without=page.path)
    return Around(page.path, outgoing, incoming, alike)


def _around_note(space: Workspace, path: str) -> Around:
    """As `around`, for a note in a source. Only that source's notes link to it."""
    note = source_note.read_note(space, path)
    page = note.page
    own_links = [link for link in links.found_in(page.text) if link.target]
    names = {links.name_of(link.target) for link in own_links} | {links.name_of(page.path)}
    resolver = resolver_in(space, note.source, names)
    outgoing = [Linked(resolver.resolve(link.target, page.path), link.target, link.line) for link in own_links]
    with refresh.index_of_disk(space) as own, with_sources(space, own) as index:
        linking = index.entries(PageFilter(folder=note.source.prefix, links_to={links.name_of(page.path)}))
        others = source_notes.load_notes(note.source, sorted(entry.path for entry in linking))
        incoming = list(_links_to(page.path, others, resolver))
        searched = PageFilter(tiers=tiers.SEARCHED_BY_DEFAULT)
        alike = related(index, f"{page.title} {page.summary}", searched, without=page.path)
    return Around(page.path, outgoing, incoming, alike)


def related(index: Index, text: str, among: PageFilter, *, without: str) -> list[Related]:
    """The pages that best match a text, apart from the page `without` and those that are superseded."""
    if not index.totals.pages:
        return []
    wanted = query.plain(text)
    if not wanted.words:
        return []
    left_out = {without, *trust.successors_in(index)}
    search = Search(index, wanted, among, without=left_out, loosely=False)
    with index.hiding_excluded():
        entries = [ranked.stored.entry for ranked in search.best(_MAX_RELATED)]
    return [Related(entry.path, entry.title, trust.level_of(entry)) for entry in entries]


def linking_to(index: Index, names: set[str]) -> Iterator[Page]:
    """The pages that may link to a file of one of these names.

    The index does not know the links of a page that is in no tier, so every such page is included.
    """
    indexed = [entry.path for entry in index.entries(PageFilter(links_to=names))]
    in_no_tier = [path for path in index.paths if not tiers.tier_of(path)]
    return load_pages(index.root, sorted(indexed + in_no_tier))


def resolver_for(index: Index, names: set[str]) -> links.Resolver:
    """A resolver for links to these names. The vault is walked for attachments only if a name looks like one."""
    has_attachment = any(_HAS_EXTENSION.search(name) for name in names)
    paths = every_file(index.root) if has_attachment else index.paths
    named = (path for path in paths if links.name_of(path) in names)
    return Neighbours(index.root).resolver_among(named)


def resolver_in(space: Workspace, source: Source, names: set[str]) -> links.Resolver:
    """As `resolver_for`, for the links of a source's note."""
    paths = list(space.stores.scan_sources(space.sources()).stamps)
    if any(_HAS_EXTENSION.search(name) for name in names):
        paths += source_note.attachments(space, source)
    return source_note.SourceResolver(source, [path for path in paths if links.name_of(path) in names])


def _links_to(path: str, others: Iterable[Page], resolver: links.Resolver) -> Iterator[Linked]:
    for other in others:
        if other.path == path:
            continue
        for link in links.found_in(other.text):
            if resolver.resolve(link.target, other.path) == path:
                yield Linked(other.path, link.target, link.line)
