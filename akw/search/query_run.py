"""One query run against the index: the stages of ranking in order, and the hits that come of them."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from akw.base import clock, dates
from akw.base.source import name_in
from akw.index import analyser
from akw.index.entry import Entry
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Index
from akw.index.parts import among
from akw.index.record import Place
from akw.markdown.page import Page, Unreadable
from akw.search import rank, sessions_meant, snippets, term_weights, trust, turn_fate
from akw.search.hit import Hit
from akw.search.postings import having
from akw.search.query import Query, folded_for_phrases, phrase_matcher, written_words
from akw.search.rank import Ranked
from akw.vault import session_page, tiers

if TYPE_CHECKING:
    from akw.search.semantic.rank import Meaning

_CANDIDATES = 30  # How many of the best pages are ranked again by their passages.
_READ_CLOSELY = 10  # How many of those are then read from disk.
_OBSERVED_CUT = 0.25
_MAX_RECORDS_AT_ONCE = 1000
_READ_TO_COUNT = 100  # How many pages are read, beyond those shown, to count the hits of a phrase.


@dataclass(frozen=True)
class Window:
    """Some of a query's hits, and how many it has in all."""

    hits: list[Hit] = field(default_factory=list)
    total: int = 0
    is_exact: bool = True
    """False if pages were left unread that may have the query's phrases, so that there may be more."""


@dataclass
class Search:
    """One query on an index that has pages."""

    index: Index
    query: Query
    wanted: PageFilter
    own_project: OfProject | None = None
    """The pages of this project rank a little higher."""
    without: Collection[str] = ()
    """The paths of pages to leave out."""
    loosely: bool = True
    """Whether near spellings and synonyms may stand in for a word."""
    changed_files: Callable[[Entry], list[str]] = lambda _: []
    """Gives the files that a page cites and that have changed."""
    meaning: Meaning | None = None
    meant: sessions_meant.Meant | None = None
    """The earlier sessions that the query refers to. They come first."""
    _pages: dict[str, Page | None] = field(default_factory=dict)
    _has_phrases: dict[str, bool] = field(default_factory=dict)

    @cached_property
    def weights(self) -> dict[str, term_weights.Weight]:
        return term_weights.weigh(self.index, self.query, loosely=self.loosely)

    @cached_property
    def _sought(self) -> dict[str, term_weights.Weight]:
        """The terms that are worth showing in a hit."""
        return {term: weight for term, weight in self.weights.items() if weight.synonym_of or not weight.is_stop}

    @cached_property
    def _own_forms(self) -> dict[str, str]:
        return {term: weight.synonym_of for term, weight in self.weights.items() if weight.is_another_form}

    def as_asked(self, terms: str) -> str:
        """Terms with spaces around them, with the query's own term in place of each other form of it."""
        for form, own in self._own_forms.items():
            terms = terms.replace(f" {form} ", f" {own} ")
        return terms

    def best(self, limit: int) -> list[Ranked]:
        """The best pages. Those past the first few dozen keep their order by page score, whatever the limit."""
        return self.index.read(lambda: self._best(limit))

    def hits(self, limit: int, *, explain: bool = False) -> list[Hit]:
        """The best pages as hits. With `explain`, each says what earned its score."""

        def find() -> list[Hit]:
            found = (self.hit(ranked, explain=explain) for ranked in self.best(limit))
            return [hit for hit in found if hit]

        return self.index.read(find)

    def window(self, start: int, size: int, *, count_all: bool = False) -> Window:
        """The hits from position `start` on. Windows of one size never overlap, and together hold every hit.

        Only reading a page tells whether it has a phrase, so such a count stops early unless `count_all` is set.
        """

        def find() -> Window:
            first = self._best(size)
            taken = {each.page for each in first}
            rest = [each for each in self._every() if each.page not in taken] if len(first) == size else []
            is_exact = True
            if self._required_phrases or self._excluded_phrases:
                enough = len(rest) + 1 if count_all or len(rest) <= _READ_TO_COUNT else start + 1
                rest = self._passing(rest, enough)
                is_exact = len(rest) < enough
            shown = self._passing([*first, *rest][start : start + size], size)
            for each in shown:
                if self.query.words and each.page not in taken:
                    rank.add_best_passage(self.index, each, self.weights)
            return Window([hit for hit in map(self.hit, shown) if hit], len(first) + len(rest), is_exact)

        return self.index.read(find)

    def hit(self, ranked: Ranked, *, explain: bool = False) -> Hit | None:
        """Make the hit for a ranked page, or None if the page can no longer be read."""
        page = self.page(ranked)
        if page is None:
            return None
        entry = ranked.stored.entry
        place, date = self._place_and_day(ranked, page)
        snippet = snippets.cut(page, place, {term: weight.page for term, weight in self._sought.items()})
        changed = self.changed_files(entry)
        fate = turn_fate.fate_of(page, place.turn)
        return Hit(
            path=entry.path,
            title=entry.title,
            summary=entry.summary,
            tier=entry.tier,
            score=round(ranked.score, 4),
            snippet=snippet.text,
            line=snippet.line,
            date=date,
            project=entry.project or None,
            session_id=entry.session_id or None,
            turn=place.turn or None,
            matched=snippet.matched,
            trust=trust.level_of(entry),
            successor=trust.successors_in(self.index).get(entry.path),
            expired=trust.is_expired(entry),
            stale=bool(changed),
            changed_files=changed,
            scripted=entry.scripted,
            rolled_back=fate.is_undone,
            correction=fate.correction,
            correction_turn=fate.correction_turn,
            source=name_in(entry.path),
            why=self._reasons(ranked) if explain else [],
        )

    def page(self, ranked: Ranked) -> Page | None:
        """Read a ranked page. Returns None if it was deleted or became unreadable in the last moment."""
        path = ranked.stored.entry.path
        if path not in self._pages:
            try:
                self._pages[path] = self.index.page(ranked.stored)
            except (FileNotFoundError, Unreadable):
                self._pages[path] = None
        return self._pages[path]

    def _reasons(self, ranked: Ranked) -> list[str]:
        from akw.search.explain import reasons

        return reasons(self.index, ranked, self.weights, self._own_project_sql)

    def _place_and_day(self, ranked: Ranked, page: Page) -> tuple[Place, str]:
        """Where a hit points, and its day. If a time is asked for, a session's turns of that time come first."""
        stored = ranked.stored
        span = self.wanted.span or (self.meant.span if self.meant else None)
        times = session_page.turn_times(page) if span else {}
        then = {turn: time for turn, time in times.items() if span and span[0] <= time < span[1]}
        if not then:
            return self._place(ranked), stored.entry.date
        place = self._place(ranked)
        if len(then) < len(times) and place.turn not in then:
            place = self._place_among(ranked, then) or place
        return place, clock.local_day(then.get(place.turn) or min(then.values()))

    def _place(self, ranked: Ranked) -> Place:
        shows_words = ranked.said >= 0 and not self.query.is_an_error
        return ranked.stored.place(ranked.said if shows_words else ranked.passage)

    def _place_among(self, ranked: Ranked, turns: Collection[int]) -> Place | None:
        """The best place in these turns, or None if the words that were sought are only in others."""
        places = ranked.stored.all_places()
        passages = zip(places, ranked.stored.passages, strict=False)
        narrowed = Ranked(ranked.page, ranked.boost, {})
        narrowed.stored = replace(
            ranked.stored, passages=[terms if at.turn in turns else " " for at, terms in passages]
        )
        rank.add_best_passage(self.index, narrowed, self._sought)
        if narrowed.passage >= 0:
            return self._place(narrowed)
        if ranked.passage >= 0 and (self.meant is None or self.meant.has_subject):
            return None
        return next((place for place in places if place.turn in turns), None)

    def _best(self, limit: int) -> list[Ranked]:
        if not self.index.totals.pages:  # The index healed, and its deadline left no time to fill it again.
            return []
        where = self._condition()
        wanted = max(limit, _CANDIDATES)
        fetched = wanted + len(self.without)
        if self.query.phrases or self.query.excluded:  # Any number of pages may fail these once they are read.
            fetched = self.index.totals.pages
        if not self.query.words:
            return self._passing(rank.newest(self.index, where=where, limit=fetched), limit)

        boosted = self._boost()
        required = self._required
        ranked = rank.by_page(self.index, self.weights, where=where, boosted=boosted, required=required, limit=fetched)
        ranked = self._passing(ranked, wanted)

        first = self._look_closer(ranked[:_CANDIDATES])
        if self.meaning and not all(word.replaced_by for word in self.query.words):
            first = self._with_meaning(self.meaning, rank.in_order(first), where, boosted)
        first = self._retired_last(first)
        ranked = first + self._placed_after(first, ranked[_CANDIDATES:])
        if self.meant:
            ranked = self._meant_first(self.meant, ranked, where, boosted, limit)
        return ranked[:limit]

    def _every(self) -> list[Ranked]:
        """Every page that the index takes for a hit, by page score alone. Their records are not filled in."""
        where = self._condition()
        if self.without:
            where += f" AND path NOT IN {among(self.without)}"
        limit = self.index.totals.pages
        if not self.query.words:
            return rank.newest(self.index, where=where, limit=limit)
        boosted = self._boost()
        ranked = rank.by_page(
            self.index, self.weights, where=where, boosted=boosted, required=self._required, limit=limit
        )
        if self.meant and not (self.meant.has_subject and self.meant.span):  # They need have no word of the query.
            found = {each.page for each in ranked}
            ranked += [Ranked(page, 1, {}) for page in self._pages_meant(self.meant, where) if page not in found]
        return ranked

    def _boost(self) -> str:
        now = clock.now()
        periods = [] if self.query.is_an_error else dates.periods_in(self.query.text, dates.local_day(now))
        recent = dates.recent_in(self.query.text.lower(), now) if periods else None
        return rank.boost(self._own_project_sql, periods, recent[1] if recent else None)

    def _meant_first(
        self, meant: sessions_meant.Meant, ranked: list[Ranked], where: str, boosted: str, limit: int
    ) -> list[Ranked]:
        """Put the sessions that are meant first: those on the query's subject, or all of them if it has none."""
        if self.without:
            where += f" AND path NOT IN {among(self.without)}"
        pages = self._pages_meant(meant, where)
        found = {each.page: each for each in ranked}
        if meant.has_subject and meant.span:
            chosen = [each for each in ranked if each.page in pages]
        else:
            then = self.index.rows("pages", meant.among(PageFilter()).sql())
            boosts = dict(self.index.fetch(f"SELECT page, {boosted} FROM {then}"))
            chosen = self._passing([found.get(page) or Ranked(page, boosts[page], {}) for page in pages], limit)
        top = max((each.score for each in ranked), default=1)
        for each in chosen:
            each.scores["the session meant"] = (top - each.score) / each.boost
        taken = {each.page for each in chosen}
        return chosen + [each for each in ranked if each.page not in taken]

    def _pages_meant(self, meant: sessions_meant.Meant, where: str) -> list[int]:
        """The pages of the sessions that are meant. They are the caller's project's, if it has any of that time."""
        where = f"{where} AND {meant.among(PageFilter()).sql()}"
        own = sessions_meant.pages_of(self.index, meant, f"{where} AND {self._own_project_sql}")
        return own or sessions_meant.pages_of(self.index, meant, where)

    def _look_closer(self, candidates: list[Ranked]) -> list[Ranked]:
        """Add each candidate's best passage to its score, and then a close reading for the best of them."""
        for each in candidates:
            rank.add_best_passage(self.index, each, self.weights)
        candidates = rank.in_order(candidates)
        for each in candidates[:_READ_CLOSELY]:
            if page := self.page(each):
                rank.add_close_reading(each, page.text, self.query, self.weights)
                # It repeats an error in its title and summary, and so would outrank the sessions that it is made from.
                if each.stored.entry.tier in tiers.REVIEWED and page.get("evidence") == "observed":
                    each.scores["observed, not yet accepted"] = -_OBSERVED_CUT * sum(each.scores.values())
        return candidates

    def _with_meaning(self, meaning: Meaning, ranked: list[Ranked], where: str, boosted: str) -> list[Ranked]:
        """Add closeness in meaning to the scores, and bring in the closest pages that keywords did not find."""
        from akw.search.semantic.rank import fuse

        pages = self.index.rows("pages")
        digests = dict(self.index.fetch(f"SELECT page, digest FROM {pages} WHERE {where}"))
        candidates = [each.page for each in ranked]
        close = meaning.closeness(self.query.text, digests, candidates)
        if not close:
            return ranked
        new_ids = ", ".join(map(str, close.keys() - set(candidates)))
        is_new = f"page IN ({new_ids})" if new_ids else "false"
        scored = rank.by_page(self.index, self.weights, where=is_new, boosted=boosted, required=[], limit=len(close))
        by_keyword = {each.page: each for each in scored}
        boosts = self.index.fetch(f"SELECT page, {boosted} FROM {pages} WHERE {is_new}")
        others = [by_keyword.get(page) or Ranked(page, boost, {}) for page, boost in boosts]
        others = self._passing(others, len(close))
        for each in others:
            rank.add_best_passage(self.index, each, self.weights)
        with_a_word = [each for each in others if each.page in by_keyword]
        without_a_word = [each for each in others if each.page not in by_keyword]
        return fuse(ranked + rank.in_order(with_a_word), without_a_word, close)

    def _retired_last(self, ranked: list[Ranked]) -> list[Ranked]:
        """Put pages in order. One that is superseded or expired counts half, and less than its successor."""
        successors = trust.successors_in(self.index)
        scores = {each.stored.entry.path: each.score for each in ranked}
        for each in ranked:
            entry = each.stored.entry
            if each.score and (entry.path in successors or trust.is_expired(entry)):
                successor_score = scores.get(successors.get(entry.path, ""), each.score)
                lowered = min(each.score, successor_score) / 2
                each.scores["no longer current"] = (lowered - each.score) / each.boost
        return rank.in_order(ranked)

    def _placed_after(self, first: list[Ranked], rest: list[Ranked]) -> list[Ranked]:
        """The rest of the pages, each with its best passage found, and a score no higher than any of the first."""
        taken = {each.page for each in first}
        rest = [each for each in rest if each.page not in taken]
        for each in rest:
            rank.add_best_passage(self.index, each, self.weights)
            each.scores = {"page": min(each.scores["page"], first[-1].score / each.boost)}
        return rest

    @property
    def _own_project_sql(self) -> str:
        return self.own_project.sql() if self.own_project else "false"

    @property
    def _required(self) -> list[str]:
        """The terms that a page must have, if it is to have the query's phrases."""
        return [term for phrase in self.query.phrases for term in _whole_words(phrase)]

    def _condition(self) -> str:
        """SQL for the pages that are wanted and have no excluded word. Excluded phrases are left to `_passing`."""
        unwanted = [analyser.terms(text)[0] for text in self.query.excluded if _is_one_word(text)]
        if not unwanted:
            return self.wanted.sql()
        postings = self.index.rows("postings", having(unwanted))
        return f"{self.wanted.sql()} AND page NOT IN (SELECT page FROM {postings})"

    def _passing(self, ranked: list[Ranked], wanted: int) -> list[Ranked]:
        """The first pages that meet the query's phrases and are not left out, each with its record filled in."""
        kept: list[Ranked] = []
        start = 0
        batch_size = wanted
        while start < len(ranked) and len(kept) < wanted:
            batch = ranked[start : start + batch_size]
            records = self.index.records([each.page for each in batch])
            for each in batch:
                each.stored = records[each.page]
                if len(kept) < wanted and each.stored.entry.path not in self.without and self._meets_phrases(each):
                    kept.append(each)
            start += batch_size
            batch_size = min(batch_size * 2, _MAX_RECORDS_AT_ONCE)
        return kept

    def _meets_phrases(self, ranked: Ranked) -> bool:
        """Whether a page has every phrase of the query, and none that is excluded."""
        if not self._required_phrases and not self._excluded_phrases:
            return True
        path = ranked.stored.entry.path
        if path not in self._has_phrases:
            self._has_phrases[path] = self._read_for_phrases(ranked)
        return self._has_phrases[path]

    def _read_for_phrases(self, ranked: Ranked) -> bool:
        page = self.page(ranked)
        self._pages.clear()  # The whole vault may pass through here.
        text = folded_for_phrases(f"{page.stem}\n{page.text}") if page else ""
        has_required = all(is_in(text) for is_in in self._required_phrases)
        return has_required and not any(is_in(text) for is_in in self._excluded_phrases)

    @cached_property
    def _required_phrases(self) -> list[Callable[[str], bool]]:
        return [phrase_matcher(phrase) for phrase in self.query.phrases]

    @cached_property
    def _excluded_phrases(self) -> list[Callable[[str], bool]]:
        return [phrase_matcher(text) for text in self.query.excluded if not _is_one_word(text)]


def _is_one_word(text: str) -> bool:
    words = written_words(text)
    return len(words) == 1 and not analyser.is_unspaced(words[0])


def _whole_words(phrase: str) -> list[str]:
    """The terms that any page with the phrase has. A compound may be written with other joints there."""
    return [analyser.terms(word)[0] for word in phrase.split() if word.isascii() and word.isalpha()]
