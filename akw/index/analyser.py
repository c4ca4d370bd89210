"""The one analyser, for pages and for queries: from text to terms.

Text is cut at white space into chunks, and each chunk is analysed alone, so the result can be cached. A word gives
its stem, by the stemmer for its script. A compound, such as an identifier, flag, version or path, gives itself and also
its parts. Scripts that are written without spaces give each character and each pair.
"""

import re
import unicodedata
from functools import lru_cache

from akw.index.scripts import folded, stem, stem_english

MAX_TERM_CHARS = 64

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
)
_ASCII_COMPOUND = re.compile(r"(?:(?<![\w.-])(?:--?|\.))?\w+(?:(?:::|[-./:'@])\w+)*(?:\+\+|(?<=\b[A-Za-z])#)?")
_CASE_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z][a-z\d]*|\d[a-z\d]*")
_OPENING_MARKS = "\"'`*([{<|"
_CLOSING_MARKS = "\"'`*)]}>|.,:;!?"
"""Those two never change a chunk's terms."""
_BEFORE_PICTOGRAPHS = "\u25ff"  # The symbols up to here are arrows, boxes and the like, which nobody searches for.
_VERSION = re.compile(r"v?(\d+(?:\.\d+)+)")
_WORD_JOINT = re.compile(r"[-_]+")
_JOINTS = (re.compile(r"\A[-.]+"), re.compile(r"[/:@]+"), re.compile(r"\.(?:(?<!\d\.)|(?!\d))"), _WORD_JOINT)
"""Where a compound comes apart, weakest first: a flag's dashes, a path's slashes, dots outside numbers, and hyphens."""
_MAX_VERSION_NUMBERS = 8
_CACHED_CHUNKS = 250_000
_CACHED_WORDS = 30_000
_MAX_CACHED_CHARS = 200


class _Cache(dict[str, str]):
    """The joined terms of each chunk. As a dict, it answers a known chunk without running any Python."""

    def __missing__(self, chunk: str) -> str:
        if len(self) > _CACHED_CHUNKS:
            self.clear()
        if chunk.isascii() and chunk.isalpha() and chunk.islower():
            terms = stem_english(chunk[:MAX_TERM_CHARS]) + " "
        elif chunk.isascii() and (bare := chunk.lstrip(_OPENING_MARKS).rstrip(_CLOSING_MARKS)) != chunk:
            terms = self[bare]
        else:
            terms = "".join([f"{term} " for word in words(chunk) for term in word_terms(word)])
        if len(chunk) < _MAX_CACHED_CHARS:
            self[chunk] = terms
        return terms


_cache = _Cache()


def joined_terms(text: str) -> str:
    """The terms of a text as one string, each followed by a space."""
    return "".join(map(_cache.__getitem__, text.split()))


def terms(text: str) -> list[str]:
    """The terms of a text, in order and with repeats."""
    return joined_terms(text).split()


def words(chunk: str) -> list[str]:
    """The words, compounds and unspaced runs in a chunk, with accents folded and case kept."""
    if chunk.isascii():
        return _ASCII_COMPOUND.findall(chunk)
    chunk = folded(chunk)
    if chunk.isascii():
        return _ASCII_COMPOUND.findall(chunk)
    found = []
    for number, piece in enumerate(re.split(f"([{_UNSPACED}]+)", chunk)):
        if not piece:
            continue
        is_unspaced_run = number % 2 == 1
        if is_unspaced_run or piece.isalnum():
            found.append(piece)
            continue
        # Vowel signs, as in Hindi, are not `\w`. They stand in as letters while the words are found.
        masked = "".join("a" if unicodedata.category(char)[0] == "M" else char for char in piece)
        found += [piece[match.start() : match.end()] for match in _ASCII_COMPOUND.finditer(masked)]
        found += [char for char in piece if char > _BEFORE_PICTOGRAPHS and unicodedata.category(char) == "So"]
    return found


def is_unspaced(word: str) -> bool:
    """Whether a word starts in a script that is written without spaces, such as Chinese or Thai."""
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


@lru_cache(_CACHED_WORDS)
def word_terms(word: str) -> list[str]:
    """The terms of one word, with its most exact form first. The list is shared, and must not be changed."""
    if is_unspaced(word):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        return [*pairs, *word]
    is_simple = word.isalnum() and (not word.isascii() or word[1:].islower() or word.isupper() or word.isdigit())
    if is_simple:
        return [stem(word.casefold()[:MAX_TERM_CHARS]), *_number_parts(word)]
    return [term for term in dict.fromkeys(_compound_terms(word)) if len(term) <= MAX_TERM_CHARS]


def _compound_terms(word: str) -> list[str]:
    """A compound, then the pieces that its weakest joint parts it into, and so on down to words."""
    if word.isalnum():
        return _jointless_terms(word)
    lowered = word.casefold()
    if lowered.endswith(("++", "#")):  # C++ and C# are not C.
        pieces = re.split(r"[-./:@]+", word)
        return [lowered, *_terms_of_pieces(pieces)] if len(pieces) > 1 else [lowered]
    if lowered.endswith("'s"):
        return _compound_terms(word[:-2])
    if "'" in word:
        return [lowered, *(stem(piece) for piece in re.split(r"[\W_]+", lowered) if len(piece) > 2)]
    if version := _VERSION.fullmatch(lowered):  # 3.12.1 is also 3.12.
        numbers = version[1].split(".")[:_MAX_VERSION_NUMBERS]
        return [".".join(numbers[:count]) for count in range(len(numbers), 1, -1)]
    for joint in _JOINTS:
        pieces = joint.split(word)
        if len(pieces) > 1:
            is_one_word_too = joint is _WORD_JOINT and any(pieces)  # check-out is also checkout.
            closed_up = [stem("".join(pieces).casefold())] if is_one_word_too else []
            return [lowered, *closed_up, *_terms_of_pieces(pieces)]
    return _jointless_terms(word)


def _terms_of_pieces(pieces: list[str]) -> list[str]:
    return [term for piece in pieces if piece for term in _piece_terms(piece)]


_piece_terms = lru_cache(_CACHED_WORDS)(_compound_terms)
"""Paths and addresses are seldom the same, but their pieces often are."""


def _jointless_terms(word: str) -> list[str]:
    """A word that has no joint, and the parts that its version, its capitals or its last digits mark."""
    whole = stem(word.casefold())
    if not word.isascii() or len(word) > MAX_TERM_CHARS or (word.isalpha() and word.islower()):
        return [whole]
    if "." in word:  # A name with a version, such as python3.12.
        pieces = [piece.strip(".") or "0" for piece in re.split(r"(\d+(?:\.\d+)+)", word) if piece]
        return [whole, *_terms_of_pieces(pieces)]
    pieces = _CASE_PARTS.findall(word)
    if len(pieces) > 1:
        return [whole, *(stem(piece.lower()) for piece in pieces)]
    return [whole, *_number_parts(word)]


def _number_parts(word: str) -> list[str]:
    """The name and the number in a word such as `sqlite3`. A code such as `E0502` or `k8s` has no parts."""
    if not word[-1].isdigit():
        return []
    if match := re.fullmatch(r"([A-Za-z]{3,})(\d{1,4})", word):
        return [stem(match[1].lower()), match[2]]
    return []
