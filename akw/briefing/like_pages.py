"""Which curated pages, and which notes of a source, match a request strongly enough for a pointer."""

import posixpath
import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from akw.briefing import filler, set_phrases
from akw.index import analyser, english, stopwords
from akw.markdown import sections
from akw.search import term_weights, trust
from akw.search.query import Word, written_words
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.search.term_weights import Count
from akw.vault import filenames, tiers

_PAGES_CONSIDERED = 10
_SHARE_OF_BEST = 0.7  # A page must score this much of the best.
_ASSUMED_PAGES = 500  # In a small vault every word is rare, so rarity is judged as if it had this many more pages.
_MOST_SPREAD = 2  # The assumed pages are taken to at most double the number of other notes that have a word.

# A word's weight is its rarity, times one of these.
_IN_TITLE = 1.3
_CODE_HALF = 0.75  # A name from code counts as two words, each of this weight.

# A match is strong if it has enough weight and covers enough of the prompt. Past `_SURE_WEIGHT`, a small part will do.
_ENOUGH_WEIGHT = 9.0
_ENOUGH_COVERED = 0.4
_SURE_WEIGHT = 15.0
_SURE_COVERED = 1 / 10
_SURE_COVERED_BY_NOTE = 1 / 7

_SHORT_NOTE_TERMS = 100  # A note this short says nothing in passing.
_USES_IN_PASSING = 2

_NAMED_TIERS = ("knowledge", tiers.SOURCE)  # The name of a skill or a role, such as Worker, is an ordinary word.
_NAMED_SHARE = 1 / 3  # The share of a page's name that a prompt has, times the share of the prompt which that is.
_NAMED_RARITY = 4.0
_WHERE_TO_LOOK = frozenset({"note", "vault"})  # As in "what do my notes say about…".


def judge(search: Search, best_first: list[Ranked], as_typed: str) -> list[Ranked]:
    """Those of the pages that are current, and match strongly or are named. `as_typed` is the request with its filler.

    A page that is named follows the best match whatever its score, since pages that mention it can outscore it.
    """
    if not best_first:
        return []
    telling = [word for word in search.query.words if stopwords.telling(word.written)]
    counts = term_weights.count(search.index, (term for word in telling for term in word.terms))
    matches = [_Match(search, ranked, as_typed, telling, counts) for ranked in best_first[:_PAGES_CONSIDERED]]
    strong = [match.ranked for match in matches if match.is_strong() and _is_current(search, match.ranked)]
    named = [match.ranked for match in matches if match.is_named() and _is_current(search, match.ranked)]
    strong = [ranked for ranked in strong if ranked.score >= _SHARE_OF_BEST * strong[0].score]
    return list({ranked.page: ranked for ranked in [*strong[:1], *named, *strong[1:]]}.values())


def _is_current(search: Search, ranked: Ranked) -> bool:
    entry = ranked.stored.entry
    if search.page(ranked) is None or filenames.is_conflict_copy(entry.path):
        return False
    return entry.path not in trust.successors_in(search.index) and not trust.is_expired(entry)


class _Shared(NamedTuple):
    """A term of the prompt that is in a page's title or best passage."""

    term: str
    weight: float
    is_plain: bool
    """Whether it is a whole, ordinary word."""


class _Match:
    """What a prompt and one page have in common.

    A source's notes are held to more than the vault's pages, since nobody chose them for an agent.
    """

    def __init__(
        self, search: Search, ranked: Ranked, as_typed: str, telling: list[Word], counts: dict[str, Count]
    ) -> None:
        self._search = search
        self.ranked = ranked
        self._as_typed = as_typed
        self._entry = ranked.stored.entry
        self._passages = ranked.stored.passages
        self._is_note = self._entry.tier == tiers.SOURCE
        self._words = {word.exact: word for word in telling if not self._is_a_version(word)}
        self._counts = counts
        self._in_title = self._terms_of(self._entry.title)
        self._best_passage = search.as_asked(self._passages[max(ranked.passage, 0)]).split()
        self._prompt_weight, self._shared = self._weigh()
        self._weight = sum(shared.weight for shared in self._shared)

    def is_strong(self) -> bool:
        return self._holds_much() and not self._is_in_passing() and not self._is_a_set_phrase()

    def is_named(self) -> bool:
        """Whether the prompt is little more than the page's title or file name. Then one word is enough."""
        if self._entry.tier not in _NAMED_TIERS:
            return False
        file_name = re.sub("[-_]", " ", posixpath.splitext(posixpath.basename(self._entry.path))[0])
        return self._is_mostly(self._entry.title) or self._is_mostly(file_name)

    def _is_mostly(self, name: str) -> bool:
        name_words = [word for word in written_words(name) if word.lower() not in stopwords.STOP]
        asked = self._words.keys() - _WHERE_TO_LOOK
        said = asked & self._terms_of(name)
        if 2 * len(said) < len(name_words) or sum(map(self._rarity, said)) < _NAMED_RARITY:
            return False
        share_of_name = len(said) / len(name_words)
        if share_of_name * len(said) >= _NAMED_SHARE * len(asked):
            return True
        if english.is_in(analyser.joined_terms(self._as_typed), is_ascii=False):
            return False
        # A short prompt in another language can pass for English, and so may still have its filler.
        subject = asked & self._terms_of(filler.without(self._as_typed))
        return said <= subject and share_of_name * len(said) >= _NAMED_SHARE * len(subject)

    def _holds_much(self) -> bool:
        """Whether the page holds much of what is particular in the prompt, and not by one ordinary word."""
        if len(self._shared) < 2:
            return False
        covers_enough = self._weight >= _ENOUGH_WEIGHT and self._weight >= _ENOUGH_COVERED * self._prompt_weight
        sure_covered = _SURE_COVERED_BY_NOTE if self._is_note else _SURE_COVERED
        return covers_enough or self._weight >= _SURE_WEIGHT + sure_covered * self._prompt_weight

    def _is_in_passing(self) -> bool:
        """Whether a longer note has only ordinary words of the prompt, none in its title, and those count for little.

        They do if the note dwells on none of them, or if they are only two and most of the prompt is something else.
        """
        if not self._is_note or self._uses.total() <= _SHORT_NOTE_TERMS:
            return False
        if any(shared.term in self._in_title or not shared.is_plain for shared in self._shared):
            return False
        if len(self._shared) == 2 and 2 * self._weight < self._prompt_weight:
            return True
        return all(self._uses[shared.term] <= _USES_IN_PASSING for shared in self._shared)

    def _is_a_set_phrase(self) -> bool:
        """Whether the prompt only says what the page says by the way, as a letter does its greeting."""
        if not self._is_note and filler.is_english(self._as_typed):  # There it is more often an error's words.
            return False
        if not all(shared.is_plain for shared in self._shared):
            return False
        terms = {shared.term for shared in self._shared}
        if not set_phrases.is_echo(self._as_typed, self._best_passage, terms):
            return False
        is_repeated = all(self._uses[term] > 1 for term in terms)
        return not is_repeated and terms.isdisjoint(self._in_title | self._in_headings())

    def _weigh(self) -> tuple[float, list[_Shared]]:
        """The weight of all the prompt's telling words, and those that are in the page's title or best passage."""
        on_page = self._in_title.union(self._best_passage)
        prompt_weight = 0.0
        shared = []
        for exact, word in self._words.items():
            rarity = self._rarity(exact)
            if analyser.is_unspaced(word.written):  # It is a whole clause, so each pair of characters is half a word.
                pairs = [term for term in word.terms if len(term) == 2]
                prompt_weight += rarity * len(pairs) / 2
                shared += [_Shared(pair, rarity / 2, is_plain=False) for pair in pairs if pair in on_page]
                continue
            prompt_weight += rarity
            if exact not in on_page:
                continue
            is_code = not word.written.isalpha() or (len(word.terms) > 1 and word.written[0].islower())
            if is_code:
                shared += [_Shared(exact, rarity * _CODE_HALF, is_plain=False)] * 2
            else:
                shared.append(_Shared(exact, rarity * _IN_TITLE if exact in self._in_title else rarity, is_plain=True))
        return prompt_weight, shared

    def _rarity(self, term: str) -> float:
        """How rare a term is. Among few notes, one that several have is taken to be in some assumed pages as well."""
        pages = self._search.index.totals.pages
        having, _ = self._counts.get(term, (1, 0))
        spread = min(max(_ASSUMED_PAGES / pages, 1), _MOST_SPREAD) if self._is_note else 1
        return term_weights.rarity(1 + (having - 1) * spread, pages + _ASSUMED_PAGES)

    def _is_a_version(self, word: Word) -> bool:
        """Whether a word is a number that counts for nothing. One in a note is seldom of the same program."""
        return self._is_note and word.exact.replace(".", "").isdecimal()

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(self._search.as_asked("".join(self._passages)).split())

    def _in_headings(self) -> set[str]:
        page = self._search.page(self.ranked)
        return self._terms_of(" ".join(heading.text for heading in sections.headings(page))) if page else set()

    def _terms_of(self, text: str) -> set[str]:
        return set(self._search.as_asked(f" {analyser.joined_terms(text)}").split())
