"""A search, from a query to hits."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING

from akw.base import clock, dates
from akw.base.errors import AkwError
from akw.capture.catch_up import catch_up
from akw.index import analyser
from akw.index.entry import Entry
from akw.index.filter import Narrowing, condition, named_for, of_project
from akw.index.index import Index, Progress
from akw.journal import drafts
from akw.markdown.page import Page, Unreadable
from akw.search import rank, snippets, term_weights, trust
from akw.search.hit import Hit
from akw.search.query import MAX_WORDS, Query, parse
from akw.search.rank import Ranked
from akw.search.refresh import with_index
from akw.workspace import Scope, Workspace

if TYPE_CHECKING:
    from akw.search.semantic.rank import Meaning

_CANDIDATES, _READ_CLOSELY = 30, 10


@dataclass
class Search:
    """One query on an index that has pages. `where` and `own_project` are SQL conditions on them."""

    index: Index
    query: Query
    where: str
    own_project: str = "false"
    without: Collection[str] = ()
    loosely: bool = True
    changed_files: Callable[[Entry], list[str]] = lambda _: []
    meaning: Meaning | None = None
    _pages: dict[str, Page | None] = field(default_factory=dict)

    @cached_property
    def weights(self) -> dict[str, term_weights.Weight]:
        return term_weights.weigh(self.index, self.query, loosely=self.loosely)

    def best(self, limit: int) -> list[Ranked]:
        """Pages past the first few dozen keep the order of their page scores, so a limit never changes the order."""
        index, query, where = self.index, self.query, self._condition()
        boosted = rank.boost(self.own_project, dates.periods_in(query.text, date.fromisoformat(clock.today())))
        wanted = max(limit, _CANDIDATES)
        is_checked = query.phrases or query.excluded
        fetched = index.totals.pages if is_checked else wanted + len(self.without)
        if not query.words:
            return self._passing(rank.newest(index, where=where, limit=fetched), limit)
        required = [term for phrase in query.phrases for term in _whole_words(phrase)]
        ranked = rank.by_page(index, self.weights, where=where, boosted=boosted, required=required, limit=fetched)
        ranked = self._passing(ranked, wanted)
        first, rest = ranked[:_CANDIDATES], ranked[_CANDIDATES:]
        for each in first:
            rank.add_best_passage(index, each, self.weights)
        first = rank.in_order(first)
        for each in first[:_READ_CLOSELY]:
            if page := self.page(each):
                rank.add_close_reading(each, page.text, query, self.weights)
        if self.meaning and not all(word.replaced_by for word in query.words):
            first = self._with_meaning(self.meaning, rank.in_order(first), where, boosted)
            taken = {each.page for each in first}
            rest = [each for each in rest if each.page not in taken]
        first = self._retired_last(first)
        for each in rest:
            rank.add_best_passage(index, each, self.weights)
            each.scores = {"page": min(each.scores["page"], first[-1].score / each.boost)}
        return (first + rest)[:limit]

    def hits(self, limit: int, *, explain: bool = False) -> list[Hit]:
        return [hit for each in self.best(limit) if (hit := self.hit(each, explain=explain))]

    def hit(self, ranked: Ranked, *, explain: bool = False) -> Hit | None:
        if (page := self.page(ranked)) is None:
            return None
        entry, (first, last, turn) = ranked.stored.entry, ranked.stored.place(ranked.passage)
        sought = {term: weight.page for term, weight in self.weights.items() if not weight.is_stop}
        snippet = snippets.cut(page, first, last, sought)
        return Hit(
            entry.path,
            entry.title,
            entry.summary,
            entry.tier,
            round(ranked.score, 4),
            snippet.text,
            snippet.line,
            entry.date,
            entry.project or None,
            entry.session_id or None,
            turn or None,
            snippet.matched,
            trust.trust(entry),
            trust.successors_in(self.index).get(entry.path),
            trust.is_expired(entry),
            bool(changed := self.changed_files(entry)),
            changed,
            self._explained(ranked) if explain else [],
        )

    def page(self, ranked: Ranked) -> Page | None:
        """None if it changed in the last moment."""
        path = ranked.stored.entry.path
        if path not in self._pages:
            try:
                self._pages[path] = self.index.page(path)
            except (FileNotFoundError, Unreadable):
                self._pages[path] = None
        return self._pages[path]

    def _with_meaning(self, model: Meaning, ranked: list[Ranked], where: str, boosted: str) -> list[Ranked]:
        from akw.search.semantic.rank import fuse

        index, pages = self.index, self.index.rows("pages")
        digests = dict(index.fetch(f"SELECT page, digest FROM {pages} WHERE {where}"))
        if not (close := model.closeness(self.query.text, digests, [each.page for each in ranked])):
            return ranked
        listed = f"page IN ({', '.join(map(str, [-1, *close.keys() - {each.page for each in ranked}]))})"
        scored = rank.by_page(index, self.weights, where=listed, boosted=boosted, required=[], limit=len(close))
        known = {each.page: each for each in scored}
        boosts = index.fetch(f"SELECT page, {boosted} FROM {pages} WHERE {listed}")
        others = self._passing([known.get(page) or Ranked(page, boost, {}) for page, boost in boosts], len(close))
        for each in others:
            rank.add_best_passage(index, each, self.weights)
        with_a_word = [each for each in others if each.page in known]
        return fuse(ranked + rank.in_order(with_a_word), [each for each in others if each.page not in known], close)

    def _retired_last(self, ranked: list[Ranked]) -> list[Ranked]:
        """A page that is superseded or expired counts half, and less than its successor."""
        successors, scores = trust.successors_in(self.index), {each.stored.entry.path: each.score for each in ranked}
        for each in ranked:
            entry = each.stored.entry
            if each.score and (entry.path in successors or trust.is_expired(entry)):
                score = min(each.score, scores.get(successors.get(entry.path, ""), each.score)) / 2
                each.scores["no longer current"] = (score - each.score) / each.boost
        return rank.in_order(ranked)

    def _condition(self) -> str:
        if not (unwanted := [analyser.terms(text)[0] for text in self.query.excluded if _is_one_word(text)]):
            return self.where
        having = self.index.rows("postings", term_weights.having(unwanted))
        return f"{self.where} AND page NOT IN (SELECT page FROM {having})"

    def _passing(self, ranked: list[Ranked], wanted: int) -> list[Ranked]:
        """The first pages that hold the query's phrases and are not left out, each with what is stored of it."""
        kept: list[Ranked] = []
        at, step = 0, wanted
        while at < len(ranked) and len(kept) < wanted:
            batch = ranked[at : at + step]
            at, step = at + step, min(step * 2, 1000)
            stored = self.index.stored([each.page for each in batch])
            for each in batch:
                each.stored = stored[each.page]
                if len(kept) < wanted and each.stored.entry.path not in self.without and self._has_phrases(each):
                    kept.append(each)
        return kept

    def _has_phrases(self, ranked: Ranked) -> bool:
        if not self._phrases:
            return True
        from akw.search.query import folded_for_phrases

        page = self.page(ranked)
        self._pages.clear()
        text = folded_for_phrases(f"{page.stem}\n{page.text}") if page else ""
        return all(is_in(text) == wanted for is_in, wanted in self._phrases)

    @cached_property
    def _phrases(self) -> list[tuple[Callable[[str], bool], bool]]:
        listed = [(phrase, True) for phrase in self.query.phrases]
        listed += [(text, False) for text in self.query.excluded if not _is_one_word(text)]
        if not listed:
            return []
        from akw.search.query import phrase_matcher

        return [(phrase_matcher(phrase), wanted) for phrase, wanted in listed]

    def _explained(self, ranked: Ranked) -> list[str]:
        from akw.search import rank

        return rank.reasons(self.index, ranked, self.weights, self.own_project)


def _is_one_word(text: str) -> bool:
    words = [word for chunk in text.split() for word in analyser.words(chunk)]
    return len(words) == 1 and not analyser.is_unspaced(words[0])


def _whole_words(phrase: str) -> list[str]:
    """Terms that any page with the phrase has. A compound may be written with other joints there."""
    return [analyser.terms(word)[0] for word in phrase.split() if word.isascii() and word.isalpha()]


DEFAULT_LIMIT = 10
_BY_DEFAULT = Narrowing()


def search_pages(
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
