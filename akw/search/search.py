"""Searching a workspace: a caller's words, limits, project and settings, put together."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from akw.base.errors import AkwError
from akw.current_project import Scope, project_given, project_here
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Progress
from akw.journal import drafts
from akw.search import sessions_meant, trust
from akw.search.hit import Hit
from akw.search.query import MAX_WORDS, Query, parse
from akw.search.query_run import Search, Window
from akw.search.refresh import fresh_index
from akw.search.resumable import with_resume_commands
from akw.search.source_index import with_sources
from akw.vault import tiers
from akw.workspace import Workspace

Result = TypeVar("Result")

DEFAULT_LIMIT = 10


@dataclass(frozen=True)
class SearchFilter:
    """The pages that a caller limits a search to."""

    among: Collection[str] = tiers.SEARCHED_BY_DEFAULT
    """The tiers."""
    under: str = ""
    """The start of the path."""
    project: str = ""
    """A name or an id, as the caller typed it."""
    since: str = ""
    until: str = ""
    agent: str = ""
    file: str = ""
    """Only sessions that changed this file, or a file in this folder."""

    @property
    def is_a_query(self) -> bool:
        """Whether it is worth listing its pages when there are no words."""
        return any((self.project, self.since, self.until, self.agent, self.file))


_BY_DEFAULT = SearchFilter()
# Such a page only repeats a turn, which the search finds in its session.
_WAITING_LESSONS = PageFilter(tiers=["knowledge_draft"], has_property=("found_as", "lesson"))


def search_pages(
    space: Workspace,
    words: str,
    only: SearchFilter = _BY_DEFAULT,
    *,
    limit: int = DEFAULT_LIMIT,
    include_current: bool = False,
    explain: bool = False,
    keyword: bool = False,
    progress: Progress = iter,
) -> list[Hit]:
    """The best pages for a query. A limit of 0 is none, and `keyword` turns ranking by meaning off.

    The calling agent's own live segment is left out unless `include_current` is set.
    """
    query = parse(words)
    if not (query.words or query.operators or only.is_a_query) or not space.is_initialised:
        return []
    with _searching(space, query, only, include_current=include_current, progress=progress) as search:
        pages = search.index.totals.pages
        if not pages:
            return []
        hits = _ranked(space, search, lambda: search.hits(limit or pages, explain=explain), keyword=keyword)
    return with_resume_commands(space, _with_inherited_projects(space, hits))


def search_window(
    space: Workspace, words: str, only: SearchFilter, *, start: int, size: int, count_all: bool = False
) -> Window:
    """One stretch of a query's hits, as `Search.window` gives it. With no words, it lists the newest pages."""
    if not space.is_initialised:
        return Window()
    with _searching(space, parse(words), only) as search:
        if not search.index.totals.pages:
            return Window()
        window = _ranked(space, search, lambda: search.window(start, size, count_all=count_all))
    hits = _with_inherited_projects(space, window.hits)
    return replace(window, hits=with_resume_commands(space, hits, from_anywhere=True))


@contextmanager
def _searching(
    space: Workspace, query: Query, only: SearchFilter, *, include_current: bool = False, progress: Progress = iter
) -> Iterator[Search]:
    """Set a query up on a fresh index, and remark on any of its words that were not used as they were written."""
    if query.is_cut:
        space.remarks.append(f"A query has a limit of {MAX_WORDS} words, so the rest were not used.")
    with (
        fresh_index(space, include_own=include_current, progress=progress) as own,
        with_sources(space, own, only.among, progress=progress) as index,
        index.hiding_excluded(),
    ):
        yield Search(
            index,
            query,
            _page_filter(space, only, query),
            own_project=OfProject(project_here(space).spellings, exclusively=True),
            without=[] if include_current else space.own_drafts(),
            changed_files=partial(trust.changed_files, space),
            meant=None if query.is_an_error else sessions_meant.meant_in(query.text, is_a_query=True),
        )
    for word in query.words:
        if word.replaced_by:
            space.remarks.append(f'No page has "{word.written}", so this looked for {", ".join(word.replaced_by)}.')


def of_project(space: Workspace, project: Scope, *, or_unassigned: bool = False) -> OfProject:
    """A project's pages, for a `PageFilter`. Those that agent-knowledge wrote name none, so the journal lists them."""
    inherited = [
        path
        for path, (name, project_id, _) in drafts.inherited(space.reader).items()
        if project.holds(name, project_id)
    ]
    return OfProject(project.spellings, inherited, or_unassigned=or_unassigned)


def _page_filter(space: Workspace, only: SearchFilter, query: Query) -> PageFilter:
    return PageFilter(
        tiers=only.among,
        folder=only.under,
        project=of_project(space, project_given(space, only.project)) if only.project else None,
        since=only.since,
        until=only.until,
        agent=only.agent,
        file=only.file,
        operators=query.operators,
        unless=_WAITING_LESSONS if "session_draft" in only.among else None,
    )


def _ranked(space: Workspace, search: Search, run: Callable[[], Result], *, keyword: bool = False) -> Result:
    """Rank by meaning too if that is switched on, and by keywords alone if the model fails."""
    model = space.settings.semantic_model
    if model and not keyword:
        from akw.search.semantic.rank import Meaning

        try:
            search.meaning = space.stores.keep(f"meaning {model}", lambda: Meaning(space.locations, model))
            return run()
        except AkwError as error:
            space.remarks.append(f"Ranked by keywords alone. {error.message} {error.hint}")
            search.meaning = None
    return run()


def _with_inherited_projects(space: Workspace, hits: list[Hit]) -> list[Hit]:
    """Give agent-knowledge's drafts the project and session that only the journal knows."""
    if all(hit.project for hit in hits):
        return hits
    inherited = drafts.inherited(space.reader)
    completed = []
    for hit in hits:
        if hit.path in inherited:
            project, _, session_id = inherited[hit.path]
            hit = replace(hit, project=project or None, session_id=session_id)
        completed.append(hit)
    return completed
