"""The paragraphs of many pages, looked up by pieces of their words, for callers that cannot wait for the index."""

import bisect
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from akw.markdown import frontmatter
from akw.vault import quotations

QUOTES_THE_USER = f"> [!quote] {quotations.BY_USER}"

_PLAIN_LOOKUPS = 40  # Listing each word's paragraphs costs about as much as this many passes over the text.
_ONE = ord("1")


class Paragraph(NamedTuple):
    path: str
    number: int
    """Its place in its page, from 0."""
    text: str


class Paragraphs:
    """Each paragraph, list item and checked quotation of the user in some pages' `texts`, which are given by path."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._all = [paragraph for path, text in texts.items() for paragraph in _split(path, text)]
        self._lowered = [paragraph.text.lower() for paragraph in self._all]
        self._holders: dict[str, int] = {}

    def sharing(self, pieces: Collection[str], at_least: float) -> Iterator[list[Paragraph]]:
        """The paragraphs that hold at least so many of these pieces of words, in groups by how many. The most is first.

        A set of paragraphs is a number with one bit for each, since common words are in thousands of them.
        """
        with_at_least = [-1] + [0] * (len(pieces) + 1)
        for holders in map(self._holding, pieces):
            for count in range(len(pieces), 0, -1):
                with_at_least[count] |= with_at_least[count - 1] & holders
        for count in range(len(pieces), max(math.ceil(at_least), 1) - 1, -1):
            if exactly := with_at_least[count] & ~with_at_least[count + 1]:
                yield [self._all[bit.start()] for bit in re.finditer("1", f"{exactly:0{len(self._all)}b}")]

    def _holding(self, piece: str) -> int:
        if piece not in self._holders:
            places: Iterable[int]
            if len(self._holders) < _PLAIN_LOOKUPS:
                places = [place for place, text in enumerate(self._lowered) if piece in text]
            else:
                places = self._vocabulary.places_of(piece)
            bits = bytearray(b"0") * len(self._all)
            for place in places:
                bits[place] = _ONE
            self._holders[piece] = int(bits or b"0", 2)
        return self._holders[piece]

    @cached_property
    def _vocabulary(self) -> "_Vocabulary":
        return _Vocabulary(self._lowered)


class _Vocabulary:
    """Each word of some texts, once, with the places of the texts that hold it."""

    def __init__(self, texts: list[str]) -> None:
        by_word = defaultdict(list)
        for place, text in enumerate(texts):
            for word in text.split():
                by_word[word].append(place)
        self._places = list(by_word.values())
        self._words = " ".join(by_word)
        self._ends = list(itertools.accumulate(len(word) + 1 for word in by_word))

    def places_of(self, piece: str) -> Iterator[int]:
        words = (bisect.bisect(self._ends, at.start()) for at in re.finditer(re.escape(piece), self._words))
        return itertools.chain.from_iterable(self._places[word] for word in words)


def _split(path: str, text: str) -> list[Paragraph]:
    block = frontmatter.locate(text)
    pieces = re.split(r"\n(?:\s*\n|(?=[-*] ))", text[block.end if block else 0 :].strip())
    numbered = (Paragraph(path, number, piece) for number, piece in enumerate(pieces))
    return [each for each in numbered if each.text.startswith(QUOTES_THE_USER) or not each.text.startswith(">")]
