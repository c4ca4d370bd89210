"""Which earlier sessions are about the same thing as a request.

The sessions of one project share its paths, commands and terms, and a long request shares many words with any of them.
So a word counts by its rarity in the project, and a session by how much of it is about those words.
"""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from akw.briefing import set_phrases
from akw.briefing.request import OPENING_CHARS
from akw.index import analyser, stopwords
from akw.index.filter import PageFilter
from akw.markdown.page import Page
from akw.search import query, rank, term_weights, turn_fate
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.vault import session_page

ENOUGH = 1.0
"""The likeness at which a session is worth a pointer."""

# A word of the request counts for more the earlier it stands.
_TOPIC_CHARS = 100
_START_CHARS = 600
_IN_TOPIC, _IN_START, _IN_OPENING = 2.5, 1.5, 0.5

_ASSUMED_SESSIONS = 15  # Among a few sessions no word is common yet, so rarity is judged as if with these more.
_SAME_SUBJECT = 0.37  # The overlap that makes a likeness of 1.
_REQUEST_POWER = 1.25
_SESSION_POWER = 0.5

# One passage answers a request if it has this share of the request's weight, and as much as so many unique words.
_ANSWER_SHARE = 0.75
_ANSWER_WORDS = 2.5

# In `akw watch`, the same sessions come up for prompt after prompt.
_TEXTS_REMEMBERED = 500
_SESSIONS_REMEMBERED = 150
_LONGEST_REMEMBERED = 150_000  # Characters.


@dataclass
class Like:
    """A session's page, and how like the request it is."""

    ranked: Ranked
    likeness: float


def judge(search: Search, candidates: list[Ranked], among: PageFilter, *, least: float) -> list[Like]:
    """The candidates that have at least this likeness, best first. Rarity is judged `among` the project's sessions.

    Turns that were rolled back count for nothing, and no candidate is left pointing at one.
    """
    if not candidates:
        return []
    shares = _shares(search.query.text)
    titles = {term for ranked in candidates for term in _terms(ranked.stored.entry.title)}
    total, having = term_weights.count_among(search.index, {*shares, *titles}, among)
    total += _ASSUMED_SESSIONS
    rarity = {term: math.log(total / (having.get(term, 0) + 1)) / math.log(total) for term in {*shares, *titles}}
    subject = _Subject(search, {term: share * rarity[term] for term, share in shares.items()}, rarity)
    found = []
    for ranked in candidates:
        likeness = subject.likeness(ranked)
        page = search.page(ranked) if likeness >= least else None
        if page is None or not is_answered(page):
            continue
        if _drop_undone(search, ranked, page):
            likeness = subject.likeness(ranked)
        if likeness >= least:
            found.append(Like(ranked, likeness))
    return sorted(found, key=lambda like: -like.likeness)


def shares_a_subject(search: Search, ranked: Ranked, as_typed: str) -> bool:
    """Whether a session has more in common with a request than set phrases. English needs no such test."""
    page = search.page(ranked)
    if page is None or not session_page.is_captured(page):
        return True
    sought = _terms(search.query.text)
    return any(
        len(sought.intersection(search.as_asked(f" {analyser.joined_terms(text)}").split())) >= enough
        for text, enough in set_phrases.subject_texts(page, as_typed)
    )


def is_answered(page: Page) -> bool:
    """Whether a page has more than requests: a reply, a plan, a summary or a changed file."""
    if not session_page.is_captured(page) or session_page.changed_files(page):
        return True
    authors = {said.author for said in session_page.messages(page) if said.text}
    return not authors.isdisjoint((session_page.AGENT, session_page.SUMMARY))


def _drop_undone(search: Search, ranked: Ranked, page: Page) -> bool:
    """Empty the passages of rolled-back turns, and find the best one again. Returns whether there were any."""
    undone = turn_fate.undone_turns(page)
    if not undone:
        return False
    stored = ranked.stored
    stored.passages = [" " if stored.place(at).turn in undone else terms for at, terms in enumerate(stored.passages)]
    ranked.passage = -1
    rank.add_best_passage(search.index, ranked, search.weights)
    return True


@dataclass
class _Subject:
    search: Search
    weights: dict[str, float]
    rarity: dict[str, float]
    """From 0 for a word of every session, to 1 for a word of none."""

    def likeness(self, ranked: Ranked) -> float:
        passages = list(map(self.search.as_asked, ranked.stored.passages))
        terms = "".join(passages)
        uses, length = _remembered_uses(terms) if len(terms) < _LONGEST_REMEMBERED else _uses(terms)
        if not self._has_two_words(uses):
            return 0
        likeness = self._overlap(uses, length) * (1 + self._share_of_title(ranked.stored.entry.title)) / _SAME_SUBJECT
        if likeness < ENOUGH and self._is_answered_by(passages[max(ranked.passage, 0)]):
            return ENOUGH
        return likeness

    @cached_property
    def _at_start(self) -> frozenset[str]:
        return _terms(self.search.query.text[:_START_CHARS])

    def _has_two_words(self, uses: Counter[str]) -> bool:
        """One ordinary word in common is chance. A name from code has several terms, and so is enough."""
        return len(self.weights.keys() & uses.keys()) >= 2

    def _overlap(self, uses: Counter[str], length: float) -> float:
        """Like a cosine of the two texts, but harder on a long request and easier on a long session."""
        shared = [term for term in self.weights if term in uses]
        product = sum(self.weights[term] * self.rarity[term] * _damped(uses[term]) for term in shared)
        return product / math.pow(math.hypot(*self.weights.values()), _REQUEST_POWER) / math.pow(length, _SESSION_POWER)

    def _share_of_title(self, title: str) -> float:
        """How much of a session's title the start of the request repeats."""
        terms = _terms(title)
        repeated = terms & self._at_start
        return sum(self.rarity[term] for term in repeated) / sum(self.rarity[term] for term in terms) if repeated else 0

    def _is_answered_by(self, passage: str) -> bool:
        """Whether one passage has nearly all of a pointed question or an error, whatever else its session was about."""
        shared = [term for term in self.weights if f" {term} " in passage]
        is_covered = sum(self.weights[term] for term in shared) >= _ANSWER_SHARE * sum(self.weights.values())
        return is_covered and sum(self.rarity[term] for term in shared) >= _ANSWER_WORDS


def _shares(request: str) -> dict[str, float]:
    """What each term of a request counts for, by where it first stands."""
    opening = request[:OPENING_CHARS]
    topic = next(filter(stopwords.telling, opening.split("\n")), "")[:_TOPIC_CHARS]
    shares = dict.fromkeys(_terms(opening), _IN_OPENING)
    shares |= dict.fromkeys(shares.keys() & _terms(opening[:_START_CHARS]), _IN_START)
    return shares | dict.fromkeys(shares.keys() & _terms(topic), _IN_TOPIC)


def _uses(terms: str) -> tuple[Counter[str], float]:
    """How often a session uses each of its terms, and the length of that as a vector."""
    uses = Counter(terms.split())
    return uses, math.hypot(*map(_damped, uses.values()))


_remembered_uses = lru_cache(_SESSIONS_REMEMBERED)(_uses)


@cache
def _damped(uses: int) -> float:
    """What so many uses of a term count for."""
    return 1 + math.log(uses)


@lru_cache(_TEXTS_REMEMBERED)
def _terms(text: str) -> frozenset[str]:
    """The terms of a text that could name a subject."""
    words = [word for word in query.written_words(text) if stopwords.telling(word)]
    terms = {term for word in words for term in analyser.word_terms(word)}
    return frozenset(term for term in terms if len(term) > 1 and not term.isdecimal() and not stopwords.is_common(term))
