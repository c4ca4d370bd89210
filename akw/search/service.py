"""Searching a workspace: the query, the caller's project and the settings, put together."""

from dataclasses import replace
from functools import partial

from akw.base.errors import AkwError
from akw.capture.catch_up import catch_up
from akw.index.filter import Narrowing, condition, named_for, of_project
from akw.index.index import Index, Progress
from akw.journal import drafts
from akw.search import trust
from akw.search.query import MAX_WORDS, parse
from akw.search.refresh import with_index
from akw.search.search import Hit, Search
from akw.workspace import Scope, Workspace

DEFAULT_LIMIT = 10
_BY_DEFAULT = Narrowing()


def search(
    space: Workspace,
    words: str,
    only: Narrowing = _BY_DEFAULT,
    *,
    limit: int = DEFAULT_LIMIT,
    include_current: bool = False,
    explain: bool = False,
    keyword: bool = False,
    progress: Progress = iter,
) -> list[Hit]:
    """The calling agent's own live segment is left out unless `include_current` is set. A limit of 0 is none."""
    query = parse(words)
    if not (query.words or query.filters or only.is_a_query) or not space.is_initialised:
        return []

    if query.is_cut:
        space.remarks.append(f"A query has a limit of {MAX_WORDS} words, so the rest were not used.")

    def find(index: Index) -> list[Hit]:
        if not index.totals.pages:
            return []
        where = condition(only, query.filters)
        if only.project:
            where += f" AND {project_condition(space, space.project_given(only.project))}"
        own = named_for(space.project_here().spellings)
        without = [] if include_current else space.own_drafts()
        found = Search(index, query, where, own, without, changed_files=partial(trust.changed_files, space))
        hits = _ranked(space, found, limit, explain=explain, keyword=keyword)
        space.remarks += [
            f'No page has "{word.written}", so this looked for {", ".join(word.replaced_by)}.'
            for word in query.words
            if word.replaced_by
        ]
        known = drafts.inherited(space.reader) if any(hit.project is None for hit in hits) else {}
        return [
            replace(hit, project=known[hit.path][0] or None, session_id=known[hit.path][2])
            if hit.path in known
            else hit
            for hit in hits
        ]

    return with_index(space, find, unsaved=catch_up(space, include_own=include_current), progress=progress)


def project_condition(space: Workspace, project: Scope) -> str:
    """An SQL condition for a project's pages. Those that agent-knowledge wrote are known from the journal."""
    inherited = [
        path for path, known in drafts.inherited(space.reader).items() if project.holds(*filter(None, known[:2]))
    ]
    return of_project(project.spellings, inherited)


def _ranked(space: Workspace, search: Search, limit: int, *, explain: bool, keyword: bool) -> list[Hit]:
    limit = limit or search.index.totals.pages
    if (model := space.settings.semantic_model) and not keyword:
        from akw.search.semantic.rank import Meaning

        try:
            search.meaning = space.keep(f"meaning {model}", lambda: Meaning(space.locations, model))
            return search.hits(limit, explain=explain)
        except AkwError as error:
            space.remarks.append(f"Ranked by keywords alone. {error.message} {error.hint}")
            search.meaning = None
    return search.hits(limit, explain=explain)
