"""Composing drafts in other processes, while the importer writes those that are ready."""

from collections.abc import Iterator

from akw.base import parallel
from akw.capture import draft_text
from akw.journal import sessions
from akw.journal.database import Database
from akw.journal.sessions import Segment, Turn

_SEGMENTS_PER_BATCH = 10
_SEGMENTS_WORTH_WORKERS = 20
_MOST_TURNS = 100  # A longer segment is read only when its turn comes, so that few are in memory at once.

_Material = tuple[Segment, list[Turn]]


class Composer:
    """Composes the first page of each of these segments ahead, in this order."""

    def __init__(self, db: Database, segment_ids: list[int]) -> None:
        is_worth_it = parallel.has_workers() and len(segment_ids) >= _SEGMENTS_WORTH_WORKERS
        segments = [sessions.get(db, segment_id) for segment_id in segment_ids] if is_worth_it else []
        self._db = db
        self._coming = {segment.id: segment for segment in segments if segment.turn_count <= _MOST_TURNS}
        self._turns: dict[int, list[Turn]] = {}
        self._texts = self._composed(list(self._coming.values()))

    def compose(self, segment: Segment, turns: list[Turn], continues: str) -> str:
        """What `draft_text.compose` gives. A text from ahead serves only if it was made from the very same things."""
        while segment.id in self._coming:
            segment_id, text = next(self._texts)
            made_from = (self._coming.pop(segment_id), self._turns.pop(segment_id))
            if made_from == (segment, turns) and not continues:
                return text
        return draft_text.compose(segment, turns, continues)

    def _composed(self, segments: list[Segment]) -> Iterator[tuple[int, str]]:
        starts = range(0, len(segments), _SEGMENTS_PER_BATCH)
        batches = (list(map(self._material, segments[at : at + _SEGMENTS_PER_BATCH])) for at in starts)
        for batch in parallel.in_order(_compose_all, batches, parallel.WORKERS):
            yield from batch

    def _material(self, segment: Segment) -> _Material:
        self._turns[segment.id] = sessions.turns(self._db, segment.id)
        return segment, self._turns[segment.id]


def _compose_all(batch: list[_Material]) -> list[tuple[int, str]]:
    return [(segment.id, draft_text.compose(segment, turns)) for segment, turns in batch]
