"""How close pages are to a query in meaning, by the vectors that exist. It never makes one, nor waits for one."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from akw.base.locations import Locations
from akw.search.rank import Ranked
from akw.search.semantic import vectors
from akw.search.semantic.onnx_model import Model
from akw.search.semantic.vectors import Vectors

if TYPE_CHECKING:
    from numpy.typing import NDArray

_NEAREST = 30
_BEST_PASSAGE_SHARE = 0.6  # The rest of a page's closeness is that of its mean.
_WEIGHT = 2.5  # What a cosine of 1 is worth, in units of the best keyword score.
_UNRELATED = 0.2  # The cosine of texts that have nothing to do with each other.
_ENOUGH_ALONE = 0.3  # The cosine that a page needs if it has no word of the query.


@dataclass(frozen=True)
class Closeness:
    """How close a page is to a query, and the number of its closest passage."""

    cosine: float
    passage: int


@dataclass(frozen=True)
class _Means:
    """The mean vector of every page, as they were in one version of the file."""

    file_version: tuple[int, int, int]
    row_by_digest: dict[int, int]
    matrix: NDArray[Any]


class Meaning:
    """A model and its vectors. It keeps the pages' means in memory between queries."""

    def __init__(self, locations: Locations, name: str) -> None:
        self._model = Model(locations, name)
        self._path = vectors.file_of(locations, self._model.key)
        self._means: _Means | None = None

    def close(self) -> None:
        self._means = None

    def closeness(self, text: str, digests: dict[int, int], candidates: list[int]) -> dict[int, Closeness]:
        """The closeness of each candidate that has vectors, and of the nearest other pages.

        `digests` holds every page that may be found. It and the result are by page id.
        """
        try:
            with closing(Vectors(self._path, writing=False)) as store:
                return self._closeness(store, text, digests, candidates)
        except (sqlite3.Error, OSError, ValueError):  # The vectors are not made yet, being written, or damaged.
            return {}

    def _closeness(
        self, store: Vectors, text: str, digests: dict[int, int], candidates: list[int]
    ) -> dict[int, Closeness]:
        import numpy

        means = self._page_means(store)
        rows = {page: means.row_by_digest[digest] for page, digest in digests.items() if digest in means.row_by_digest}
        if not rows:
            return {}
        asked = self._model.embed(text)
        cosines = means.matrix @ asked
        pages = list(rows)
        tie_breakers = [digests[page] for page in pages]
        closest_first = numpy.lexsort((tie_breakers, -cosines[list(rows.values())]))
        nearest = [pages[position] for position in closest_first[:_NEAREST]]
        found = {}
        for page in {*candidates, *nearest}:
            if page not in rows:
                continue
            if blobs := store.passages_of(digests[page]):
                by_passage = vectors.to_matrix(blobs) @ asked
                cosine = _BEST_PASSAGE_SHARE * by_passage.max() + (1 - _BEST_PASSAGE_SHARE) * cosines[rows[page]]
                found[page] = Closeness(round(float(cosine), 5), int(by_passage.argmax()))
        return found

    def _page_means(self, store: Vectors) -> _Means:
        status = os.stat(self._path)
        version = (status.st_ino, status.st_mtime_ns, status.st_size)
        if self._means is None or self._means.file_version != version:
            stored = store.means()
            row_by_digest = {digest: row for row, (digest, _) in enumerate(stored)}
            self._means = _Means(version, row_by_digest, vectors.to_matrix([mean for _, mean in stored]))
        return self._means


def fuse(by_keyword: list[Ranked], without_a_word: list[Ranked], close: dict[int, Closeness]) -> list[Ranked]:
    """Add meaning to keyword scores. A page with no vector gets the closeness that is usual for its keyword rank."""
    cosines = sorted((each.cosine for each in close.values()), reverse=True)
    best_keyword_score = max((sum(each.scores.values()) for each in by_keyword), default=1)
    floor = min(cosines[-1], _UNRELATED)

    def worth(cosine: float) -> float:
        return _WEIGHT * best_keyword_score * (cosine - floor)

    for rank, each in enumerate(by_keyword):
        if each.page in close:
            each.scores["meaning"] = worth(close[each.page].cosine)
        else:
            each.scores["meaning, estimated"] = worth(cosines[min(rank, len(cosines) - 1)])
    kept = [each for each in without_a_word if close[each.page].cosine >= _ENOUGH_ALONE]
    for each in kept:
        each.scores["meaning"] = worth(close[each.page].cosine)
        each.passage = close[each.page].passage
    return by_keyword + kept
