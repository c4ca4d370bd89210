"""Keyword scores. Every page gets BM25F in SQL; the best get their best passage, and the very best a close reading."""

import itertools
import re
from dataclasses import dataclass, field

from akw.base.dates import Period
from akw.index.index import Index
from akw.index.parts import among
from akw.index.record import Record
from akw.search import term_weights
from akw.search.query import Query
from akw.search.term_weights import Weight
from akw.vault import tiers

_K1, _B = 2.0, 0.95
_FIELDS = {"title": 3.0, "labels": 1.5, "context": 1.0, "lead": 2.0}
_IN_TITLE = 0.1
_PASSAGE_SHARE, _PASSAGE_K1, _PASSAGE_B = 0.4, 1.0, 0.5
_NEAR, _VERBATIM = 0.15, 0.05
CURATED, OWN_PROJECT = 1.1, 1.05
_DAYS_AFTER, _DAYS_BEFORE = 10, 2  # People talk of a day for longer after it than before it.


@dataclass
class Ranked:
    page: int
    boost: float
    scores: dict[str, float]
    """By what earned each."""
    stored: Record = field(init=False)
    passage: int = -1

    @property
    def score(self) -> float:
        return round(sum(self.scores.values()) * self.boost, 6)


def boost(own_project: str, periods: list[Period]) -> str:
    """SQL for what a page's score is multiplied by. `own_project` is a condition."""
    factors = [f"if(tier IN {among(tiers.CURATED)}, {CURATED}e0, 1)", f"if({own_project}, {OWN_PROJECT}e0, 1)"]
    gaps = [
        f"greatest((day - {last.toordinal()}) / {_DAYS_AFTER}, ({first.toordinal()} - day) / {_DAYS_BEFORE}, 0)"
        for first, last in periods
    ]
    return " * ".join([*factors, f"(1 + pow(1 + least({', '.join(gaps)}), -2))"] if gaps else factors)


def by_page(
    index: Index, weights: dict[str, Weight], *, where: str, boosted: str, required: list[str], limit: int
) -> list[Ranked]:
    """The best pages that meet a condition, and have each required term and one that is no stop word."""
    if not (telling := [term for term, weight in weights.items() if not weight.is_stop]):
        return []
    average = max(index.totals.terms / index.totals.pages, 1)
    fields = " + ".join(f"{weight}e0 * {name}" for name, weight in _FIELDS.items())
    worth = term_weights.by_term(weights, (f"{weight.page:.15e}" for weight in weights.values()))
    tests = [f"bool_or({term_weights.having(telling)})"] if len(telling) < len(weights) else []
    tests += [f"bool_or({term_weights.having([term])})" for term in required if term in weights]
    found = index.fetch(f"""
        SELECT page, boost, score FROM (
            SELECT page, sum({worth} * (tf / (tf + {_K1}e0) + if(title > 0, {_IN_TITLE}e0, 0))) AS score FROM (
                SELECT term, page, title, body / ({1 - _B:.3e} + {_B / average:.15e} * size) + {fields} AS tf
                FROM {index.rows("postings", term_weights.having(weights))}
            ) GROUP BY page HAVING {" AND ".join(tests) or "true"}
        ) JOIN (SELECT page, day, tie, {boosted} AS boost FROM {index.rows("pages")} WHERE {where}) USING (page)
        ORDER BY round(score * boost, 6) DESC, day DESC, tie LIMIT {limit}
    """)
    return [Ranked(page, factor, {"page": score}) for page, factor, score in found]


def newest(index: Index, *, where: str, limit: int) -> list[Ranked]:
    query = f"SELECT page FROM {index.rows('pages')} WHERE problem = '' AND {where} ORDER BY time DESC, path"
    return [Ranked(page, 1, {}) for (page,) in index.fetch(f"{query} LIMIT {limit}")]


def add_best_passage(index: Index, ranked: Ranked, weights: dict[str, Weight]) -> None:
    average = max(index.totals.terms / max(index.totals.passages, 1), 1)
    sought = [(f" {term} ", weight.passage) for term, weight in weights.items()]
    best = 0.0
    for number, terms in enumerate(ranked.stored.passages):
        if found := [(terms.count(term), weight) for term, weight in sought if term in terms]:
            damping = _PASSAGE_K1 * (1 - _PASSAGE_B + _PASSAGE_B * terms.count(" ") / average)
            if (score := sum([weight * uses / (uses + damping) for uses, weight in found])) > best:
                best, ranked.passage = score, number
    ranked.scores["best passage"] = _PASSAGE_SHARE * best


def add_close_reading(ranked: Ranked, text: str, query: Query, weights: dict[str, Weight]) -> None:
    """Reward words that stand together as in the query, and words that are spelt as in it."""
    words = [word for word in query.words if word.exact in weights and not weights[word.exact].is_stop]
    ranked.scores["words together"] = _NEAR * sum(
        min(weights[first].page, weights[second].page)
        for first, second in dict.fromkeys(itertools.pairwise(word.exact for word in words))
        if first != second and any(_are_near(terms, first, second) for terms in ranked.stored.passages)
    )
    lowered = text.lower()
    ranked.scores["exact spelling"] = _VERBATIM * sum(
        weights[word.exact].page
        * (
            _stands_alone(word.written.lower(), lowered)
            + (word.written[0].isupper() and _stands_alone(word.written, text))
        )
        for word in words
    )


def in_order(ranked: list[Ranked]) -> list[Ranked]:
    """Of equal pages, the newer comes first."""
    by_path = sorted(ranked, key=lambda each: each.stored.entry.path)
    return sorted(by_path, key=lambda each: (each.score, each.stored.entry.time), reverse=True)


def _are_near(terms: str, first: str, second: str) -> bool:
    if f" {first} " not in terms or f" {second} " not in terms:
        return False
    listed = terms.split()
    return any(second in listed[max(at - 2, 0) : at + 3] for at, term in enumerate(listed) if term == first)


_JOINED_BEFORE, _JOINED_AFTER = re.compile(r".?\w|\w[-./]", re.DOTALL), re.compile(r"[-./]?\w")


def _stands_alone(word: str, text: str) -> bool:
    at = -1
    for _ in range(200):
        if (at := text.find(word, at + 1)) < 0:
            break
        if not _JOINED_BEFORE.fullmatch(text, max(at - 2, 0), at) and not _JOINED_AFTER.match(text, at + len(word)):
            return True
    return False


_FIELD_NAMES = dict(zip(("body", *_FIELDS), ("text", "title", "tags or headings", "context", "opening"), strict=True))


def reasons(index: Index, ranked: Ranked, weights: dict[str, Weight], own_project: str) -> list[str]:
    if not weights:
        return [f"{name} {score:.2f}" for name, score in ranked.scores.items()] or ["no words, so the newest is first"]
    lines = [" + ".join(f"{name} {score:.2f}" for name, score in ranked.scores.items() if score)]
    ((is_own,),) = index.fetch(f"SELECT {own_project} FROM {index.rows('pages')} WHERE page = {ranked.page}")
    factors = {
        "curated": CURATED if ranked.stored.entry.tier in tiers.CURATED else 1,
        "this project": OWN_PROJECT if is_own else 1,
    }
    factors["near the date asked for"] = ranked.boost / factors["curated"] / factors["this project"]
    lines += [f"× {factor:.2f} {name}" for name, factor in factors.items() if factor >= 1.005]
    terms = list(weights)
    columns = ", ".join([term_weights.by_term(terms, range(len(terms))), *_FIELD_NAMES])
    postings = index.rows("postings", term_weights.having(terms))
    found = index.fetch(f"SELECT {columns} FROM {postings} WHERE page = {ranked.page} ORDER BY 1")
    for at, *counts in found:
        places = ", ".join(
            f"{name} ×{count}" for name, count in zip(_FIELD_NAMES.values(), counts, strict=True) if count
        )
        lines.append(f"{terms[at]} (weight {weights[terms[at]].page:.2f}): {places}")
    return lines
