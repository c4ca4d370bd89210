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
_BEST_PASSAGE_SHARE = 0.6
_WEIGHT = 2.5  # What a cosine of 1 is worth, in units of the best keyword score.
_UNRELATED = 0.2
_ENOUGH_ALONE = 0.3


@dataclass(frozen=True)
class Closeness:
    cosine: float
    passage: int


class Meaning:
    def __init__(self, locations: Locations, name: str) -> None:
        self._model = Model(locations, name)
        self._path = vectors.file_of(locations, self._model.key)
        self._means: tuple[object, dict[int, int], NDArray[Any]] | None = None

    def close(self) -> None:
        self._means = None

    def closeness(self, text: str, digests: dict[int, int], candidates: list[int]) -> dict[int, Closeness]:
        """For the candidates that have vectors, and the nearest other pages. `digests` is by page."""
        import numpy

        try:
            with closing(Vectors(self._path, writing=False)) as store:
                places, means = self._page_means(store)
                if not (pages := [page for page, digest in digests.items() if digest in places]):
                    return {}
                asked = self._model.embed(text)
                cosines = means @ asked
                nearest = numpy.lexsort(
                    (held := [digests[page] for page in pages], -cosines[[places[d] for d in held]])
                )
                found = {}
                for page in {*candidates, *(pages[at] for at in nearest[:_NEAREST])}:
                    if digests.get(page) in places and (own := store.passages_of(digests[page])):
                        each = _matrix(own) @ asked
                        whole = cosines[places[digests[page]]]
                        cosine = _BEST_PASSAGE_SHARE * each.max() + (1 - _BEST_PASSAGE_SHARE) * whole
                        found[page] = Closeness(round(float(cosine), 5), int(each.argmax()))
                return found
        except (sqlite3.Error, OSError, ValueError):  # Not made yet, being written, or damaged.
            return {}

    def _page_means(self, store: Vectors) -> tuple[dict[int, int], NDArray[Any]]:
        status = os.stat(self._path)
        version = status.st_ino, status.st_mtime_ns, status.st_size
        if self._means is None or self._means[0] != version:
            means = store.means()
            places = {digest: at for at, (digest, _) in enumerate(means)}
            self._means = version, places, _matrix([mean for _, mean in means])
        return self._means[1:]


def fuse(by_keyword: list[Ranked], without_a_word: list[Ranked], close: dict[int, Closeness]) -> list[Ranked]:
    """Add meaning to keyword scores. A page with no vector gets the closeness that is usual for its keyword rank."""
    cosines = sorted((each.cosine for each in close.values()), reverse=True)
    unit = max((sum(each.scores.values()) for each in by_keyword), default=1)
    floor = min(cosines[-1], _UNRELATED)
    for rank, each in enumerate(by_keyword):
        known = close.get(each.page)
        cosine = known.cosine if known else cosines[min(rank, len(cosines) - 1)]
        each.scores["meaning" if known else "meaning, estimated"] = _WEIGHT * unit * (cosine - floor)
    kept = [each for each in without_a_word if close[each.page].cosine >= _ENOUGH_ALONE]
    for each in kept:
        each.scores["meaning"] = _WEIGHT * unit * (close[each.page].cosine - floor)
        each.passage = close[each.page].passage
    return by_keyword + kept


def _matrix(blobs: list[bytes]) -> NDArray[Any]:
    import numpy

    return numpy.frombuffer(b"".join(blobs), numpy.float16).reshape(len(blobs), -1).astype(numpy.float32)
