"""One query run against the index: the stages of ranking in order, and the hits that come of them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from akw.base import clock, dates
from akw.index import analyser
from akw.index.entry import Entry
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Index
from akw.markdown.page import Page, Unreadable
from akw.search import rank, snippets, term_weights, trust
from akw.search.hit import Hit
from akw.search.query import Query
from akw.search.rank import Ranked

if TYPE_CHECKING:
    from akw.search.semantic.rank import Meaning

_CANDIDATES, _READ_CLOSELY = 30, 10


@dataclass
class Search:
    """One query on an index that has pages. The pages of `own_project` rank a little higher."""

    index: Index
    query: Query
    wanted: PageFilter
    own_project: OfProject | None = None
    without: Collection[str] = ()
    loosely: bool = True
    changed_files: Callable[[Entry], list[str]] = lambda _: []
    meaning: Meaning | None = None
    _pages: dict[str, Page | None] = field(default_factory=dict)

    @cached_property
    def weights(self) -> dict[str, term_weights.Weight]:
        return term_weights.weigh(self.index, self.query, loosely=self.loosely)

    def best(self, limit: int) -> list[Ranked]:
        """The best pages. Those past the first few dozen keep their order by page score, whatever the limit."""
        return self.index.read(lambda: self._best(limit))

    def _best(self, limit: int) -> list[Ranked]:
        index, query, where = self.index, self.query, self._condition()
        boosted = rank.boost(self._is_own, dates.periods_in(query.text, date.fromisoformat(clock.today())))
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
        def find() -> list[Hit]:
            found = (self.hit(ranked, explain=explain) for ranked in self.best(limit))
            return [hit for hit in found if hit]

        return self.index.read(find)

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
                self._pages[path] = self.index.page(ranked.stored)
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

    @property
    def _is_own(self) -> str:
        return self.own_project.sql() if self.own_project else "false"

    def _condition(self) -> str:
        if not (unwanted := [analyser.terms(text)[0] for text in self.query.excluded if _is_one_word(text)]):
            return self.wanted.sql()
        having = self.index.rows("postings", term_weights.having(unwanted))
        return f"{self.wanted.sql()} AND page NOT IN (SELECT page FROM {having})"

    def _passing(self, ranked: list[Ranked], wanted: int) -> list[Ranked]:
        """The first pages that hold the query's phrases and are not left out, each with what is stored of it."""
        kept: list[Ranked] = []
        at, step = 0, wanted
        while at < len(ranked) and len(kept) < wanted:
            batch = ranked[at : at + step]
            at, step = at + step, min(step * 2, 1000)
            stored = self.index.records([each.page for each in batch])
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

        return rank.reasons(self.index, ranked, self.weights, self._is_own)


def _is_one_word(text: str) -> bool:
    words = [word for chunk in text.split() for word in analyser.words(chunk)]
    return len(words) == 1 and not analyser.is_unspaced(words[0])


def _whole_words(phrase: str) -> list[str]:
    """Terms that any page with the phrase has. A compound may be written with other joints there."""
    return [analyser.terms(word)[0] for word in phrase.split() if word.isascii() and word.isalpha()]
