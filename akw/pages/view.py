"""A page as a person is shown it, with what the index knows about how far it can be relied on."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from akw.index.entry import entry_of, note_entry
from akw.markdown import links
from akw.markdown.page import Page
from akw.pages import backlinks, source_note
from akw.search import refresh, trust
from akw.vault.neighbours import Neighbours
from akw.workspace import Workspace


@dataclass(frozen=True)
class PageView:
    page: Page
    title: str
    """The title that search shows. A plan's page that has none of its own is named with its folder."""
    date: str
    project: str
    agent: str
    trust: str
    successor: str | None
    """The page that supersedes this one."""
    warnings: list[str]
    """Phrases such as "expired", each of which completes "This page is …"."""
    resolver: links.Resolver
    source_label: str = ""
    """For a note in a source, where it is from and what that makes it."""
    neighbours: Neighbours | None = None
    """For a page of the vault, the curator's own files around it."""


def view_page(space: Workspace, path: str, names: Iterable[str] | None = None) -> PageView:
    """Read a page for display.

    The view's resolver follows links to `names`, as `links.name_of` gives them. By default those are the names that
    the page links to.
    """
    if in_source := source_note.path_in_source(space, path):
        return _view_note(space, in_source, names)
    page = space.vault.read(path)
    modified = os.path.getmtime(os.path.join(space.vault.root, page.path))
    entry = entry_of(page, modified)
    if names is None:
        names = [links.name_of(link.target) for link in links.found_in(page.text)]
    with refresh.index_of_disk(space) as index:
        resolver = backlinks.resolver_for(index, set(names))
        successor = trust.successors_in(index).get(page.path)
    return PageView(
        page=page,
        title=entry.title,
        date=entry.date,
        project=entry.project,
        agent=entry.agent,
        trust=trust.level_of(entry),
        successor=successor,
        warnings=trust.caveats(None, trust.is_expired(entry), trust.changed_files(space, entry)),
        resolver=resolver,
        neighbours=Neighbours(space.vault.root),
    )


def _view_note(space: Workspace, path: str, names: Iterable[str] | None) -> PageView:
    note = source_note.read_note(space, path)
    entry = note_entry(note.source, note.page, os.path.getmtime(note.file))
    if names is None:
        names = [links.name_of(link.target) for link in links.found_in(note.page.text)]
    return PageView(
        page=note.page,
        title=entry.title,
        date=entry.date,
        project=entry.project,
        agent="",
        trust=trust.level_of(entry),
        successor=None,
        warnings=trust.caveats(None, trust.is_expired(entry), []),
        resolver=backlinks.resolver_in(space, note.source, set(names)),
        source_label=note.label,
    )
