"""Keyword scores. Every page gets BM25F in SQL; the best get their best passage, and the very best a close reading."""

import itertools
import re
from collections.abc import Set
from dataclasses import dataclass, field
from functools import lru_cache

from akw.base.dates import Period, Span, span_of
from akw.index.filter import PageFilter, has_minute_in
from akw.index.index import Index
from akw.index.parts import among
from akw.index.record import Record
from akw.search.postings import having, postings_of
from akw.search.query import Query
from akw.search.term_weights import Weight
from akw.vault import tiers

CURATED_BOOST = 1.1
OWN_PROJECT_BOOST = 1.05
SCRIPTED_FACTOR = 0.5

# In BM25, K1 is how slowly repeats of a term stop counting, and B is how much length counts against a text.
_PAGE_K1 = 2.0
_PAGE_B = 0.95
_PASSAGE_K1 = 1.0
_PASSAGE_B = 0.5

_FIELD_WEIGHTS = {"title": 3.0, "labels": 1.5, "context": 1.0, "lead": 2.0}
"""What one use of a term counts for in each of `columns.TEXT_FIELDS`, where a use in the body counts for about 1."""
# Repeats of a term soon stop counting, so where it stands adds a share of its worth beside them.
_IN_TITLE_BONUS = 0.2
_AS_LABEL_BONUS = 0.5
_PASSAGE_SHARE = 0.4
_TOGETHER_SHARE = 0.15
_SPELLING_SHARE = 0.05
_NEAR_TERMS = 2  # Two terms stand together if they are at most this far apart.
_SAID_SHARE = 0.5  # What was said is shown in place of a command if it has this share of its score.
_WORTH_A_SPLIT = 16  # Terms. Fewer are quicker looked for one by one.
_PASSAGES_REMEMBERED = 3_000  # In `akw watch`, a project's sessions come up for prompt after prompt.
_MAX_TRIES = 200  # How many places in a page are tried for a word's exact spelling.

# People talk of a day for longer after it than before it.
_DAYS_AFTER = 10
_DAYS_BEFORE = 2
_RAN_THEN_BOOST = 3

_JOINED_BEFORE = re.compile(r".?\w|\w[-./]", re.DOTALL)
_JOINED_AFTER = re.compile(r"[-./]?\w")


@dataclass
class Ranked:
    """A page on its way through the stages of ranking."""

    page: int
    boost: float
    scores: dict[str, float]
    """The parts of its score, by what earned each."""
    stored: Record = field(init=False)
    """Its record, which is fetched only once the page is among the best."""
    passage: int = -1
    """The number of its best passage, or -1 if none has a term of the query."""
    said: int = -1
    """The number of its best passage that is no file, command or error, or -1 if none comes near the best."""
    passages_with: dict[int, Set[str]] = field(default_factory=dict)
    """The query's terms in each passage that has any, by its number."""

    @property
    def score(self) -> float:
        return round(sum(self.scores.values()) * self.boost, 6)


def boost(own_project: str, periods: list[Period], span: Span | None) -> str:
    """SQL for what a page's score is multiplied by.

    `own_project` is a condition. `span` is the query's time on the user's clock, if it is one such as "yesterday".
    """
    # Here and below, `e0` makes DuckDB take a number as a float and not as a decimal.
    factors = [
        f"if(trusted OR tier IN {among(tiers.CURATED)}, {CURATED_BOOST}e0, 1)",
        f"if({own_project}, {OWN_PROJECT_BOOST}e0, 1)",
        f"if(scripted, {SCRIPTED_FACTOR}e0, 1)",
    ]
    if periods:
        gaps = ", ".join(
            f"greatest((day - {last.toordinal()}) / {_DAYS_AFTER}, ({first.toordinal()} - day) / {_DAYS_BEFORE}, 0)"
            for first, last in periods
        )
        # `day` is a day in UTC, so it only says how far off a page is. Its minutes say whether it is of that time.
        is_then = has_minute_in([span_of(first.isoformat(), last.isoformat()) for first, last in periods])
        gap = f"if(minutes = '', least({gaps}), if({is_then}, 0, greatest(least({gaps}), {1 / _DAYS_AFTER})))"
        ran_then = PageFilter(during=span).sql() if span else "false"
        factors.append(f"if({ran_then}, {_RAN_THEN_BOOST}, 1 + pow(1 + {gap}, -2))")
    return " * ".join(factors)


def by_page(
    index: Index, weights: dict[str, Weight], *, where: str, boosted: str, required: list[str], limit: int
) -> list[Ranked]:
    """The best pages that meet a condition, and have each required term and one that is no stop word."""
    telling = [term for term, weight in weights.items() if not weight.is_stop]
    if not telling:
        return []
    tests = [f"bool_or({having([term])})" for term in required if term in weights]
    terms = [*telling, *(term for term, weight in weights.items() if weight.is_stop)]
    if len(telling) < len(terms):
        tests.append(f"min(position) < {len(telling)}")

    average_size = max(index.totals.terms / index.totals.pages, 1)
    in_body = f"body / ({1 - _PAGE_B:.3e} + {_PAGE_B / average_size:.15e} * size)"
    in_fields = " + ".join(f"{weight}e0 * {name}" for name, weight in _FIELD_WEIGHTS.items())
    postings = postings_of(index, terms, [weights[term].page for term in terms])
    found = index.fetch(f"""
        SELECT page, boost, score FROM (
            SELECT page, {_page_score(weights)} AS score FROM (
                SELECT term, position, page, value * (tf / (tf + {_PAGE_K1}e0) + bonus) AS points FROM (
                    SELECT term, position, page, value, {in_body} + {in_fields} AS tf, {_bonus(weights)} AS bonus
                    FROM {postings}
                )
            ) GROUP BY page HAVING {" AND ".join(tests) or "true"}
        ) JOIN (SELECT page, day, tie, {boosted} AS boost FROM {index.rows("pages")} WHERE {where}) USING (page)
        ORDER BY round(score * boost, 6) DESC, day DESC, tie LIMIT {limit}
    """)
    return [Ranked(page, factor, {"page": score}) for page, factor, score in found]


def newest(index: Index, *, where: str, limit: int) -> list[Ranked]:
    """The newest pages that meet a condition, for a query that has no words."""
    query = f"SELECT page FROM {index.rows('pages')} WHERE problem = '' AND {where} ORDER BY time DESC, path"
    return [Ranked(page, 1, {}) for (page,) in index.fetch(f"{query} LIMIT {limit}")]


def add_best_passage(index: Index, ranked: Ranked, weights: dict[str, Weight]) -> None:
    """Find the passage of a page that has the best BM25 score, and add a share of that score."""
    average_size = max(index.totals.terms / max(index.totals.passages, 1), 1)
    sought = {
        term: (position, f" {term} ", weight.synonym_of or term, weight.passage)
        for position, (term, weight) in enumerate(weights.items())
    }
    sought_terms = frozenset(sought)
    best = 0.0
    best_said = 0.0
    ranked.passages_with = {}
    for number, terms in enumerate(ranked.stored.passages):
        found = _terms_in(terms, sought_terms)
        if not found:
            continue
        damping = _PASSAGE_K1 * (1 - _PASSAGE_B + _PASSAGE_B * terms.count(" ") / average_size)
        by_word: dict[str, float] = {}
        for _, spaced, word, weight in sorted(map(sought.__getitem__, found)):
            uses = terms.count(spaced)
            points = weight * uses / (uses + damping)
            if points > by_word.get(word, 0):
                by_word[word] = points
        ranked.passages_with[number] = found
        score = sum(by_word.values())
        if score > best:
            best = score
            ranked.passage = number
        if score > best_said and not ranked.stored.is_detail(number):
            best_said = score
            ranked.said = number
    if not best_said or best_said < _SAID_SHARE * best:
        ranked.said = -1
    ranked.scores["best passage"] = _PASSAGE_SHARE * best


def add_close_reading(ranked: Ranked, text: str, query: Query, weights: dict[str, Weight]) -> None:
    """Reward words that stand together as in the query, or are spelt as in it. Call `add_best_passage` first."""
    words = [word for word in query.words if word.exact in weights and not weights[word.exact].is_stop]
    pairs = [pair for pair in dict.fromkeys(itertools.pairwise(word.exact for word in words)) if pair[0] != pair[1]]
    near = _near_pairs(ranked, pairs)
    together = [min(weights[first].page, weights[second].page) for first, second in pairs if (first, second) in near]
    ranked.scores["words together"] = _TOGETHER_SHARE * sum(together)

    lowered = text.lower()
    spelt_alike = [weights[word.exact].page * _spelling_points(word.written, text, lowered) for word in words]
    ranked.scores["exact spelling"] = _SPELLING_SHARE * sum(spelt_alike)


def in_order(ranked: list[Ranked]) -> list[Ranked]:
    """Sort pages by score. Of equal pages, the newer comes first."""
    by_path = sorted(ranked, key=lambda each: each.stored.entry.path)
    return sorted(by_path, key=lambda each: (each.score, each.stored.entry.time), reverse=True)


def _bonus(weights: dict[str, Weight]) -> str:
    """SQL for what a posting earns by where its term stands."""
    bonus = f"if(title > 0, {_IN_TITLE_BONUS}e0, 0)"
    if labels := [term for term, weight in weights.items() if weight.is_label]:
        bonus += f" + if(labels > 0 AND {having(labels)}, {_AS_LABEL_BONUS}e0, 0)"
    return bonus


def _page_score(weights: dict[str, Weight]) -> str:
    """SQL that adds up a page's points. Of a word and its synonyms, it takes the best."""
    groups: dict[str, list[str]] = {}
    for term, weight in weights.items():
        if weight.synonym_of:
            groups.setdefault(weight.synonym_of, [weight.synonym_of]).append(term)
    if not groups:
        return "sum(points)"
    grouped = [term for terms in groups.values() for term in terms]
    best = [f"max(if({having(terms)}, points, 0))" for terms in groups.values()]
    return " + ".join([f"sum(if({having(grouped)}, 0, points))", *best])


def _terms_in(passage: str, sought: frozenset[str]) -> Set[str]:
    """Those of the sought terms that a passage has."""
    if len(sought) < _WORTH_A_SPLIT:
        return {term for term in sought if f" {term} " in passage}
    return sought & _all_terms_in(passage)


@lru_cache(_PASSAGES_REMEMBERED)
def _all_terms_in(passage: str) -> frozenset[str]:
    return frozenset(passage.split())


def _near_pairs(ranked: Ranked, pairs: list[tuple[str, str]]) -> set[tuple[str, str]]:
    """Those pairs of terms that stand together in some passage."""
    near: set[tuple[str, str]] = set()
    for number, found in ranked.passages_with.items():
        possible = [pair for pair in pairs if pair[0] in found and pair[1] in found and pair not in near]
        if possible:
            terms = ranked.stored.passages[number].split()
            near.update(pair for pair in possible if _are_near(terms, *pair))
    return near


def _are_near(terms: list[str], first: str, second: str) -> bool:
    at = -1
    for _ in range(terms.count(first)):
        at = terms.index(first, at + 1)
        if second in terms[max(at - _NEAR_TERMS, 0) : at + _NEAR_TERMS + 1]:
            return True
    return False


def _spelling_points(word: str, text: str, lowered_text: str) -> int:
    """One point if a text has the word as it is spelt, and another if the word starts with a capital there too."""
    points = 0
    if _stands_alone(word.lower(), lowered_text):
        points += 1
    if word[0].isupper() and _stands_alone(word, text):
        points += 1
    return points


def _stands_alone(word: str, text: str) -> bool:
    """Whether a text has the word other than as part of a longer word or a compound."""
    at = -1
    for _ in range(_MAX_TRIES):
        at = text.find(word, at + 1)
        if at < 0:
            return False
        if not _JOINED_BEFORE.fullmatch(text, max(at - 2, 0), at) and not _JOINED_AFTER.match(text, at + len(word)):
            return True
    return False
