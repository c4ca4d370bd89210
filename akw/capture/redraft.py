"""Finding the turns that the journal has drafted and the vault has since lost, and drafting them again."""

import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from akw.base import clock
from akw.capture import draft_text, drafts, rollback
from akw.hosts.event import REPLY
from akw.journal import database, sessions
from akw.journal.database import Database
from akw.journal.drafts import NOT_OURS, DraftRecord, every, of_segment, reopen, was_deleted
from akw.journal.sessions import Segment, Turn
from akw.markdown.page import Page, Unreadable, page_from_bytes, read_page_bytes
from akw.vault import session_page, tiers, tombstones
from akw.vault.store import digest, every_page_as_bytes
from akw.workspace import Workspace

_LAST_ENTRIES_TRIED = 200


@dataclass(frozen=True)
class Gap:
    """The turns that one draft should hold, and that the vault lacks."""

    record: DraftRecord
    turns: list[Turn]
    held: str | None = None
    """The hash of the file that may be replaced, "" if there is no file, or None if the turns need another page."""


def find_gaps(db: Database, root: str) -> list[Gap]:
    """The gaps in the vault. What a person took away, and what was forgotten or purged, is no gap."""
    changed = [record for record in every(db) if record.hash and _hash_of(root, record) not in _own_hashes(record)]
    if not changed:
        return []
    lost = rollback.lost_drafts(db, root)
    removed = tombstones.load(root)
    segments = {record.segment_id: sessions.get(db, record.segment_id) for record in changed}
    pages = _pages_by_segment(root)
    gaps = []
    for record in changed:
        segment = segments[record.segment_id]
        if drafts.is_forgotten(removed, segment):
            continue
        its_pages = pages.get((segment.group_id, segment.started_at), [])
        gap = _gap_of(db, root, record, segment, its_pages, is_lost=record.id in lost)
        kept = [turn for turn in gap.turns if not removed.purged(segment.group_id, turn.created_at)]
        if kept:
            gaps.append(gap if kept == gap.turns else Gap(record, kept))
    return gaps


def fill_gaps(space: Workspace) -> tuple[int, list[str]]:
    """Draft the lost turns again. Returns how many they were, and the paths written."""
    db = space.journal
    root = space.vault.root
    with space.vault.change("Session draft", by_rule=True):
        gaps = find_gaps(db, root)
        removed = tombstones.load(root)
        with database.transaction(db):
            rollback.note_redrafted(db, root, {gap.record.id for gap in gaps})
            for gap in gaps:
                # A journal that is older than the vault may still hold text that was forgotten, and so may the name.
                held_forgotten = bool(removed.texts) and sessions.rewrite(db, gap.record.segment_id, removed.scrub)
                held = None if held_forgotten and not gap.held else gap.held
                reopen(db, gap.record, [turn.id for turn in gap.turns], held)
        written = drafts.write(db, space.vault, dict.fromkeys(gap.record.segment_id for gap in gaps))
    return sum(len(gap.turns) for gap in gaps), written


def _own_hashes(record: DraftRecord) -> tuple[str, str]:
    return record.hash, record.next_hash


def _hash_of(root: str, record: DraftRecord) -> str:
    try:
        return digest(read_page_bytes(root, record.path))
    except (Unreadable, FileNotFoundError, UnicodeEncodeError):
        return ""


def _pages_by_segment(root: str) -> dict[tuple[str, str], list[Page]]:
    """The vault's session pages, wherever they were moved, by their session's id and their segment's start."""
    found: dict[tuple[str, str], list[Page]] = {}
    for path, data in every_page_as_bytes(root):
        if b"segment_start_at" not in data:
            continue
        try:
            page = page_from_bytes(path, data)
        except Unreadable:
            continue
        started = clock.normalise(page.get("segment_start_at")) or ""
        found.setdefault((page.get("session_id", "group_id"), started), []).append(page)
    return found


def _gap_of(db: Database, root: str, record: DraftRecord, segment: Segment, pages: list[Page], *, is_lost: bool) -> Gap:
    """Compare a draft that is not as akw left it with its segment's pages. The gap may have no turns."""
    turns = sessions.turns(db, segment.id, of_drafts=[record.id])
    turns = [turn for turn in turns if turn.draft_id == record.id]
    numbers = {page.path: {number for _, number, _ in session_page.read_lines(page)} for page in pages}
    in_vault = set().union(*numbers.values())
    absent = [turn for turn in turns if turn.number not in in_vault]
    holders = [page for page in pages if any(turn.number in numbers[page.path] for turn in turns)]
    has_file = os.path.lexists(os.path.join(root, record.path))
    if not holders:
        if has_file or not is_lost or was_deleted(db, record.path):
            return Gap(record, [])
        # A conversation is never written into a folder of curated pages, even if a person once moved it there.
        return Gap(record, absent, "" if tiers.is_session(record.path) else None)

    page = next((page for page in holders if page.path == record.path), holders[0])
    if page.path == record.path and record.hash != NOT_OURS and _is_earlier_version(db, page, segment, turns):
        lacking = [turn for turn in turns if drafts.said_in(segment, turn) not in page.text]
        return Gap(record, lacking, _hash_of(root, record))
    # A person has changed this page. A turn that they cut out of it is older than the end that it states.
    stated_end = clock.normalise(page.get("segment_end_at")) or tombstones.FOR_EVER
    later = [turn for turn in absent if turn.created_at > stated_end]
    return Gap(record, _answered_since(db, segment, holders, turns, stated_end) + later)


def _answered_since(db: Database, segment: Segment, pages: list[Page], turns: list[Turn], since: str) -> list[Turn]:
    """The turns that these pages show as unanswered, and whose reply came after that time."""
    answered = []
    for turn in turns:
        if turn.texts(REPLY) and sessions.last_entry_at(db, turn.id) > since:
            unanswered = replace(turn, entries=[entry for entry in turn.entries if entry.kind != REPLY])
            shown = f"{drafts.said_in(segment, unanswered)}\n\n{session_page.NO_REPLY}"
            if any(shown in page.text for page in pages):
                answered.append(turn)
    return answered


def _is_earlier_version(db: Database, page: Page, segment: Segment, turns: list[Turn]) -> bool:
    """Whether a page is, to the letter, what akw would have written when it had fewer turns or entries."""
    stated_count = page.get("turn_count")
    if not stated_count.isdecimal() or not 0 < int(stated_count) <= len(turns):
        return False
    paths = [record.path for record in of_segment(db, segment.id)]
    position = paths.index(page.path)
    continues = paths[position - 1] if position else ""
    *earlier, last = sorted(turns, key=lambda turn: turn.number)[: int(stated_count)]
    entry_counts = range(len(last.entries), 0, -1)[:_LAST_ENTRIES_TRIED]
    for then, entry_count in itertools.product(_earlier_states(page, segment), entry_counts):
        shown = [*earlier, replace(last, entries=last.entries[:entry_count])]
        shown.sort(key=lambda turn: (turn.position, turn.number))
        if drafts.is_as_composed(page.text, draft_text.compose(then, shown, continues=continues)):
            return True
    return False


def _earlier_states(page: Page, segment: Segment) -> Iterator[Segment]:
    """The segment as it may have been when the page was written: with its present summaries, or before them."""
    end = clock.normalise(page.get("segment_end_at")) or ""
    ended_at = None if page.is_true("unfinished") else end
    then = replace(segment, latest_at=end, ended_at=ended_at, recovery_kind=page.get("recovery_kind"))
    yield from dict.fromkeys([then, replace(then, summary=""), replace(then, summary="", compaction="")])
