"""A page as a person is shown it, with what the index knows about how far it can be relied on."""

import os
from dataclasses import dataclass
from functools import cached_property

from akw.index.entry import entry_of, note_entry
from akw.markdown import links
from akw.markdown.page import Page
from akw.pages import attachment, source_note
from akw.search import refresh, trust
from akw.vault.neighbours import Neighbours
from akw.vault.scan import every_file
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


class Viewer:
    """Reads pages for display. A page and all that it embeds share one look at the index, and one list of the files."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._neighbours = Neighbours(space.vault.root)
        self._views: dict[str, PageView] = {}
        self._source_resolvers: dict[str, links.Resolver] = {}

    def view(self, path: str) -> PageView:
        if path not in self._views:
            in_source = source_note.path_in_source(self._space, path)
            self._views[path] = self._of_note(in_source) if in_source else self._of_page(path)
        return self._views[path]

    def _of_page(self, path: str) -> PageView:
        page = self._space.vault.read(path)
        entry = entry_of(page, os.path.getmtime(os.path.join(self._space.vault.root, page.path)))
        resolver, successors = self._survey
        return PageView(
            page=page,
            title=entry.title,
            date=entry.date,
            project=entry.project,
            agent=entry.agent,
            trust=trust.level_of(entry),
            successor=successors.get(page.path),
            warnings=trust.caveats(None, trust.is_expired(entry), trust.changed_files(self._space, entry)),
            resolver=resolver,
            neighbours=self._neighbours,
        )

    def _of_note(self, path: str) -> PageView:
        note = source_note.read_note(self._space, path)
        entry = note_entry(note.source, note.page, os.path.getmtime(note.file))
        if note.source.name not in self._source_resolvers:
            paths = source_note.attachments(self._space, note.source)
            self._source_resolvers[note.source.name] = source_note.SourceResolver(note.source, paths)
        return PageView(
            page=note.page,
            title=entry.title,
            date=entry.date,
            project=entry.project,
            agent="",
            trust=trust.level_of(entry),
            successor=None,
            warnings=trust.caveats(None, trust.is_expired(entry), []),
            resolver=self._source_resolvers[note.source.name],
            source_label=note.label,
        )

    @cached_property
    def _survey(self) -> tuple[links.Resolver, dict[str, str]]:
        """The resolver for the vault's pages, and by superseded page its successor."""
        with refresh.index_of_disk(self._space) as index:
            return _VaultResolver(self._space, list(index.paths), self._neighbours), trust.successors_in(index)


class _VaultResolver(links.Resolver):
    """Follows a link to a page, else to an attachment, else to a file in the Obsidian vault around akw's.

    Files are listed only once a link needs them.
    """

    def __init__(self, space: Workspace, pages: list[str], neighbours: Neighbours) -> None:
        self._space = space
        self._neighbours = neighbours
        super().__init__(pages, neighbours.prefix, neighbours.has)

    def resolve(self, target: str, source: str) -> str | None:
        if found := super().resolve(target, source) or self._attachments.resolve(target, source):
            return found
        file = self._neighbours.resolve(target, source)
        if not file:
            return None
        return source_note.path_in_source(self._space, file) or attachment.path_around(self._space, file)

    @cached_property
    def _attachments(self) -> links.Resolver:
        return self._neighbours.resolver_among(filter(attachment.is_attachment, every_file(self._space.vault.root)))
