"""Finding a text that is to be forgotten, whether it is spelt out or known only by a tombstone's hash.

A match is at word edges, in any case and Unicode form, over any white space, and through escapes and inline markup.
Hebrew and Arabic match with or without their vowel marks.
"""

import hashlib
import os
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from akw.base.text import VOWEL_MARKS
from akw.vault.markup import Bare

MARK = "[forgotten]"

Span = tuple[int, int]

# Scripts in which a word may start or end at any character. Korean joins its particles to the word.
_UNSPACED = (
    "[\u0e00-\u0fff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_GAP = r"[^\S\r\n]*+[\r\n][\s>]*+|\s++"  # White space, with the marks of a callout after a line break.
_LAYOUT = (
    r"(?=[\s\\&\u200b\u00ad\u0307])(?:"  # Most characters are ruled out at once.
    rf"(?P<nothing>[\\\u200b\u00ad]+|(?<=[iI])\u0307|(?<={_UNSPACED})(?>{_GAP})(?={_UNSPACED}))"
    rf"|(?P<space>(?! \S)(?:{_GAP}))"
    r"|(?P<less>&(?:amp;)*lt;)|(?P<ampersand>&(?:amp;)+))"
)
_READ_AS = {"nothing": "", "space": " ", "less": "<", "ampersand": "&"}
_ALIKE = {"‹": "<", "›": ">", "’": "'", "‘": "'", "“": '"', "”": '"', "İ": "i", "ı": "i"}
_ARABIC_ALIKE = {"ٱ": "ا", "ی": "ي", "ک": "ك"}  # The alef of vowelled text, and two letters of a Persian keyboard.
_VOWEL_MARK = f"[{VOWEL_MARKS}]"
_DIRECTION_MARK = "[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]"
_CODED_SPACE = ("\\n", "\\r", "\\t", "%20")
_CUT = "…"
_MIN_START_CHARS = 8  # A shorter start of the text could be the start of something else.

# Two bits of each of a text's first eight bytes. They let a search skip to the few places worth hashing.
_OUTLINE = bytes(48 + (byte ^ byte >> 2) % 4 for byte in range(256))
_OUTLINE_BYTES = 8


class Hashed(NamedTuple):
    """What it takes to know a text again without holding it."""

    length: int
    outline: str
    salt: str
    hash: str
    is_folded: bool = True
    """False for release 0.3.0's, which is of the text as it was typed, with only ASCII letters lowered."""


def hashed(text: str) -> Hashed:
    data = _encoded(fold(text).strip())
    salt = os.urandom(8).hex()
    return Hashed(len(data), data[:_OUTLINE_BYTES].translate(_OUTLINE).decode(), salt, _salted(salt, data))


def fold(text: str) -> str:
    """The form that all spellings of a text share."""
    return _fold_letters(re.sub(_LAYOUT, lambda match: _READ_AS[match.lastgroup or ""], text))


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script that puts no spaces between words."""
    return not character.isascii() and re.match(_UNSPACED, character) is not None


def replaced(text: str, spans: Iterable[Span], mark: str = MARK) -> str:
    """A text with the mark in place of these spans, which are in order."""
    pieces = []
    done = 0
    for start, end in spans:
        is_bracketed = text[start - 1 : start] in ("[", "|") and text[end : end + 1] == "]"
        # Two pairs of brackets would make a link, and a third would spoil one.
        pieces += [text[done:start], mark.strip("[]") if is_bracketed else mark]
        done = end
    return "".join(pieces) + text[done:]


def scrub_within_words(hashes: list[Hashed], text: str) -> str:
    """A text without what release 0.3.0 forgot, even inside a longer word, as that release took it out."""
    as_typed = [each for each in hashes if each.length and not each.is_folded]
    data = _encoded(text) if as_typed else b""
    for found in {data[start:end].decode(errors="replace") for start, end in _hash_matches(as_typed, data.lower())}:
        text = MARK.join(part.replace(found, MARK) for part in text.split(MARK))
    return text


class Matcher:
    """Finds any of some texts, and any of those that some hashes stand for."""

    def __init__(self, texts: Iterable[str] = (), hashes: Iterable[Hashed] = ()) -> None:
        self._texts = {_encoded(fold(text).strip()) for text in texts} - {b""}
        self._hashes = [each for each in hashes if each.length]

    def spans(self, text: str) -> list[Span]:
        """Where the matches are, in order. Those that overlap are joined, and markup parts one into several."""
        if not self._texts and not self._hashes:
            return []
        joined: list[Span] = []
        for start, end in sorted([*self._whole_words(text), *self._across_markup(text)]):
            if _is_in_a_mark(text, start, end):
                continue
            if joined and start < joined[-1][1]:
                earlier_start, earlier_end = joined.pop()
                joined.append((earlier_start, max(end, earlier_end)))
            else:
                joined.append((start, end))
        return joined

    def holds(self, text: str) -> bool:
        return bool(self.spans(text))

    def holds_anywhere(self, text: str) -> bool:
        """Whether there is a match, even inside a word. A binary file puts nothing between one text and the next."""
        return any(self._in_folded(_encoded(fold(text))))

    def scrub(self, text: str) -> str:
        """A text with the mark in place of each match."""
        return replaced(text, self.spans(text))

    def _whole_words(self, text: str) -> Iterator[Span]:
        return (span for span in self._candidates(text) if _is_at_word_edges(text, *span))

    def _across_markup(self, text: str) -> Iterator[Span]:
        """The words of each match that has markup inside it. The markup stays, so that none of it is left unpaired."""
        bare = Bare(text)
        if bare.text == text:
            return
        for span in self._whole_words(bare.text):
            pieces = list(bare.as_written(*span))
            if len(pieces) > 1 and not any(_is_in_a_mark(text, *piece) for piece in pieces):
                yield from pieces

    def _candidates(self, text: str) -> Iterator[Span]:
        folded = _encoded(fold(text))
        whole = list(self._in_folded(folded))
        cut = list(self._cut_short(folded)) if _CUT in text else []
        if whole or cut:
            places = _Places(text, _folded_pieces(text))
            yield from (_with_vowel_marks(text, *span) for span in places.in_text(whole))
            yield from (span for span in places.in_text(cut) if text[span[1] - 1] == _CUT)
        as_typed = [each for each in self._hashes if not each.is_folded]
        if as_typed and (found := list(_hash_matches(as_typed, _encoded(text).lower()))):
            yield from _Places(text, _wide_characters(text, 0, len(text), str)).in_text(found)

    def _in_folded(self, folded: bytes) -> Iterator[Span]:
        for wanted in self._texts:
            yield from ((at, at + len(wanted)) for at in _occurrences(folded, wanted))
        yield from _hash_matches(self._hashes, folded)

    def _cut_short(self, folded: bytes) -> Iterator[Span]:
        """The starts of a text that end in an ellipsis, as in a title or a summary."""
        dots = _encoded(fold(_CUT))
        for wanted in self._texts:
            opening = _encoded(wanted.decode()[:_MIN_START_CHARS])
            for start in _occurrences(folded, opening):
                end = folded.find(dots, start + len(opening), start + len(wanted) + len(dots))
                if end >= 0 and wanted.startswith(folded[start:end]):
                    yield start, end + len(dots)


class _Places:
    """Leads from a place in the bytes that were searched back to the place in the text."""

    def __init__(self, text: str, pieces: Iterable[tuple[int, int, int]]) -> None:
        """`pieces` are the start, end and searched length of all that is not one byte for one character."""
        self._in_text = [0]
        self._in_bytes = [0]
        for start, end, length in [*pieces, (len(text), len(text), 0)]:
            at = self._in_bytes[-1] + start - self._in_text[-1]
            self._in_text += [start, end]
            self._in_bytes += [at, at + length]

    def in_text(self, spans: Iterable[Span]) -> Iterator[Span]:
        """These spans as the text has them. One that starts or ends inside a character is left out."""
        for start, end in spans:
            first = self._place(start, bisect_right(self._in_bytes, start) - 1)
            last = self._place(end, bisect_left(self._in_bytes, end))
            if first is not None and last is not None:
                yield first, last

    def _place(self, offset: int, nearest: int) -> int | None:
        distance = offset - self._in_bytes[nearest]
        before = nearest if distance >= 0 else nearest - 1
        is_inside_a_piece = distance != 0 and before % 2 == 1
        return None if is_inside_a_piece else self._in_text[nearest] + distance


def _folded_pieces(text: str) -> Iterator[tuple[int, int, int]]:
    done = 0
    for match in re.finditer(_LAYOUT, text):
        yield from _wide_characters(text, done, match.start(), _fold_letters)
        yield match.start(), match.end(), len(_READ_AS[match.lastgroup or ""])
        done = match.end()
    yield from _wide_characters(text, done, len(text), _fold_letters)


def _wide_characters(text: str, start: int, end: int, read: Callable[[str], str]) -> Iterator[tuple[int, int, int]]:
    for match in re.finditer(r"[^\x00-\x7f]", text[start:end]):
        yield start + match.start(), start + match.end(), len(_encoded(read(match[0])))


def _fold_letters(text: str) -> str:
    if text.isascii():
        return text.lower()
    for character, plain in _ALIKE.items():
        text = text.replace(character, plain)
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    for character, plain in _ARABIC_ALIKE.items():
        text = text.replace(character, plain)
    return re.sub(f"{_VOWEL_MARK}|{_DIRECTION_MARK}", "", text)


def _with_vowel_marks(text: str, start: int, end: int) -> Span:
    """A span with the marks at its two ends, which folding took out of what was searched."""
    while start and re.match(_VOWEL_MARK, text[start - 1]):
        start -= 1
    while re.match(_VOWEL_MARK, text[end : end + 1]):
        end += 1
    return start, end


def _hash_matches(hashes: list[Hashed], data: bytes) -> Iterator[Span]:
    outlined = data.translate(_OUTLINE) if hashes else b""
    for each in hashes:
        for at in _occurrences(outlined, each.outline.encode()):
            if _salted(each.salt, data[at : at + each.length]) == each.hash:
                yield at, at + each.length


def _occurrences(data: bytes, wanted: bytes) -> Iterator[int]:
    at = data.find(wanted)
    while at >= 0:
        yield at
        at = data.find(wanted, at + 1)


def _is_at_word_edges(text: str, start: int, end: int) -> bool:
    starts_a_word = _is_edge(text, start) or text.endswith(_CODED_SPACE, 0, start)
    return starts_a_word and _is_edge(text, end)


def _is_edge(text: str, at: int) -> bool:
    """Whether a word may start or end before this character."""
    if at in (0, len(text)):
        return True
    before, after = text[at - 1], text[at]
    if _is_accent(after):
        return not _is_in_word(before)
    return not (_is_in_word(before) and _is_in_word(after)) or is_unspaced(before) or is_unspaced(after)


def _is_in_word(character: str) -> bool:
    return character.isalnum() or _is_accent(character)


def _is_accent(character: str) -> bool:
    """Whether a character is part of the one before it, as the later letters of a Korean syllable also are."""
    if "\ufe00" <= character <= "\ufe0f":  # These only choose how a character is drawn.
        return False
    return unicodedata.category(character).startswith("M") or "\u1160" <= character <= "\u11ff"


def _is_in_a_mark(text: str, start: int, end: int) -> bool:
    return MARK in text[max(end - len(MARK), 0) : start + len(MARK)]


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _salted(salt: str, data: bytes) -> str:
    return hashlib.sha256(salt.encode() + data).hexdigest()[:24]
