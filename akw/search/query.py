"""Reading a query. Whatever is not an operator is a word, so nothing is a syntax error."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from akw.base.text import clean
from akw.index import analyser, stopwords
from akw.index.filter import Operator

MAX_WORDS = 64

_STOP_WEIGHT, _VAGUE_WEIGHT, _CHARACTER_WEIGHT = 0.3, 0.5, 0.3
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
    written: str
    terms: dict[str, float]
    """Each term's weight. The first is the most exact form."""
    is_stop: bool = False
    replaced_by: list[str] = field(default_factory=list)
    """The near spellings that stand in for it, if no page has it."""

    @property
    def exact(self) -> str:
        return next(iter(self.terms))


@dataclass
class Query:
    text: str = ""
    """The words and phrases, as they were written."""
    words: list[Word] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    """Words and phrases."""
    operators: list[Operator] = field(default_factory=list)
    is_cut: bool = False


def parse(text: str) -> Query:
    query, kept = Query(), []
    for piece in _PIECE.finditer(clean(text).replace("“", '"').replace("”", '"')):
        negated = bool(piece["minus"])
        if piece["field"]:
            query.operators.append(Operator(piece["field"].lower(), piece["quoted"] or piece["bare"], negated=negated))
        elif piece["key"]:
            query.operators.append(Operator("property", piece["value"].strip("\"' "), piece["key"].strip(), negated))
        elif piece["phrase"] is not None:
            if analyser.terms(piece["phrase"]):
                (query.excluded if negated else query.phrases).append(piece["phrase"])
            kept += [] if negated else [piece["phrase"]]
        elif negated and _is_excludable(piece["word"]):
            query.excluded.append(piece["word"])
        else:
            kept.append(piece[0])
    return plain(" ".join(kept), query)


def plain(text: str, query: Query | None = None) -> Query:
    """Text with no operators in it, such as a prompt."""
    query = query or Query()
    found = [_word(word) for chunk in text.split() for word in analyser.words(chunk)]
    found = [word for word in found if word.terms]
    if len(found) > MAX_WORDS:
        found = list({word.exact: word for word in found if not word.is_stop}.values())
    query.text, query.words, query.is_cut = text, found[:MAX_WORDS], len(found) > MAX_WORDS
    return query


def _is_excludable(word: str) -> bool:
    """`-p` and `-1` are words: a flag and a number."""
    return (analyser.is_unspaced(word) or (len(word) > 1 and word[0].isalpha())) and bool(analyser.terms(word))


def _word(written: str) -> Word:
    terms, lowered = analyser.word_terms(written)[:MAX_WORDS], written.lower()
    if analyser.is_unspaced(written):
        return Word(written, {term: 1 if len(term) > 1 or len(written) == 1 else _CHARACTER_WEIGHT for term in terms})
    is_acronym = len(written) > 1 and written.isupper()
    if lowered in stopwords.STOP and not is_acronym:
        return Word(written, dict.fromkeys(terms[:1], _STOP_WEIGHT), is_stop=True)
    share = 1 / math.sqrt(max(len(terms) - 1, 2))
    weights = {term: share * (_STOP_WEIGHT if term in stopwords.STOP else 1) for term in terms}
    return Word(written, weights | dict.fromkeys(terms[:1], _VAGUE_WEIGHT if lowered in stopwords.VAGUE else 1))


def phrase_matcher(phrase: str) -> Callable[[str], bool]:
    """The function takes text from `folded`."""
    words = re.findall(r"[^\W_]+(?:\+\+|#)?", folded_for_phrases(phrase)) or [folded_for_phrases(phrase).strip()]
    start, end = ("" if analyser.is_unspaced(edge) else "[^\\W_]" for edge in (words[0][0], words[-1][-1]))
    pattern = r"[\W_]+".join(map(re.escape, words))
    found = re.compile(
        (f"(?<!{start})" if start else "") + pattern + (f"(?!{end})" if end else ""),
        re.ASCII if phrase.isascii() else 0,
    )
    return lambda text: all(word in text for word in words) and found.search(text) is not None


def folded_for_phrases(text: str) -> str:
    return analyser.without_accents(text).casefold()
