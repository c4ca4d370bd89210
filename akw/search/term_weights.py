"""What each term of a query is worth, and what may stand in for a word."""

import math
import re
import string
from collections.abc import Collection, Iterable
from typing import NamedTuple

from akw.index import analyser, english, stopwords
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.search import synonyms
from akw.search.postings import postings_of
from akw.search.query import Query, Word

_NEIGHBOUR_WEIGHT = 0.5
_MAX_NEIGHBOURS = 5
_MAX_REPLACED = 4  # Words of one query.
_MISSPELT_LENGTHS = range(3, 41)
_MIN_CHARS_FOR_SLIPS = 5  # A shorter word is one slip from many others.
_SYNONYM_WEIGHT = 0.7
_OTHER_FORM_WEIGHT = 0.4
_MAX_SYNONYMS = 24
_SENTENCE_WORDS = range(4, 25)  # Fewer words are keywords, chosen with care. More find their page without help.
_ERROR_WEIGHT = 2.0
_FILE_NAME = re.compile(r"\w\.[a-z]\w*$")
_NEW_PASSAGE_SHARE = 0.6  # Of a term's repeats in a page, about this many fall in another passage.


class Weight(NamedTuple):
    """What one term of a query is worth."""

    page: float
    """Its share of the query, times its rarity among pages."""
    passage: float
    """The same, with its rarity among passages."""
    is_stop: bool
    """Whether it only adds to the score of a page that has another term."""
    is_label: bool = False
    """Whether it names a file or an error, which a session that changed the file or met the error has as a label."""
    synonym_of: str = ""
    """The query's term that it stands in for. Of a term and its synonyms, only the one that scores best counts."""

    @property
    def is_another_form(self) -> bool:
        """Whether it is the query's word with another ending. Unlike a synonym, that makes a hit by itself."""
        return bool(self.synonym_of) and not self.is_stop


class Count(NamedTuple):
    """How many pages have a term, and how often their bodies use it in all."""

    pages: int
    uses: int


def weigh(index: Index, query: Query, *, loosely: bool) -> dict[str, Weight]:
    """Weigh the query's terms that some page has.

    With `loosely`, a word that none has gives way to its neighbours, and the words of a sentence bring their synonyms.
    """
    others = _synonyms(query) if loosely else {}
    counts = count(index, [*_shares(query), *others, english.OTHER_LANGUAGE])
    forms = _other_forms(index, query, counts)
    counts |= count(index, forms)
    if loosely and not query.is_an_error:
        absent = [word for word in query.words if counts.keys().isdisjoint(word.terms)]
        misspelt = [word for word in absent if _may_be_misspelt(word)]
        for word in misspelt[:_MAX_REPLACED]:
            counts |= _replace_by_neighbours(index, word)
    telling = _telling_terms(query)
    totals = index.totals
    weights = {}
    for term, share in _shares(query).items():
        is_stop = bool(telling) and term not in telling
        if term not in counts or (is_stop and counts[term].pages * 2 > totals.pages):
            continue
        is_label = term in query.error_terms if query.is_an_error else bool(_FILE_NAME.search(term))
        weights[term] = Weight(*_worth(index, share, counts[term]), is_stop, is_label)
    for term, word in (forms | others).items():
        if term in counts and term not in weights:
            # A rare synonym of a common word tells no more than the word.
            commoner = max(counts[term], counts.get(word.exact, counts[term]))
            share = (_SYNONYM_WEIGHT if term in others else _OTHER_FORM_WEIGHT) * word.terms[word.exact]
            weights[term] = Weight(*_worth(index, share, commoner), is_stop=term in others, synonym_of=word.exact)
    return weights


def rarity(having: float, total: int) -> float:
    """BM25's inverse document frequency, for a term that so many of `total` texts have."""
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def count(index: Index, terms: Iterable[str]) -> dict[str, Count]:
    """Count each of these terms that some page has. The index remembers the answers."""
    known: dict[str, Count] = index.remembered.setdefault("counts", {})
    wanted = list(dict.fromkeys(terms))
    if new := [term for term in wanted if term not in known]:
        found = index.read(
            lambda: index.fetch(f"SELECT position, count(*), sum(body) FROM {postings_of(index, new)} GROUP BY 1")
        )
        known |= dict.fromkeys(new, Count(0, 0))
        known |= {new[position]: Count(pages, uses) for position, pages, uses in found}
    return {term: known[term] for term in wanted if known[term].pages}


def count_among(index: Index, terms: Collection[str], wanted: PageFilter) -> tuple[int, dict[str, int]]:
    """How many pages pass a filter, and how many of those have each of these terms."""
    listed = list(terms)

    def fetch() -> tuple[int, dict[str, int]]:
        total, ids = pages_passing(index, wanted)
        if not total or not listed:
            return total, {}
        pages = f"SELECT unnest(string_split('{ids}', ','))::INTEGER"
        query = f"SELECT position, count(*) FROM {postings_of(index, listed)} WHERE page IN ({pages}) GROUP BY 1"
        return total, {listed[position]: having for position, having in index.fetch(query)}

    return index.read(fetch)


def pages_passing(index: Index, wanted: PageFilter) -> tuple[int, str]:
    """How many pages pass a filter, and their ids joined by commas. The index remembers the answer."""
    if not index.totals.pages:
        return 0, ""
    known: dict[str, tuple[int, str]] = index.remembered.setdefault("passing", {})
    key = index.rows("pages", wanted.sql())  # It also tells which parts are read, and which pages are hidden.
    if key not in known:
        ((total, ids),) = index.select("count(*), coalesce(string_agg(page, ','), '')", wanted) or [(0, "")]
        known[key] = (total, ids)
    return known[key]


def _worth(index: Index, share: float, counted: Count) -> tuple[float, float]:
    """What a term with this share of the query is worth in a page, and in a passage."""
    pages, uses = counted
    totals = index.totals
    passages = min(pages + _NEW_PASSAGE_SHARE * max(uses - pages, 0), totals.passages)
    return share * rarity(pages, totals.pages), share * rarity(passages, totals.passages)


def _synonyms(query: Query) -> dict[str, Word]:
    """The synonyms of a sentence's plain words, each with its word."""
    if query.is_an_error or len(query.words) not in _SENTENCE_WORDS:
        return {}
    words = [word for word in query.words if len(word.terms) == 1 and not word.is_stop]
    found = [(term, word) for word in words for term in synonyms.of(word.exact)]
    return dict(found[:_MAX_SYNONYMS])


def _other_forms(index: Index, query: Query, counts: dict[str, Count]) -> dict[str, Word]:
    """Other forms of the query's words, each with its word. None is looked for of a word that is mostly in English."""
    in_other_languages = counts.get(english.OTHER_LANGUAGE)
    if english.has_other_letters(query.text):
        mostly_english = set()
    elif in_other_languages:
        mostly_english = {term for term, count in counts.items() if count.pages > 2 * in_other_languages.pages}
    else:
        return {}
    from akw.search import word_forms

    words = [word for word in word_forms.words_to_vary(query) if word.exact not in mostly_english]
    return index.read(lambda: word_forms.find(index, query, words)) if words else {}


def _shares(query: Query) -> dict[str, float]:
    """Each term's share of the query, which is the most that any word gives it."""
    shares = dict.fromkeys(query.error_terms, _ERROR_WEIGHT)
    for word in query.words:
        for term, share in word.terms.items():
            shares[term] = max(share, shares.get(term, 0))
    return shares


def _telling_terms(query: Query) -> set[str]:
    """The terms that are no stop words, whether alone or as parts of a compound."""
    telling = set(query.error_terms)
    for word in query.words:
        if not word.is_stop:
            telling |= {term for term in word.terms if term == word.exact or term not in stopwords.STOP}
    return telling


def _may_be_misspelt(word: Word) -> bool:
    """Whether a word is worth correcting. A digit that differs makes another version or error, not a typo."""
    lowered = word.written.lower()
    is_spelt = lowered.isalpha() and not analyser.is_unspaced(lowered)
    return is_spelt and len(lowered) in _MISSPELT_LENGTHS and not stopwords.is_common(lowered)


def _replace_by_neighbours(index: Index, word: Word) -> dict[str, Count]:
    """Give a word the terms of its commonest neighbours, if it has any. Returns the neighbours' counts."""
    near = _neighbours(index, word.written.lower())
    counts = count(index, near)
    chosen = sorted(counts, key=lambda term: -counts[term].pages)[:_MAX_NEIGHBOURS]
    if chosen:
        word.terms = dict.fromkeys(chosen, _NEIGHBOUR_WEIGHT)
        word.replaced_by = [near[term] for term in chosen]
    return counts


def _neighbours(index: Index, word: str) -> dict[str, str]:
    """The terms that start with the word or are one slip from it, each with how to show it."""
    # Of the slips that have the same stem, the shortest comes last and is kept.
    slips = {analyser.terms(slip)[0]: slip for slip in sorted(_slips(word), key=len, reverse=True)}
    found = index.words(word, slips)
    return {term: term if term.startswith(word) else slips[term] for term in found if term.isalnum()}


def _slips(word: str) -> list[str]:
    """The spellings that have one letter added, changed or dropped, or two letters swapped."""
    if len(word) < _MIN_CHARS_FOR_SLIPS:
        return []
    letters = sorted({*string.ascii_lowercase, *word})
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    slips = []
    for left, right in cuts:
        slips += [left + letter + right for letter in letters]
        slips += [left + letter + right[1:] for letter in letters]
    slips += [left + right[1:] for left, right in cuts]
    slips += [left + right[1] + right[0] + right[2:] for left, right in cuts if len(right) > 1]
    return list(dict.fromkeys(slip for slip in slips if not stopwords.is_common(slip)))
