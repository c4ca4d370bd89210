"""The one analyser, for pages and for queries: from text to terms.

Text is cut at white space into chunks, and each chunk is analysed alone, so the result can be cached. A word gives
its stem. A compound, such as an identifier, flag, version or path, gives itself and also its parts. Scripts that are
written without spaces give each character and each pair.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import Stemmer

MAX_TERM_CHARS = 64

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
)
_LETTERS_TO_FOLD = str.maketrans(
    {"’": "'", "ø": "o", "Ø": "O", "ł": "l", "Ł": "L", "đ": "d", "Đ": "D", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe"}
)
_ASCII_COMPOUND = re.compile(r"(?:(?<![\w.-])(?:--?|\.))?\w+(?:(?:::|[-./:'@])\w+)*(?:\+\+|(?<=\b[A-Za-z])#)?")
_CASE_PARTS = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+\d*(?![a-z])|[A-Z]?[a-z][a-z\d]*|\d[a-z\d]*")
_CACHED_CHUNKS = 150_000

_stem: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord


class _Cache(dict[str, str]):
    def __missing__(self, chunk: str) -> str:
        if len(self) > _CACHED_CHUNKS:
            self.clear()
        if chunk.isascii() and chunk.isalpha() and chunk.islower():
            terms = _stem(chunk[:MAX_TERM_CHARS]) + " "
        else:
            terms = "".join(f"{term} " for term in chunk_terms(chunk))
        if len(chunk) < 200:
            self[chunk] = terms
        return terms


_cache = _Cache()


def joined_terms(text: str) -> str:
    """The terms of `text`, each followed by a space."""
    return "".join(map(_cache.__getitem__, text.split()))


def terms(text: str) -> list[str]:
    return joined_terms(text).split()


def chunk_terms(chunk: str) -> list[str]:
    return [term for word in words(chunk) for term in word_terms(word)]


def words(chunk: str) -> list[str]:
    """The words, compounds and unspaced runs in a chunk, with accents folded and case kept."""
    if chunk.isascii():
        return _ASCII_COMPOUND.findall(chunk)
    chunk = without_accents(chunk)
    if chunk.isascii():
        return _ASCII_COMPOUND.findall(chunk)
    found = []
    for number, piece in enumerate(re.split(f"([{_UNSPACED}]+)", chunk)):
        if number % 2:
            found.append(piece)
            continue
        # Vowel signs, as in Hindi, are not `\w`. They stand in as letters while the words are found.
        masked = "".join("a" if unicodedata.category(char)[0] == "M" else char for char in piece)
        found += [piece[match.start() : match.end()] for match in _ASCII_COMPOUND.finditer(masked)]
        found += [char for char in piece if char > "\u25ff" and unicodedata.category(char) == "So"]
    return found


def without_accents(text: str) -> str:
    if text.isascii():
        return text
    text = re.sub("[\u0300-\u036f\u200b-\u200d\ufe0f\u00ad]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", text).translate(_LETTERS_TO_FOLD)


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


@lru_cache(50_000)
def word_terms(word: str) -> list[str]:
    """The first term is the word's most exact form. The list is shared, and must not be changed."""
    if is_unspaced(word):
        return [*(word[at : at + 2] for at in range(len(word) - 1)), *word]
    if word.isalnum() and (not word.isascii() or word[1:].islower() or word.isupper() or word.isdigit()):
        return [_stem(word.casefold()[:MAX_TERM_CHARS]), *_number_parts(word)]
    found: list[str] = []
    _add_compound(word, found)
    return list(dict.fromkeys(term for term in found if len(term) <= MAX_TERM_CHARS))


def _add_compound(word: str, found: list[str]) -> None:
    """Add a compound, then the pieces that its weakest joint parts it into, and so on down to words."""
    lowered = word.casefold()
    if lowered.endswith(("++", "#")):
        found.append(lowered)
        if len(pieces := re.split(r"[-./:@]+", word)) > 1:
            for piece in filter(None, pieces):
                _add_compound(piece, found)
        return
    if "'" in word:
        if lowered.endswith("'s"):
            _add_compound(word[:-2], found)
        else:
            found += [lowered, *(_stem(piece) for piece in re.split(r"[\W_]+", lowered) if len(piece) > 2)]
        return
    if version := re.fullmatch(r"v?(\d+(?:\.\d+)+)", lowered):
        numbers = version[1].split(".")[:8]
        found += [".".join(numbers[:count]) for count in range(len(numbers), 1, -1)]
        return
    for joint in (r"^[-.]+", r"[/:@]+", r"(?<!\d)\.|\.(?!\d)", r"[-_]+"):
        if len(pieces := re.split(joint, word)) > 1:
            found.append(lowered)
            if joint == r"[-_]+" and (glued := "".join(pieces).casefold()):
                found.append(_stem(glued))
            for piece in filter(None, pieces):
                _add_compound(piece, found)
            return
    found.append(_stem(lowered))
    if word.isascii() and len(word) <= MAX_TERM_CHARS:
        if "." in word:  # A name with a version, such as python3.12.
            for piece in filter(None, re.split(r"(\d+(?:\.\d+)+)", word)):
                _add_compound(piece.strip(".") or "0", found)
        elif len(pieces := _CASE_PARTS.findall(word)) > 1:
            found += [_stem(piece.lower()) for piece in pieces]
        else:
            found += _number_parts(word)


def _number_parts(word: str) -> list[str]:
    """`sqlite3` is also `sqlite`. A code such as `E0502` or `k8s` has no parts."""
    if word[-1].isdigit() and (match := re.fullmatch(r"([A-Za-z]{3,})(\d{1,4})", word)):
        return [_stem(match[1].lower()), match[2]]
    return []
