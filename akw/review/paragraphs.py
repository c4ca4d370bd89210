"""The paragraphs of many pages, looked up by pieces of their words, for callers that cannot wait for the index."""

import bisect
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import NamedTuple

from akw.markdown import frontmatter
from akw.vault import quotations

QUOTES_THE_USER = f"> [!quote] {quotations.BY_USER}"

_PLAIN_LOOKUPS = 40  # Listing each word's paragraphs costs about as much as this many passes over the text.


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
        self._places: dict[str, set[int]] = {}

    def sharing(self, pieces: Collection[str], at_least: float) -> list[tuple[Paragraph, int]]:
        """The paragraphs that hold at least so many of these pieces of words, each with how many. The most is first."""
        shared = Counter(itertools.chain.from_iterable(map(self._holding, pieces)))
        enough = sorted((-count, place) for place, count in shared.items() if count >= at_least)
        return [(self._all[place], -count) for count, place in enough]

    def _holding(self, piece: str) -> set[int]:
        if piece in self._places:
            return self._places[piece]
        if len(self._places) < _PLAIN_LOOKUPS:
            places = {place for place, text in enumerate(self._lowered) if piece in text}
        else:
            places = self._vocabulary.places_of(piece)
        self._places[piece] = places
        return places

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

    def places_of(self, piece: str) -> set[int]:
        words = (bisect.bisect(self._ends, at.start()) for at in re.finditer(re.escape(piece), self._words))
        return set().union(*(self._places[word] for word in words))


def _split(path: str, text: str) -> list[Paragraph]:
    block = frontmatter.locate(text)
    pieces = re.split(r"\n(?:\s*\n|(?=[-*] ))", text[block.end if block else 0 :].strip())
    numbered = (Paragraph(path, number, piece) for number, piece in enumerate(pieces))
    return [each for each in numbered if each.text.startswith(QUOTES_THE_USER) or not each.text.startswith(">")]
