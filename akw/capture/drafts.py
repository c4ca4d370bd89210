"""Keeping each segment's draft up with the journal.

A draft that a person has edited, moved or deleted is theirs, and is never written again. Turns that arrive after
that go on a new page that continues it.
"""

import itertools
import os
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from akw.base import files
from akw.capture import draft_text
from akw.journal import drafts, sessions
from akw.journal.database import Database, transaction
from akw.journal.drafts import DraftRecord
from akw.journal.sessions import Segment, Turn
from akw.vault.store import Vault, digest

PAGE_CHARS = 2_000_000
"""A longer segment goes on several pages, each well under the limit on a page's size."""

_BATCH_SECONDS = 0.03


@dataclass
class _Draft:
    record_id: int | None
    path: str
    turns: list[Turn]
    held: str = ""
    """The hash of what the file holds now."""
    content: bytes = b""


def write(db: Database, vault: Vault, segment_ids: Iterable[int], *, deadline: float | None = None) -> list[str]:
    """Bring these segments' drafts up to date, as far as the deadline allows. Returns the paths written."""
    written: list[str] = []
    waiting = deque(segment_ids)
    while waiting and (deadline is None or time.monotonic() < deadline):
        with vault.change("Session draft", by_rule=True) as change:
            batch = _plan_batch(db, vault, waiting)
            with transaction(db):
                for segment, planned in batch:
                    for draft in planned:
                        coming = digest(draft.content)
                        draft_id = drafts.begin_write(
                            db, draft.record_id, segment.id, draft.path, held=draft.held, coming=coming
                        )
                        drafts.assign(db, draft_id, [turn.id for turn in draft.turns])
            for segment, planned in batch:
                change.group_id = segment.group_id
                for draft in planned:
                    if digest(draft.content) != draft.held:
                        change.write_derived(draft.path, draft.content)
                        written.append(draft.path)
            with transaction(db):
                for segment, planned in batch:
                    drafts.finish_writes(db, segment.id, segment.revision, [draft.path for draft in planned])
    return written


def _plan_batch(db: Database, vault: Vault, waiting: deque[int]) -> list[tuple[Segment, list[_Draft]]]:
    """As many as are planned in a moment, so that they share one turn at the locks."""
    batch: list[tuple[Segment, list[_Draft]]] = []
    taken, until = set[str](), time.monotonic() + _BATCH_SECONDS
    while waiting and (not batch or time.monotonic() < until):
        segment = sessions.get(db, waiting[0])
        planned = [] if segment.is_drafted else _plan(db, vault, segment)
        if not taken.isdisjoint(paths := [draft.path.lower() for draft in planned]):
            break  # Planned again after this batch, it gets another name.
        taken.update(paths)
        batch.append((segment, planned))
        waiting.popleft()
    return batch


def preview(db: Database, vault: Vault, segment_ids: Iterable[int]) -> dict[str, str]:
    """What `write` would write, by path, for a reader that cannot."""
    planned = (draft for segment_id in segment_ids for draft in _plan(db, vault, sessions.get(db, segment_id)))
    return {draft.path: draft.content.decode() for draft in planned}


def _plan(db: Database, vault: Vault, segment: Segment) -> list[_Draft]:
    records = drafts.of_segment(db, segment.id)
    ours = {
        record.id: _Draft(record.id, record.path, [], held)
        for record in records
        if (held := _held_if_ours(vault, record)) is not None
    }
    turns = sessions.turns(db, segment.id)
    unplaced = []
    for turn in turns:
        if turn.draft_id in ours:
            ours[turn.draft_id].turns.append(turn)
        elif turn.draft_id is None or turn.revision > segment.drafted_revision:
            unplaced.append(turn)
    pages, paths = list(ours.values()), [record.path for record in records]
    last = ours.get(records[-1].id) if records else None

    def add_page() -> _Draft:
        paths.append(_free_path(db, vault, draft_text.path_for(segment, turns), paths))
        pages.append(_Draft(None, paths[-1], []))
        return pages[-1]

    room = PAGE_CHARS - sum(map(_size, last.turns)) if last else 0
    for turn in unplaced:
        if last is None or (last.turns and _size(turn) > room):
            last, room = add_page(), PAGE_CHARS
        last.turns.append(turn)
        room -= _size(turn)
    if not pages and segment.summary_revision > segment.drafted_revision:
        add_page()
    for page in pages:
        page.turns.sort(key=lambda turn: (turn.position, turn.number))
        earlier = paths[: paths.index(page.path)]
        page.content = draft_text.compose(segment, page.turns, continues=earlier[-1] if earlier else "").encode()
    return pages


def _held_if_ours(vault: Vault, record: DraftRecord) -> str | None:
    """The file's hash, "" if it is still to be written, or None if a person has taken the page over."""
    full = os.path.join(vault.root, record.path)
    if not os.path.lexists(full):
        return None if record.hash else ""
    content = files.read_bytes(full) if os.path.isfile(full) and not os.path.islink(full) else None
    if content is None:
        return None
    return digest(content) if digest(content) in (record.hash, record.next_hash) else None


def _free_path(db: Database, vault: Vault, first: str, planned: list[str]) -> str:
    paths = (f"{first[:-3]}-{number}.md" if number > 1 else first for number in itertools.count(len(planned) + 1))
    return next(path for path in paths if not (path in planned or drafts.is_taken(db, path) or vault.exists(path)))


def _size(turn: Turn) -> int:
    return sum(len(entry.text) for entry in turn.entries)
