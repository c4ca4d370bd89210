"""Searching a workspace: catching up, refreshing the index, and rebuilding it if it is damaged."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from akw.base.errors import AkwError
from akw.base.text import clean
from akw.capture.catching_up import catch_up
from akw.journal import drafts
from akw.search import narrowing, parts, standing
from akw.search.finding import Hit, Search
from akw.search.index import Index, Progress
from akw.search.narrowing import Narrowing
from akw.search.query import parse
from akw.vault import scan_ahead, tiers
from akw.vault.scan import scan
from akw.workspace import Scope, Workspace

DEFAULT_LIMIT = 10
_BY_DEFAULT = Narrowing()

Result = TypeVar("Result")


@dataclass
class Listed:
    path: str
    title: str
    summary: str
    tier: str


@dataclass(frozen=True)
class Indexed:
    pages: int
    skipped: dict[str, str]


def with_index(
    space: Workspace,
    use: Callable[[Index], Result],
    *,
    unsaved: Mapping[str, str],
    progress: Progress = iter,
    deadline: float | None = None,
) -> Result:
    """Call `use` with an index that matches the vault as it is now, or as far as a deadline allows."""
    from akw.search import engine

    locations = space.locations

    def attempt(*, rebuild: bool) -> Result:
        index = space.keep("index", lambda: Index(locations))
        if rebuild:
            index.discard()
        found = space.scanner() if space.scanner else scan_ahead.take(locations)
        if index.refresh(found, unsaved=unsaved, progress=progress, deadline=deadline):
            _name_skipped(space, index, found.skipped)
        return use(index)

    try:
        return attempt(rebuild=False)
    except (engine.Error, UnicodeDecodeError):
        space.drop("index")
        return attempt(rebuild=True)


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

    def find(index: Index) -> list[Hit]:
        if not index.totals.pages:
            return []
        where = narrowing.condition(only, query.filters)
        if only.project:
            where += f" AND {of_project(space, space.project_named(only.project))}"
        own = narrowing.of_project(space.project_here().spellings)
        without = [] if include_current else space.own_drafts()
        found = Search(index, query, where, own, without, changed_files=partial(standing.changed_files, space))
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


def of_project(space: Workspace, project: Scope) -> str:
    """An SQL condition for a project's pages. Those that agent-knowledge wrote are known from the journal."""
    inherited = [
        path for path, known in drafts.inherited(space.reader).items() if project.holds(*filter(None, known[:2]))
    ]
    return narrowing.of_project(project.spellings, inherited)


def _ranked(space: Workspace, search: Search, limit: int, *, explain: bool, keyword: bool) -> list[Hit]:
    limit = limit or search.index.totals.pages
    if (model := space.settings.semantic_model) and not keyword:
        from akw.search.meaning import Meaning

        try:
            search.meaning = space.keep(f"meaning {model}", lambda: Meaning(space.locations, model))
            return search.hits(limit, explain=explain)
        except AkwError as error:
            space.remarks.append(f"Ranked by keywords alone. {error.message} {error.hint}")
            search.meaning = None
    return search.hits(limit, explain=explain)


def list_pages(space: Workspace, among: Collection[str] = tiers.ALL, progress: Progress = iter) -> list[Listed]:
    """By path. It lists what is on disk, so no draft that is due is written first."""
    return [Listed(*row) for row in _select(space, "path, title, summary, tier", among, progress)]


def list_as_json(space: Workspace, among: Collection[str], progress: Progress = iter) -> bytes:
    """The same as an indented JSON array. DuckDB writes it several times faster than Python."""
    fields = ", ',', ".join(f"""'\n    "{name}": ', to_json({name})""" for name in Listed.__annotations__)
    rows = _select(space, f"encode(concat('  {{', {fields}, '\n  }}'))", among, progress)
    return b"[\n%s\n]\n" % b",\n".join([text for (text,) in rows]) if rows else b"[]\n"


def list_paths(space: Workspace, among: Collection[str], progress: Progress = iter) -> list[tuple[str, str]]:
    """Only each page's tier and path."""
    return _select(space, "tier, path", among, progress)


def _select(space: Workspace, columns: str, among: Collection[str], progress: Progress) -> list[tuple[Any, ...]]:
    space.require_initialised()
    condition = f"problem = '' AND tier IN {parts.among(among)}"

    def select(index: Index) -> list[tuple[Any, ...]]:
        query = f"SELECT {columns} FROM {index.rows('pages', condition)} ORDER BY path"
        return index.fetch(query) if index.totals.pages else []

    return with_index(space, select, unsaved={}, progress=progress)


def reindex(space: Workspace, *, force: bool, progress: Progress = iter) -> Indexed:
    if force:
        space.keep("index", lambda: Index(space.locations)).discard()
    count = len(list_paths(space, tiers.ALL, progress))
    index = space.keep("index", lambda: Index(space.locations))
    passed_over = scan(space.locations.vault).skipped
    _name_skipped(space, index, passed_over)
    return Indexed(count, skipped(index, passed_over))


def skipped(index: Index, passed_over: dict[str, str]) -> dict[str, str]:
    """The reason, by path, for each file that looks like a page and is not indexed."""
    unreadable = {entry.path: entry.problem for entry in index.entries("problem <> ''")}
    return dict(sorted(({clean(path): reason for path, reason in passed_over.items()} | unreadable).items()))


def _name_skipped(space: Workspace, index: Index, passed_over: dict[str, str]) -> None:
    reasons = list(skipped(index, passed_over).items())
    space.remarks += [f"Skipped {path}: {reason}." for path, reason in reasons[:10]]
    if len(reasons) > 10:
        space.remarks.append(f"Skipped {len(reasons) - 10} more. `akw doctor` names them all.")
