"""Reading a query. Whatever is not an operator is a word, so nothing is a syntax error."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from akw.base.text import clean
from akw.index import analyser, scripts, stopwords
from akw.index.filter import Operator
from akw.search import pasted_errors

MAX_WORDS = 64

_STOP_WEIGHT = 0.3
_VAGUE_WEIGHT = 0.5
_CHANGEABLE_WEIGHT = 0.3  # Of a path, number or id in a pasted error.
_CHARACTER_WEIGHT = 0.3  # Of one character in an unspaced run, where a pair counts as a word.
_LETTER_OR_DIGIT = r"[^\W_]"
_PIECE = re.compile(
    r"""(?P<minus>-(?=[^\s-]))?(?:
        (?P<field>(?i:tag|path)):(?:"(?P<quoted>[^"]+)"|(?P<bare>[^\s"]+))
      | \[(?P<key>[^\W\d_][\w -]{0,80}):(?![:/]/|:)\s*(?P<value>[^\[\]]{0,300})\](?!\S)
      | "(?P<phrase>[^"]*)"(?![^\s.,;:?!)])
      | (?P<word>\S+)
    )""",
    re.VERBOSE,
)


@dataclass
class Word:
    """One word of a query, with the terms that it is looked up by."""

    written: str
    terms: dict[str, float]
    """Each term's weight. The first is the most exact form."""
    is_stop: bool = False
    replaced_by: list[str] = field(default_factory=list)
    """The near spellings that stand in for it, if no page has it."""

    @property
    def exact(self) -> str:
        """The term that is its most exact form."""
        return next(iter(self.terms))


@dataclass
class Query:
    """A query that has been read."""

    text: str = ""
    """The words and phrases, as they were written."""
    words: list[Word] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    """The words and phrases that a page must not have."""
    operators: list[Operator] = field(default_factory=list)
    is_cut: bool = False
    """Whether it had more than `MAX_WORDS` words."""
    is_an_error: bool = False
    """Whether it is an error that was pasted."""
    error_terms: list[str] = field(default_factory=list)
    """The terms by which the index knows the errors in it."""


def parse(text: str) -> Query:
    """Read a query as a person types it: words, "phrases", -exclusions and operators. An error has none of those."""
    text = clean(text)
    if errors := pasted_errors.lines_in(text):
        return _error(text, errors)
    query = Query()
    sought = []
    for piece in _PIECE.finditer(text.replace("“", '"').replace("”", '"')):
        negated = bool(piece["minus"])
        phrase = piece["phrase"]
        if piece["field"] or piece["key"]:
            query.operators.append(_operator(piece, negated))
        elif phrase is not None and negated:
            if analyser.terms(phrase):
                query.excluded.append(phrase)
        elif phrase is not None:
            sought.append(phrase)
            if analyser.terms(phrase):
                query.phrases.append(phrase)
        elif negated and _is_excludable(piece["word"]):
            query.excluded.append(piece["word"])
        else:
            sought.append(piece[0])
    return replace(plain(" ".join(sought)), phrases=query.phrases, excluded=query.excluded, operators=query.operators)


def plain(text: str) -> Query:
    """Read text that has no operators in it, such as a prompt."""
    words = [_word(written) for written in written_words(text)]
    words = [word for word in words if word.terms]
    if len(words) > MAX_WORDS:  # Stop words and repeats are the first to go.
        words = list({word.exact: word for word in words if not word.is_stop}.values())
    return Query(text, words[:MAX_WORDS], is_cut=len(words) > MAX_WORDS)


def written_words(text: str) -> list[str]:
    """The words of a text as the analyser cuts them, before they become terms."""
    return [word for chunk in text.split() for word in analyser.words(chunk)]


def phrase_matcher(phrase: str) -> Callable[[str], bool]:
    """Make a function that tells whether a text from `folded_for_phrases` has the phrase, however it is punctuated."""
    folded = folded_for_phrases(phrase)
    words = re.findall(rf"{_LETTER_OR_DIGIT}+(?:\+\+|#)?", folded) or [folded.strip()]
    pattern = r"[\W_]+".join(map(re.escape, words))
    if not analyser.is_unspaced(words[0][0]):
        pattern = f"(?<!{_LETTER_OR_DIGIT}){pattern}"
    if not analyser.is_unspaced(words[-1][-1]):
        pattern = f"{pattern}(?!{_LETTER_OR_DIGIT})"
    compiled = re.compile(pattern, re.ASCII if phrase.isascii() else 0)

    def is_in(text: str) -> bool:
        return all(word in text for word in words) and compiled.search(text) is not None

    return is_in


def folded_for_phrases(text: str) -> str:
    """A text without the case and accents that a phrase ignores."""
    return scripts.folded(text).casefold()


def _error(text: str, lines: list[str]) -> Query:
    """Read a pasted error. What changes from one time to the next says little about it."""
    from akw.index import error_terms
    from akw.shell import signature

    query = replace(plain(text), is_an_error=True, error_terms=error_terms.of(lines))
    lasting = set(written_words(" ".join(filter(signature.words_of, text.split()))))
    for word in query.words:
        if word.written not in lasting:
            word.terms = {term: weight * _CHANGEABLE_WEIGHT for term, weight in word.terms.items()}
    return query


def _operator(piece: re.Match[str], negated: bool) -> Operator:
    if piece["field"]:
        return Operator(piece["field"].lower(), piece["quoted"] or piece["bare"], negated=negated)
    return Operator("property", piece["value"].strip("\"' "), piece["key"].strip(), negated)


def _is_excludable(word: str) -> bool:
    """Whether a minus before this word excludes it. `-p` and `-1` are words themselves: a flag and a number."""
    is_a_word = analyser.is_unspaced(word) or (len(word) > 1 and word[0].isalpha())
    return is_a_word and bool(analyser.terms(word))


def _word(written: str) -> Word:
    """Weigh the terms of a word. Its exact form counts in full, and its parts share a weight."""
    terms = analyser.word_terms(written)[:MAX_WORDS]
    if not terms:
        return Word(written, {})
    if analyser.is_unspaced(written):
        character_weight = 1 if len(written) == 1 else _CHARACTER_WEIGHT
        return Word(written, {term: 1 if len(term) > 1 else character_weight for term in terms})
    exact = terms[0]
    lowered = written.lower()
    is_acronym = len(written) > 1 and written.isupper()
    if lowered in stopwords.STOP and not is_acronym:
        return Word(written, {exact: _STOP_WEIGHT}, is_stop=True)
    share = 1 / math.sqrt(max(len(terms) - 1, 2))
    weights = {term: share * _STOP_WEIGHT if term in stopwords.STOP else share for term in terms}
    weights[exact] = _VAGUE_WEIGHT if lowered in stopwords.VAGUE else 1
    return Word(written, weights)
