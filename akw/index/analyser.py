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
_BEFORE_PICTOGRAPHS = "\u25ff"  # The symbols up to here are arrows, boxes and the like, which nobody searches for.
_WORD_JOINT = r"[-_]+"
_JOINTS = (r"^[-.]+", r"[/:@]+", r"(?<!\d)\.|\.(?!\d)", _WORD_JOINT)
"""Where a compound comes apart, weakest first: a flag's dashes, a path's slashes, dots outside numbers, and hyphens."""
_MAX_VERSION_NUMBERS = 8
_CACHED_CHUNKS = 150_000
_MAX_CACHED_CHARS = 200


class _Cache(dict[str, str]):
    """The joined terms of each chunk. As a dict, it answers a known chunk without running any Python."""

    def __missing__(self, chunk: str) -> str:
        if len(self) > _CACHED_CHUNKS:
            self.clear()
        if chunk.isascii() and chunk.isalpha() and chunk.islower():
            terms = stem_english(chunk[:MAX_TERM_CHARS]) + " "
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
        is_unspaced_run = number % 2 == 1
        if is_unspaced_run:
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


@lru_cache(50_000)
def word_terms(word: str) -> list[str]:
    """The terms of one word, with its most exact form first. The list is shared, and must not be changed."""
    if is_unspaced(word):
        pairs = [word[at : at + 2] for at in range(len(word) - 1)]
        return [*pairs, *word]
    is_simple = word.isalnum() and (not word.isascii() or word[1:].islower() or word.isupper() or word.isdigit())
    if is_simple:
        return [stem(word.casefold()[:MAX_TERM_CHARS]), *_number_parts(word)]
    found: list[str] = []
    _add_compound(word, found)
    return list(dict.fromkeys(term for term in found if len(term) <= MAX_TERM_CHARS))


def _add_compound(word: str, found: list[str]) -> None:
    """Add a compound, then the pieces that its weakest joint parts it into, and so on down to words."""
    lowered = word.casefold()
    if lowered.endswith(("++", "#")):  # C++ and C# are not C.
        found.append(lowered)
        pieces = re.split(r"[-./:@]+", word)
        if len(pieces) > 1:
            _add_pieces(pieces, found)
        return
    if lowered.endswith("'s"):
        _add_compound(word[:-2], found)
        return
    if "'" in word:
        found.append(lowered)
        found += [stem(piece) for piece in re.split(r"[\W_]+", lowered) if len(piece) > 2]
        return
    if version := re.fullmatch(r"v?(\d+(?:\.\d+)+)", lowered):  # 3.12.1 is also 3.12.
        numbers = version[1].split(".")[:_MAX_VERSION_NUMBERS]
        found += [".".join(numbers[:count]) for count in range(len(numbers), 1, -1)]
        return
    for joint in _JOINTS:
        pieces = re.split(joint, word)
        if len(pieces) > 1:
            found.append(lowered)
            if joint == _WORD_JOINT and any(pieces):  # check-out is also checkout.
                found.append(stem("".join(pieces).casefold()))
            _add_pieces(pieces, found)
            return
    _add_jointless(word, found)


def _add_pieces(pieces: list[str], found: list[str]) -> None:
    for piece in pieces:
        if piece:
            _add_compound(piece, found)


def _add_jointless(word: str, found: list[str]) -> None:
    """Add a word that has no joint, and the parts that its version, its capitals or its last digits mark."""
    found.append(stem(word.casefold()))
    if not word.isascii() or len(word) > MAX_TERM_CHARS:
        return
    if "." in word:  # A name with a version, such as python3.12.
        for piece in filter(None, re.split(r"(\d+(?:\.\d+)+)", word)):
            _add_compound(piece.strip(".") or "0", found)
        return
    pieces = _CASE_PARTS.findall(word)
    if len(pieces) > 1:
        found += [stem(piece.lower()) for piece in pieces]
    else:
        found += _number_parts(word)


def _number_parts(word: str) -> list[str]:
    """The name and the number in a word such as `sqlite3`. A code such as `E0502` or `k8s` has no parts."""
    if not word[-1].isdigit():
        return []
    if match := re.fullmatch(r"([A-Za-z]{3,})(\d{1,4})", word):
        return [stem(match[1].lower()), match[2]]
    return []
