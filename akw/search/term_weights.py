"""What each term of a query is worth, and what stands in for a word that no page has."""

import math
import string
from collections.abc import Iterable
from dataclasses import dataclass

from akw.index import analyser, stopwords
from akw.index.index import Index
from akw.index.parts import quoted
from akw.search.query import Query, Word

_NEIGHBOUR_WEIGHT = 0.5
_MAX_NEIGHBOURS = 5
_MAX_REPLACED = 4
_NEW_PASSAGE_SHARE = 0.6  # Of a term's repeats in a page, about this many fall in another passage.


@dataclass(frozen=True)
class Weight:
    page: float
    """Its share of the query, times its rarity among pages."""
    passage: float
    is_stop: bool


def weigh(index: Index, query: Query, *, loosely: bool) -> dict[str, Weight]:
    """The terms that some page has. With `loosely`, a word that none has gives way to its neighbours."""
    counts = count(index, (term for word in query.words for term in word.terms))
    absent = [word for word in query.words if not any(term in counts for term in word.terms)]
    for word in [word for word in absent if loosely and _may_be_misspelt(word)][:_MAX_REPLACED]:
        near = _neighbours(index, word.written.lower())
        counts |= count(index, near)
        chosen = sorted((term for term in near if term in counts), key=lambda term: -counts[term][0])[:_MAX_NEIGHBOURS]
        if chosen:
            word.terms, word.replaced_by = dict.fromkeys(chosen, _NEIGHBOUR_WEIGHT), [near[term] for term in chosen]
    shares: dict[str, float] = {}
    for word in query.words:
        shares |= {term: max(share, shares.get(term, 0)) for term, share in word.terms.items() if term in counts}
    telling = {
        term
        for word in query.words
        for term in word.terms
        if not word.is_stop and (term == word.exact or term not in stopwords.STOP)
    }
    totals, weights = index.totals, {}
    for term, share in shares.items():
        pages, uses = counts[term]
        is_stop = bool(telling) and term not in telling
        if not is_stop or pages * 2 <= totals.pages:
            passages = min(pages + _NEW_PASSAGE_SHARE * max(uses - pages, 0), totals.passages)
            weights[term] = Weight(
                share * rarity(pages, totals.pages), share * rarity(passages, totals.passages), is_stop
            )
    return weights


def rarity(having: float, total: int) -> float:
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def count(index: Index, terms: Iterable[str]) -> dict[str, tuple[int, int]]:
    """For each term that some page has: how many do, and how often it is used in all."""
    known: dict[str, tuple[int, int]] = index.remembered.setdefault("counts", {})
    wanted = list(dict.fromkeys(terms))
    if new := [term for term in wanted if term not in known]:
        columns = f"{by_term(new, range(len(new)))}, count(*), sum(body)"
        found = index.read(
            lambda: index.fetch(f"SELECT {columns} FROM {index.rows('postings', having(new))} GROUP BY term")
        )
        known |= dict.fromkeys(new, (0, 0)) | {new[at]: (pages, uses) for at, pages, uses in found}
    return {term: known[term] for term in wanted if known[term][0]}


def having(terms: Iterable[str]) -> str:
    """SQL that picks the postings of these terms."""
    return f"term IN ({', '.join(f'hash({quoted(term)})' for term in terms)})"


def by_term(terms: Iterable[str], values: Iterable[object]) -> str:
    """SQL for each term's value."""
    cases = (f"WHEN hash({quoted(term)}) THEN {value}" for term, value in zip(terms, values, strict=True))
    return f"CASE term {' '.join(cases)} END"


def _may_be_misspelt(word: Word) -> bool:
    """A digit that differs makes another version or error, not a typo."""
    lowered = word.written.lower()
    is_spelt = lowered.isalpha() and not analyser.is_unspaced(lowered)
    return is_spelt and 3 <= len(lowered) <= 40 and not stopwords.is_common(lowered)


def _neighbours(index: Index, word: str) -> dict[str, str]:
    """Terms that start with the word or are one slip from it, each with how to show it."""
    slips = {analyser.terms(slip)[0]: slip for slip in sorted(_slips(word), key=len, reverse=True)}
    found = index.words(word, slips)
    return {term: term if term.startswith(word) else slips[term] for term in found if term.isalnum()}


def _slips(word: str) -> list[str]:
    """Short words are left alone: each is one slip from many others."""
    if len(word) < 5:
        return []
    letters = sorted({*string.ascii_lowercase, *word})
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    changed = [left + letter + right[skip:] for left, right in cuts for skip in (0, 1) for letter in letters]
    dropped = [left + right[1:] for left, right in cuts]
    swapped = [left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1]
    return list(dict.fromkeys(slip for slip in (*changed, *dropped, *swapped) if not stopwords.is_common(slip)))
