"""The errors of drafts that could not be written, as in a read-only sandbox."""

import contextlib
import dataclasses
import json
from collections.abc import Iterator, Mapping

from akw.index.entry import entry_of
from akw.known_errors import cache
from akw.known_errors.cache import Cache
from akw.markdown.page import Page, parse_page
from akw.shell import signature
from akw.vault import episodes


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
            _add(copy, parse_page(path, text))
        yield copy


def _add(copy: Cache, page: Page) -> None:
    entry = entry_of(page, 0)
    values = (page.path, entry.session_id, entry.project_id.lower(), json.dumps(entry.projects), entry.time)
    copy.execute("DELETE FROM pages WHERE path = ?", (page.path,))
    page_id = copy.execute("INSERT INTO pages VALUES (NULL, ?, 0, ?, ?, ?, ?, '', '')", values).lastrowid
    for episode in episodes.of_page(page):
        as_json = json.dumps(dataclasses.asdict(episode))
        for place, line in enumerate(episode.lines):
            if known_as := signature.of(line):
                copy.execute("INSERT INTO met VALUES (?, ?, ?, ?)", (page_id, known_as, place, as_json))
