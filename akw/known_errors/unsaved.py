"""The errors of drafts that could not be written, as in a read-only sandbox."""

import contextlib
from collections.abc import Iterator, Mapping

from akw.known_errors import cache, learn, page_facts
from akw.known_errors.cache import Cache
from akw.markdown.page import parse_page


@contextlib.contextmanager
def added(opened: Cache, drafts: Mapping[str, str]) -> Iterator[Cache]:
    """The cache as it would be with these drafts, given as text by path. The file is left as it is."""
    if not drafts:
        yield opened
        return
    with contextlib.closing(cache.connect(":memory:", wait=0)) as copy:
        opened.backup(copy)
        cache.prepare(copy)
        for path, text in drafts.items():
            learn.add(copy, page_facts.of_page(parse_page(path, text)))
        yield copy
