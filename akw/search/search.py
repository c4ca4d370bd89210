"""Searching a workspace: a caller's words, limits, project and settings, put together."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial

from akw.base.errors import AkwError
from akw.current_project import Scope, project_given, project_here
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Progress
from akw.journal import drafts
from akw.search import sessions_meant, trust
from akw.search.hit import Hit
from akw.search.query import MAX_WORDS, Query, parse
from akw.search.query_run import Search
from akw.search.refresh import fresh_index
from akw.search.source_index import with_sources
from akw.vault import tiers
from akw.workspace import Workspace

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
    if query.is_cut:
        space.remarks.append(f"A query has a limit of {MAX_WORDS} words, so the rest were not used.")
    with (
        fresh_index(space, include_own=include_current, progress=progress) as own,
        with_sources(space, own, only.among, progress=progress) as index,
    ):
        if not index.totals.pages:
            return []
        search = Search(
            index,
            query,
            _page_filter(space, only, query),
            own_project=OfProject(project_here(space).spellings, exclusively=True),
            without=[] if include_current else space.own_drafts(),
            changed_files=partial(trust.changed_files, space),
            meant=None if query.is_an_error else sessions_meant.meant_in(query.text, is_a_query=True),
        )
        hits = _ranked(space, search, limit or index.totals.pages, explain=explain, keyword=keyword)
    for word in query.words:
        if word.replaced_by:
            space.remarks.append(f'No page has "{word.written}", so this looked for {", ".join(word.replaced_by)}.')
    return _with_inherited_projects(space, hits)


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


def _ranked(space: Workspace, search: Search, limit: int, *, explain: bool, keyword: bool) -> list[Hit]:
    """Rank by meaning too if that is switched on, and by keywords alone if the model fails."""
    model = space.settings.semantic_model
    if model and not keyword:
        from akw.search.semantic.rank import Meaning

        try:
            search.meaning = space.stores.keep(f"meaning {model}", lambda: Meaning(space.locations, model))
            return search.hits(limit, explain=explain)
        except AkwError as error:
            space.remarks.append(f"Ranked by keywords alone. {error.message} {error.hint}")
            search.meaning = None
    return search.hits(limit, explain=explain)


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
