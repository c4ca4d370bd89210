"""Other forms of a query's words, for languages whose endings no stemmer takes off.

Two words that begin alike and differ only in a few last letters are taken for forms of one word. English has a stemmer
and many such pairs that are unrelated, such as "intern" and "internet", so it is left out.
"""

import re
from collections.abc import Iterator

from akw.base.text import shared_start
from akw.index import analyser, english, scripts, stopwords
from akw.index.index import Index
from akw.index.parts import quoted
from akw.search.postings import postings_of
from akw.search.query import Query, Word

_MAX_WORDS = 24  # Of one query.
_MAX_FORMS = 12  # Of one word.
_MIN_SHARED = 4
_MIN_SHARED_WITHOUT_VOWELS = 3  # Hebrew and Arabic write few of them.
_MAX_CHANGED = 3  # Letters at the end of the shorter word.
_MAX_ADDED = 8  # Turkish and Finnish add one ending after another.
_SHARED_FOR_EACH_CHANGED = 2

# In these scripts "the", "and", "in" and the like are written as a word's first letters.
_PARTICLES = {
    scripts.HEBREW: "ה ו ב ל מ ש כ וה וב ול שה שב מה כש".split(),
    scripts.ARABIC: "و ب ل ف".split(),
}


def words_to_vary(query: Query) -> list[Word]:
    """The words of a query that may be of another language than English."""
    is_english = english.is_in(analyser.joined_terms(query.text), is_ascii=query.text.isascii())
    words = [word for word in query.words if _is_plain(word) and not (is_english and word.written.isascii())]
    return [] if query.is_an_error else words[:_MAX_WORDS]


def find(index: Index, query: Query, words: list[Word]) -> dict[str, Word]:
    """The index's terms that are other forms of these words, each with its word."""
    starts = {word.written: list(_starts(analyser.word_terms(word.written)[0])) for word in words}
    beginnings = {start[: _least_shared(start)] for each in starts.values() for start in each}
    terms = index.words_beginning(beginnings)
    forms: dict[str, Word] = {}
    for word in words:
        alike = [term for term in terms if any(_are_alike(start, term) for start in starts[word.written])]
        forms |= dict.fromkeys([term for term in alike if term not in word.terms][:_MAX_FORMS], word)
    doubtful = [] if english.has_other_letters(query.text) else list(forms)
    mostly_english = _mostly_in_english(index, doubtful)
    return {term: word for term, word in forms.items() if term not in mostly_english}


def _is_plain(word: Word) -> bool:
    """Whether it is a word of prose, and long enough to have an ending."""
    written = word.written
    if word.is_stop or analyser.is_unspaced(written) or stopwords.is_common(written.lower()):
        return False
    return len(written) >= _least_shared(written) and len(analyser.word_terms(written)) == 1 and _is_spelt(written)


def _is_spelt(term: str) -> bool:
    return re.search(r"[\x00-@\[-`{-\x7f]", term) is None  # Of ASCII, it has only letters.


def _least_shared(term: str) -> int:
    has_few_vowels = not term.isascii() and re.match(f"[{scripts.HEBREW}{scripts.ARABIC}]", term)
    return _MIN_SHARED_WITHOUT_VOWELS if has_few_vowels else _MIN_SHARED


def _starts(term: str) -> Iterator[str]:
    """The term, and what it is with another particle before it, or with none."""
    yield term
    for letters, particles in _PARTICLES.items():
        if term.isascii() or not re.match(f"[{letters}]", term):
            continue
        for bare in dict.fromkeys([term, *(term.removeprefix(particle) for particle in particles)]):
            if len(bare) >= _MIN_SHARED_WITHOUT_VOWELS:
                yield from (particle + bare for particle in ["", *particles])


def _are_alike(one: str, other: str) -> bool:
    """Whether two terms differ only in their endings. The less they share, the less may differ."""
    if one[:2] != other[:2]:
        return False
    shared = shared_start(one, other)
    changed, added = sorted((len(one) - shared, len(other) - shared))
    least = _least_shared(one)
    if shared < least or not _is_spelt(other):
        return False
    may_change = min((shared - least) // _SHARED_FOR_EACH_CHANGED + 1, _MAX_CHANGED)
    if least == _MIN_SHARED_WITHOUT_VOWELS and shared <= least + 1:  # One of these letters may be a particle.
        return changed <= (one[shared:] in ("ה", "ת") or other[shared:] in ("ה", "ת")) and added <= least
    return changed <= may_change and added <= min(shared + 1, _MAX_ADDED)


def _mostly_in_english(index: Index, terms: list[str]) -> set[str]:
    """Those of the terms that are on more pages in English than in other languages."""
    if not terms:
        return set()
    marked = index.rows("postings", f"term = hash({quoted(english.OTHER_LANGUAGE)})")
    found = index.fetch(f"""
        SELECT position FROM {postings_of(index, terms)}
        GROUP BY position HAVING 2 * count(*) FILTER (page IN (SELECT page FROM {marked})) < count(*)
    """)
    return {terms[position] for (position,) in found}
