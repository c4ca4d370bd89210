"""Which files the vault has and which pages link to them, surveyed once for any number of moves."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown import links
from akw.markdown.page import load_pages
from akw.search import refresh
from akw.vault import tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace


class LinkMap:
    """The index's links, and the changes that its user has noted since. Names are those of `links.name_of`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._files: defaultdict[str, set[str]] = defaultdict(set)
        self._noted_links: defaultdict[str, set[str]] = defaultdict(set)
        for path in every_file(index.root):
            self._files[links.name_of(path)].add(path)
        for path in index.paths:
            if not tiers.tier_of(path):  # The index does not know the links of such a page.
                self.note_links(path)

    def named(self, name: str) -> set[str]:
        """The paths of the files that have this name."""
        return self._files[name]

    def linking_to(self, names: set[str]) -> list[str]:
        """The paths of the pages that may link to a file of one of these names."""
        paths = {entry.path for entry in self._index.entries(PageFilter(links_to=names))}
        for name in names:
            paths |= self._noted_links[name]
        return sorted(path for path in paths if path in self.named(links.name_of(path)))

    def note_links(self, path: str) -> None:
        """Read a page's links again, since it has changed."""
        for page in load_pages(self._index.root, [path]):
            for link in links.found_in(page.text):
                self._noted_links[links.name_of(link.target)].add(path)

    def note_move(self, source: str, target: str) -> None:
        self._files[links.name_of(source)].discard(source)
        self._files[links.name_of(target)].add(target)
        if target.lower().endswith(".md"):
            self.note_links(target)


@contextmanager
def link_map(space: Workspace) -> Iterator[LinkMap]:
    """Survey the vault as it is now."""
    with refresh.index_of_disk(space) as index:
        yield LinkMap(index)
