"""Keeping each segment's draft up with the journal.

A draft that a person has edited, moved or deleted is theirs, and is never written again. Turns that arrive after
that go on a new page that continues it.
"""

import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from akw.base import files
from akw.capture import draft_text
from akw.journal import drafts, sessions
from akw.journal.database import Database, transaction
from akw.journal.drafts import DraftRecord
from akw.journal.sessions import Segment, Turn
from akw.vault.store import Change, Vault, digest

PAGE_CHARS = 2_000_000
"""A longer segment goes on several pages, each well under the limit on a page's size."""

_BATCH_SECONDS = 0.03


@dataclass
class _Draft:
    """One page of a segment, as it should be."""

    record_id: int | None
    """Its row in the journal, or None for a new page."""
    path: str
    turns: list[Turn]
    held: str = ""
    """The hash of what the file holds now."""
    content: bytes = b""


@dataclass
class _SegmentPlan:
    segment: Segment
    pages: list[_Draft]


def write(db: Database, vault: Vault, segment_ids: Iterable[int], *, deadline: float | None = None) -> list[str]:
    """Bring these segments' drafts up to date, as far as the deadline allows. Returns the paths written."""
    written: list[str] = []
    waiting = deque(segment_ids)
    while waiting and (deadline is None or time.monotonic() < deadline):
        with vault.change("Session draft", by_rule=True) as change:
            batch = _plan_batch(db, vault, waiting)
            _begin_writes(db, batch)
            finished = []
            for plan in batch:
                try:
                    written.extend(_write_pages(change, vault.root, plan))
                    finished.append(plan)
                except files.SavedMeanwhile:
                    waiting.append(plan.segment.id)  # The page is now a person's, so its new turns go on another.
            _finish_writes(db, finished)
    return written


def preview(db: Database, vault: Vault, segment_ids: Iterable[int]) -> dict[str, str]:
    """What `write` would write, by path, for a reader that cannot."""
    texts = {}
    for segment_id in segment_ids:
        for page in _plan(db, vault, sessions.get(db, segment_id)):
            texts[page.path] = page.content.decode()
    return texts


def _plan_batch(db: Database, vault: Vault, waiting: deque[int]) -> list[_SegmentPlan]:
    """Take as many segments from `waiting` as can be planned in a moment, so that they share one turn at the locks."""
    batch: list[_SegmentPlan] = []
    taken_paths: set[str] = set()
    until = time.monotonic() + _BATCH_SECONDS
    while waiting and (not batch or time.monotonic() < until):
        segment = sessions.get(db, waiting[0])
        pages = [] if segment.is_drafted else _plan(db, vault, segment)
        paths = [page.path.lower() for page in pages]
        if not taken_paths.isdisjoint(paths):
            break  # Planned again after this batch, it gets another name.
        taken_paths.update(paths)
        batch.append(_SegmentPlan(segment, pages))
        waiting.popleft()
    return batch


def _begin_writes(db: Database, batch: list[_SegmentPlan]) -> None:
    """Record each page's present and coming hash, so that after a kill either version is known as akw's own."""
    with transaction(db):
        for plan in batch:
            for page in plan.pages:
                draft_id = drafts.begin_write(
                    db, page.record_id, plan.segment.id, page.path, held=page.held, coming=digest(page.content)
                )
                drafts.assign(db, draft_id, [turn.id for turn in page.turns])


def _write_pages(change: Change, root: str, plan: _SegmentPlan) -> Iterator[str]:
    """Write the pages that differ from their files, and yield their paths. Raises `SavedMeanwhile`."""
    change.group_id = plan.segment.group_id
    for page in plan.pages:
        if digest(page.content) == page.held:
            continue
        present = files.read_bytes(os.path.join(root, page.path))
        if ("" if present is None else digest(present)) != page.held:
            raise files.SavedMeanwhile(page.path)
        change.write_derived(page.path, page.content, replacing=present)
        yield page.path


def _finish_writes(db: Database, batch: list[_SegmentPlan]) -> None:
    with transaction(db):
        for plan in batch:
            drafts.finish_writes(db, plan.segment.id, plan.segment.revision, [page.path for page in plan.pages])


def _plan(db: Database, vault: Vault, segment: Segment) -> list[_Draft]:
    """The pages that akw should now have for a segment, with their content."""
    records = drafts.of_segment(db, segment.id)
    turns = sessions.turns(db, segment.id)
    ours = _pages_still_ours(vault, records)
    unplaced = []
    for turn in turns:
        if turn.draft_id in ours:
            ours[turn.draft_id].turns.append(turn)
        elif turn.draft_id is None or turn.revision > segment.drafted_revision:
            unplaced.append(turn)

    pages = list(ours.values())
    paths = [record.path for record in records]  # Of every page in order, with those that a person took over.

    def add_page() -> _Draft:
        path = _free_path(db, vault, draft_text.path_for(segment, turns), paths)
        page = _Draft(None, path, [])
        paths.append(path)
        pages.append(page)
        return page

    last = ours.get(records[-1].id) if records else None
    room = PAGE_CHARS - sum(map(_size, last.turns)) if last else 0
    for turn in unplaced:
        if last is None or (last.turns and _size(turn) > room):
            last = add_page()
            room = PAGE_CHARS
        last.turns.append(turn)
        room -= _size(turn)
    if not pages and segment.summary_revision > segment.drafted_revision:
        add_page()  # A new summary needs a page, even with no turn to go on it.

    for page in pages:
        page.turns.sort(key=lambda turn: (turn.position, turn.number))
        position = paths.index(page.path)
        previous = paths[position - 1] if position else ""
        page.content = draft_text.compose(segment, page.turns, continues=previous).encode()
    return pages


def _pages_still_ours(vault: Vault, records: list[DraftRecord]) -> dict[int, _Draft]:
    """By record id, the pages that no person has taken over, as yet without their turns."""
    ours = {}
    for record in records:
        held = _held_if_ours(vault, record)
        if held is not None:
            ours[record.id] = _Draft(record.id, record.path, [], held)
    return ours


def _held_if_ours(vault: Vault, record: DraftRecord) -> str | None:
    """The file's hash, "" if it is still to be written, or None if a person has taken the page over."""
    full = os.path.join(vault.root, record.path)
    if not os.path.lexists(full):
        return None if record.hash else ""
    if not os.path.isfile(full) or os.path.islink(full):
        return None
    content = files.read_bytes(full)
    if content is None:
        return None
    held = digest(content)
    return held if held in (record.hash, record.next_hash) else None


def _free_path(db: Database, vault: Vault, first: str, earlier: list[str]) -> str:
    """An unused path for the page that follows `earlier`. A first page gets `first`, and later ones add a number."""
    number = len(earlier) + 1
    while True:
        path = first if number == 1 else f"{first.removesuffix('.md')}-{number}.md"
        if not (path in earlier or drafts.is_taken(db, path) or vault.exists(path)):
            return path
        number += 1


def _size(turn: Turn) -> int:
    return sum(len(entry.text) for entry in turn.entries)
