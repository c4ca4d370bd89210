"""Which files the vault has and which pages link to them, surveyed once for any number of moves."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from akw.base import files
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.markdown import canvas, links
from akw.markdown.page import Unreadable, read_page_bytes, with_line_feeds
from akw.search import refresh
from akw.vault import tiers
from akw.vault.scan import READ_ENDINGS, every_file
from akw.workspace import Workspace


class LinkMap:
    """The index's links, and the changes that its user has noted since. Names are those of `links.name_of`."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._files: defaultdict[str, set[str]] = defaultdict(set)
        self._noted_links: defaultdict[str, set[str]] = defaultdict(set)
        self._looked_up: set[str] = set()
        for path in every_file(index.root):
            self._files[links.name_of(path)].add(path)
        for path in index.paths:
            if not tiers.tier_of(path):  # The index does not know the links of such a page.
                self.note_links(path)

    def named(self, name: str) -> set[str]:
        """The paths of the files that have this name."""
        return self._files[name]

    def look_up(self, names: set[str]) -> None:
        """Find the links to these names. One query for many names costs little more than a query for one."""
        new_names = names - self._looked_up
        if not new_names:
            return
        self._looked_up |= new_names
        for entry in self._index.entries(PageFilter(links_to=new_names)):
            self.note_links(entry.path)

    def linking_to(self, names: set[str]) -> list[str]:
        """The paths of the pages that may link to a file of one of these names."""
        self.look_up(names)
        paths = {path for name in names for path in self._noted_links[name]}
        return sorted(path for path in paths if path in self.named(links.name_of(path)))

    def note_links(self, path: str) -> None:
        """Read a page's links as they are now."""
        try:
            text = files.decode(read_page_bytes(self._index.root, path)).text
            text = canvas.as_markdown(text) if path.endswith(canvas.ENDING) else text
        except (Unreadable, FileNotFoundError, ValueError):
            return
        for link in links.found_in(with_line_feeds(text)):
            self._noted_links[links.name_of(link.target)].add(path)

    def note_move(self, source: str, target: str) -> None:
        self._files[links.name_of(source)].discard(source)
        self._files[links.name_of(target)].add(target)
        if target.endswith(READ_ENDINGS):
            self.note_links(target)


@contextmanager
def link_map(space: Workspace) -> Iterator[LinkMap]:
    """Survey the vault as it is now."""
    with refresh.index_of_disk(space) as index:
        yield LinkMap(index)
