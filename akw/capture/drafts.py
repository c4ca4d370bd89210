"""Keeping each segment's draft up with the journal.

A draft that a person has edited, moved or deleted is theirs, and is never written again. Turns that arrive after
that go on a new page that continues it.
"""

import functools
import itertools
import os
import re
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from akw.base import files
from akw.capture import draft_text, rollback, turn_text
from akw.hosts.event import BY_USER, REPLY
from akw.journal import drafts, sessions
from akw.journal.database import Database, transaction
from akw.journal.drafts import DraftRecord
from akw.journal.sessions import Segment, Turn
from akw.journal.tally import Tally
from akw.vault import filenames, session_page, tombstones
from akw.vault.store import Change, Vault, digest
from akw.vault.tombstones import Tombstones

PAGE_CHARS = 2_000_000
"""A longer segment goes on several pages, each well under the limit on a page's size."""

LIVE_PAGE_CHARS = 100_000
"""A running session's page takes no more turns once it is this long, since a search indexes a changed page anew."""

Compose = Callable[[Segment, list[Turn], str], str]
"""A function that gives what `draft_text.compose` does."""

_TURN_LAYOUT_CHARS = 100  # About what a turn's heading, callout and id add to a page.
_BATCH_SECONDS = 0.03
_LOCAL_TIME = re.compile(r'(?m)^((?:started|ended): )"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)"$')
_WIDEST_SHIFT = timedelta(hours=26)  # Between any two time zones.
_ZONE_STEP = timedelta(minutes=15)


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


def write(
    db: Database,
    vault: Vault,
    segment_ids: Iterable[int],
    *,
    deadline: float | None = None,
    compose: Compose | None = None,
) -> list[str]:
    """Bring these segments' drafts up to date, as far as the deadline allows. Returns the paths written."""
    written: list[str] = []
    waiting = deque(segment_ids)
    removed = _tombstones_of(vault)
    while waiting and (deadline is None or time.monotonic() < deadline):
        with vault.change("Session draft", by_rule=True) as change:
            batch = _plan_batch(db, vault, waiting, removed, compose or draft_text.compose)
            with transaction(db):
                tally = rollback.take_stock(db, vault.root)
                _begin_writes(db, batch, tally)
            finished = []
            for plan in batch:
                try:
                    written.extend(_write_pages(change, vault.root, plan))
                    finished.append(plan)
                except files.SavedMeanwhile:
                    waiting.append(plan.segment.id)  # The page is now a person's, so its new turns go on another.
            with transaction(db):
                _finish_writes(db, finished)
                rollback.advance(db, vault.root, tally, max(tally.serial, drafts.last_id(db)))
    return written


def preview(db: Database, vault: Vault, segment_ids: Iterable[int]) -> dict[str, str]:
    """What `write` would write, by path, for a reader that cannot."""
    texts = {}
    removed = _tombstones_of(vault)
    for segment_id in segment_ids:
        for page in _plan(db, vault, sessions.get(db, segment_id), removed, draft_text.compose):
            texts[page.path] = page.content.decode()
    return texts


def said_in(segment: Segment, turn: Turn) -> str:
    """What was said in a turn as its page shows it, up to where a reply would follow."""
    said = "\n\n".join(turn_text.said_blocks(turn, segment.started_at[:10]))
    return said.removesuffix(session_page.NO_REPLY).strip()


def is_as_composed(text: str, composed: str) -> bool:
    """Whether a page is the text that akw composes, but for having been written in another time zone."""
    if _LOCAL_TIME.sub(r"\1", text) != _LOCAL_TIME.sub(r"\1", composed):
        return False
    pairs = zip(_LOCAL_TIME.findall(text), _LOCAL_TIME.findall(composed), strict=False)
    try:
        shifts = [datetime.fromisoformat(there) - datetime.fromisoformat(here) for (_, there), (_, here) in pairs]
    except ValueError:
        return False
    return all(abs(shift) <= _WIDEST_SHIFT and not shift % _ZONE_STEP for shift in shifts)


def is_ours(vault: Vault, record: DraftRecord) -> bool:
    """Whether akw may still write a draft, since no person has edited, moved or deleted it."""
    return _held_if_ours(vault, record) is not None


def is_forgotten(removed: Tombstones, segment: Segment) -> bool:
    """Whether a segment began before its session, or its project, was forgotten."""
    with_project = removed.projects.get(tombstones.key(segment.project_id), "") if segment.project_id else ""
    return segment.started_at <= max(removed.until(segment.group_id), with_project)


def _tombstones_of(vault: Vault) -> Callable[[], Tombstones]:
    """A function that reads the tombstones once. Only a new page needs them."""
    return functools.cache(lambda: tombstones.load(vault.root))


def _plan_batch(
    db: Database, vault: Vault, waiting: deque[int], removed: Callable[[], Tombstones], compose: Compose
) -> list[_SegmentPlan]:
    """Take as many segments from `waiting` as can be planned in a moment, so that they share one turn at the locks."""
    batch: list[_SegmentPlan] = []
    taken_paths: set[str] = set()
    until = time.monotonic() + _BATCH_SECONDS
    while waiting and (not batch or time.monotonic() < until):
        segment = sessions.get(db, waiting[0])
        pages = [] if segment.is_drafted else _plan(db, vault, segment, removed, compose)
        paths = [page.path.lower() for page in pages]
        if not taken_paths.isdisjoint(paths):
            break  # Planned again after this batch, it gets another name.
        taken_paths.update(paths)
        batch.append(_SegmentPlan(segment, pages))
        waiting.popleft()
    return batch


def _begin_writes(db: Database, batch: list[_SegmentPlan], tally: Tally) -> None:
    """Record each page's present and coming hash, so that after a kill either version is known as akw's own."""
    new_ids = itertools.count(max(tally.serial, drafts.last_id(db)) + 1)  # A forgotten draft's id is not used again.
    for plan in batch:
        for page in plan.pages:
            draft_id = page.record_id or next(new_ids)
            drafts.begin_write(db, draft_id, plan.segment.id, page.path, held=page.held, coming=digest(page.content))
            drafts.assign(db, draft_id, [turn.id for turn in page.turns if turn.draft_id != draft_id])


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
    for plan in batch:
        drafts.finish_writes(db, plan.segment.id, plan.segment.revision, [page.path for page in plan.pages])


def _plan(
    db: Database, vault: Vault, segment: Segment, removed: Callable[[], Tombstones], compose: Compose
) -> list[_Draft]:
    """The pages of a segment that akw should now write, with their content."""
    records = drafts.of_segment(db, segment.id)
    changed = _changed_drafts(db, segment)
    due = [record for record in records if changed is None or record.id in changed or record is records[-1]]
    turns = sessions.turns(db, segment.id, of_drafts=[record.id for record in due] if due != records else None)
    ours = _pages_still_ours(vault, due)
    unplaced = []
    for turn in turns:
        if turn.draft_id in ours:
            ours[turn.draft_id].turns.append(turn)
        elif turn.draft_id is None or turn.revision > segment.drafted_revision:
            unplaced.append(turn)

    pages = list(ours.values())
    paths = [record.path for record in records]  # Of every page in order, with those that a person took over.

    @functools.cache
    def first_path() -> str:
        return draft_text.path_for(segment, turns if due == records else sessions.turns(db, segment.id))

    def add_page() -> _Draft:
        page = _Draft(None, _free_path(db, vault, first_path(), paths), [])
        paths.append(page.path)
        pages.append(page)
        return page

    last = ours.get(records[-1].id) if records else None
    was_passed_over = any(turn.revision <= segment.drafted_revision for turn in unplaced)
    if was_passed_over or (unplaced and last is None):
        # A journal from an older copy still holds what was forgotten or purged since.
        if is_forgotten(removed(), segment):
            return []
        unplaced = [turn for turn in unplaced if not removed().purged(segment.group_id, turn.created_at)]
        unplaced = _not_in_vault(vault, segment, unplaced, first_path())
    if last and segment.ended_at is None and _page_size(last.turns) > LIVE_PAGE_CHARS:
        if unplaced and changed is not None and last.record_id not in changed:
            pages.remove(last)  # It is full and has nothing new. The session's end brings its properties up to date.
        last = None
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
        page.content = compose(segment, page.turns, previous).encode()
    return pages


def _changed_drafts(db: Database, segment: Segment) -> Collection[int | None] | None:
    """The ids of the drafts whose turns a running session has added to, or None if any draft may have changed."""
    if segment.ended_at or segment.summary_revision > segment.drafted_revision:
        return None
    changed = drafts.with_new_entries(db, segment.id, segment.drafted_revision)
    return changed if segment.revision in changed.values() else None


def _not_in_vault(vault: Vault, segment: Segment, turns: list[Turn], first: str) -> list[Turn]:
    """Those of these turns that no page of the segment shows. A journal from an older copy knows too few as drafted."""
    folder = os.path.join(vault.root, os.path.dirname(first))
    day = segment.started_at[:10]
    suffix = f"-{draft_text.name_suffix(segment)}"
    names = [name for name in os.listdir(folder) if suffix in name] if os.path.isdir(folder) else []
    paths = [os.path.join(folder, name) for name in names if name.startswith(day) and name.endswith(".md")]
    texts = [files.decode(files.read_bytes(path) or b"").text for path in paths if os.path.isfile(path)]
    if not texts:
        return turns

    def is_shown(turn: Turn) -> bool:
        if turn.draft_id is not None and turn.entries[-1].kind not in (*BY_USER, REPLY):
            return False  # What is new is a file or a command, which the turn's own text leaves out.
        shown = said_in(segment, turn) + "\n"
        return any(shown in text for text in texts)

    return [turn for turn in turns if not is_shown(turn)]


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
    if not filenames.suits_locale(record.path):
        return None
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
        path = _numbered(first, number)
        if not (path in earlier or drafts.is_taken(db, path) or vault.exists(path)):
            return path
        number += 1


def _numbered(first: str, number: int) -> str:
    return first if number == 1 else f"{first.removesuffix('.md')}-{number}.md"


def _page_size(turns: list[Turn]) -> int:
    return sum(_size(turn) + _TURN_LAYOUT_CHARS for turn in turns)


def _size(turn: Turn) -> int:
    return sum(len(entry.text) for entry in turn.entries)
