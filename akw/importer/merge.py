"""Fitting a transcript's turns into a session, of which the journal may hold some or all already."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta

from akw.capture import echoes, privacy
from akw.hosts.event import COMPACTION, FILE, OPENERS, PLANS, PROMPT, REPLY, UNDONE, Entry
from akw.hosts.transcript import Session, Turn
from akw.importer import held_turns
from akw.importer.held_turns import HeldTurn
from akw.importer.stored_turns import ORIGIN, StoredTurn, StoredTurns
from akw.importer.weave import Weave
from akw.journal import append, drafts, imports, repair, sessions, shown
from akw.journal.database import Database
from akw.markdown.page import Page
from akw.redaction import known_secrets
from akw.vault import matcher, tombstones
from akw.vault.store import Vault
from akw.vault.tombstones import Tombstones

SEGMENT_CHARS = 8_000_000
"""A longer session is stored as several segments, so that writing one up takes little memory."""

_RESUMED_AFTER = timedelta(hours=1)
_NUDGE = 1e-6


class Merger:
    """Fits one session's turns into the journal. Call it inside a transaction, with scrubbed turns in order."""

    def __init__(
        self,
        db: Database,
        vault: Vault,
        session: Session,
        group_id: str,
        project_id: str | None,
        removed: Tombstones,
        outdated: set[int],
    ) -> None:
        """`outdated` has the ids of the segments that earlier rules read, and that are to be repaired."""
        self._removed = removed
        self._db = db
        self._session = session
        self._group_id = group_id
        self._project_id = project_id
        self._shown_lines = shown.line_fingerprints(db, group_id)
        self._secret_marks = shown.secret_marks(db, group_id)
        self._compaction = ""
        self._is_in_purged_part = False
        self._on_pages: dict[int, HeldTurn] = {}
        self._stored = StoredTurns(db, vault, group_id, outdated)
        self._segments = self._stored.segments

        # The stored turn that was matched last, or else the first, and those of its entries that the transcript lacked.
        self._neighbour = self._stored.turns[0] if self._stored.turns else None
        self._strays: list[Entry] = []

        # A new turn goes after this position in this segment, which has room for so many more characters.
        self._segment_id = self._neighbour.segment_id if self._neighbour else 0
        self._position = self._neighbour.position - 1 if self._neighbour else 0.0
        self._room = SEGMENT_CHARS

        self.added = 0
        """The number of turns that were new."""
        self.has_changed = False
        """Whether a turn was added, or a stored one was given what it lacked."""
        self.is_repaired = False
        """Whether a segment that earlier rules had read was brought up to today's."""
        self.is_new = not self._segments
        self.is_deleted = self._stored.is_deleted

    def compare_pages(self, pages: list[Page], read_turns: Callable[[], list[Turn]]) -> None:
        """Find which of the transcript's turns are on these pages and not in the journal. Call it before `add`."""
        if only_on_pages := self._stored.lacking_from(pages):
            unknown = {
                place: turn.entries
                for place, turn in enumerate(read_turns())
                if turn.entries[0].kind not in (COMPACTION, UNDONE) and not self._stored.with_id(turn.id)
            }
            self._on_pages = held_turns.pair(only_on_pages, unknown, self._session.agent)

    def add(self, turn: Turn, place: int) -> None:
        """Store a turn, or as much of it as the journal and the pages lack. `place` counts the session's turns."""
        self._is_in_purged_part = self._is_purged(turn)
        if self._is_in_purged_part:
            return
        if held := self._on_pages.get(place):
            # With no id, the rest of the turn is never taken for the whole and completed.
            turn = replace(turn, id="", entries=held_turns.later_replies(held, turn.entries))
            if not turn.entries:
                return
        turn = replace(turn, entries=[self._without_repeats(entry) for entry in turn.entries])
        first = turn.entries[0]
        if first.kind == COMPACTION:
            self._compaction = first.text
        elif first.kind == UNDONE:
            self._mark_undone(turn)
        elif stored := self._stored.match(turn):
            self._complete(stored, turn)
        elif not turn.id or not imports.is_elsewhere(self._db, self._group_id, turn.id, first.text):
            self._insert(turn)

    def finish(self, *, is_whole: bool) -> None:
        """Store what is known of the session as a whole. `is_whole` says that every turn of the file was added."""
        segments = sessions.of_group(self._db, self._group_id)
        if not segments:
            return
        if is_whole:
            self._finish_repair()
        for segment in segments:
            is_ours_to_mark = segment.origin == ORIGIN or segment.id in self._stored.outdated
            if self._session.scripted is not None and is_ours_to_mark and not self._is_behind():
                append.set_scripted(self._db, segment.id, self._session.scripted)
        last = next((segment for segment in reversed(segments) if segment.turn_count), segments[-1])
        is_due = (self.has_changed or self.is_repaired) and not self._is_behind()
        if self._compaction and last.origin == ORIGIN and is_due:
            append.set_compaction(self._db, self._group_id, self._compaction)
        self._take_title(last)

    def _is_purged(self, turn: Turn) -> bool:
        """Whether a turn is of a stretch that was purged. Earlier rules may have missed its start, or all of it."""
        stretches = self._removed.stretches.get(tombstones.key(self._session.id), ())
        if any(first <= turn.last_at and turn.at <= last for first, last in stretches):
            return True
        return self._is_in_purged_part and not _is_an_exchange(turn) and not self._stored.with_id(turn.id)

    def _is_behind(self) -> bool:
        """Whether the transcript ends before the journal's record does, as an older copy of it would."""
        return bool(self._stored.turns) and not self._stored.turns[-1].is_matched and not self.added

    def _take_title(self, segment: sessions.Segment) -> None:
        given = known_secrets.without(self._session.title, self._secret_marks)
        title = privacy.scrub_id(self._removed.scrub(given))
        if not title or title == segment.title or (segment.title and self._is_behind()):
            return
        if self.is_new or matcher.scrub_within_words(self._removed.texts, self._removed.scrub(given)) == given:
            append.set_title(self._db, segment.id, title)
            self.has_changed = True

    def _finish_repair(self) -> None:
        """Tell the speakers apart in the turns that the transcript lacks too, and have the drafts written anew."""
        for stored in self._stored.turns:
            if stored.is_outdated and not stored.is_matched and not stored.is_gone:
                self._set_entries(stored, self._stored.entries_of(stored), stored.at, is_news=False)
        for segment_id in self._stored.outdated:
            repair.mark_repaired(self._db, segment_id)
            self.is_repaired = True

    def _without_repeats(self, entry: Entry) -> Entry:
        """The entry without the secrets that hooks saw in the session, or the agent's repeats of akw.

        Release 0.3.0 forgot a text inside longer words too, so it stays out of those in a session from then.
        """
        text = privacy.without_known_secrets(entry, self._secret_marks).text
        if self._stored.outdated:
            text = matcher.scrub_within_words(self._removed.texts, text)
        if entry.kind in (REPLY, *PLANS):
            text = echoes.without_shown_lines(text, self._shown_lines)
        return entry.with_text(text)

    def _mark_undone(self, mark: Turn) -> None:
        stored = self._stored.with_id(mark.id)
        if stored and not stored.is_gone:
            entries = sessions.entries_of(self._db, stored.id)
            if not any(entry.kind == UNDONE for entry in entries):
                self._set_entries(stored, entries + mark.entries, stored.at, is_news=False)

    def _complete(self, stored: StoredTurn, turn: Turn) -> None:
        """Give a stored turn what the transcript tells of it."""
        is_later_part = stored.is_matched
        stored.is_matched = True
        self._segment_id = stored.segment_id
        self._position = stored.position
        known = self._stored.entries_of(stored)
        if self._session.lacks_results and any(entry.call_id for entry in known):
            # The stored record saw how each call ended, so it knows better which files were changed.
            turn = replace(turn, entries=[entry for entry in turn.entries if entry.kind != FILE] or turn.entries)
        weave = Weave(known, turn.entries, by_hooks=stored.by_hooks, is_outdated=stored.is_outdated)
        self._neighbour = stored
        self._strays = [] if stored.by_hooks or is_later_part else weave.only_stored()
        new = weave.only_read()
        has_new_reply = any(entry.kind == REPLY for entry in new)
        segment = self._segments.get(stored.segment_id)
        has_gone_on = segment is not None and turn.last_at > (segment.ended_at or segment.latest_at)
        is_news = has_new_reply and has_gone_on if stored.is_outdated else bool(new)
        if stored.is_gone or (stored.is_final and (has_new_reply or not stored.is_outdated)):
            return
        # Earlier rules counted a file as changed even where its edit had failed.
        is_reread = stored.is_outdated and not stored.by_hooks and turn.entries[0].kind in OPENERS
        is_whole = is_reread and turn.last_at >= sessions.last_entry_at(self._db, stored.id)
        entries = weave.appended() if is_later_part else weave.in_order(without_lone_files=is_whole)
        self._set_entries(stored, entries, turn.last_at, is_news=is_news)

    def _set_entries(self, stored: StoredTurn, entries: list[Entry], at: str, *, is_news: bool) -> None:
        if entries != sessions.entries_of(self._db, stored.id):
            repair.set_entries(self._db, stored.segment_id, stored.id, entries, at, is_news=is_news)
            self.has_changed = True

    def _insert(self, turn: Turn) -> None:
        was_misplaced = self._take_back_strays(turn)
        is_last = self._position >= self._stored.last_position.get(self._segment_id, 0)
        if not self._segment_id or (is_last and (self._room < 0 or self._was_resumed(turn.at))):
            self._open_segment(turn.at)
        # A turn that hooks missed goes just after the one before it.
        self._position += 1 if is_last else _NUDGE
        page = self._neighbour if self._was_dropped(turn, was_misplaced=was_misplaced) else None
        at = turn.at
        if page and not page.is_on_our_page:
            at = min(
                at, self._segments[self._segment_id].latest_at
            )  # With a later time, its page would seem to lack it.
        turn_id = append.add_turn(self._db, self._segment_id, turn.id, at, self._position)
        if page and page.draft_id:
            drafts.assign(self._db, page.draft_id, [turn_id])
            repair.set_entries(self._db, self._segment_id, turn_id, turn.entries, turn.last_at, is_news=False)
        else:
            append.add_entries(self._db, self._segment_id, turn_id, turn.entries, turn.last_at)
        self._stored.note_id(turn.id, StoredTurn(turn_id, self._segment_id, self._position, at, is_matched=True))
        self._room -= sum(len(entry.text) for entry in turn.entries)
        self.added += 1
        self.has_changed = True

    def _take_back_strays(self, turn: Turn) -> bool:
        """Take a new turn's entries out of the turn before it. Returns whether any were there.

        A message that still waited in the host's queue was put there, and so was the reply to a prompt that was missed.
        """
        if not self._strays or not self._neighbour:
            return False
        moved = Weave(self._strays, turn.entries, by_hooks=False).only_repeated()
        if not moved:
            return False
        entries = sessions.entries_of(self._db, self._neighbour.id)[::-1]
        for entry in moved:
            self._strays.remove(entry)
            if entry in entries:
                entries.remove(entry)
        if entries and not self._neighbour.is_gone:
            self._set_entries(self._neighbour, entries[::-1], self._neighbour.at, is_news=False)
        return True

    def _was_dropped(self, turn: Turn, *, was_misplaced: bool) -> bool:
        """Whether earlier rules passed over a turn. It is then no news, and belongs to its neighbour's page."""
        neighbour = self._neighbour
        if not neighbour or not neighbour.is_outdated or neighbour.segment_id != self._segment_id:
            return False
        is_among_imported = (
            not neighbour.by_hooks and neighbour.at <= turn.at <= self._segments[self._segment_id].latest_at
        )
        return was_misplaced or is_among_imported or not _is_an_exchange(turn)

    def _was_resumed(self, at: str) -> bool:
        """Whether a turn at this time came long after hooks saw the current segment end."""
        segment = self._segments.get(self._segment_id)
        if segment is None or segment.origin == ORIGIN or segment.ended_at is None:
            return False
        return datetime.fromisoformat(at) - datetime.fromisoformat(segment.ended_at) > _RESUMED_AFTER

    def _open_segment(self, at: str) -> None:
        """Start a segment, which is closed from the first. It stays in the project that the session already has."""
        earlier = list(self._segments.values())
        self._segment_id = append.open_segment(
            self._db,
            self._group_id,
            project_id=earlier[0].project_id if earlier else self._project_id,
            agent=self._session.agent,
            folder=privacy.scrub_text(FILE, self._removed.scrub(self._session.folder)),
            branch=privacy.scrub_id(self._removed.scrub(self._session.branch)),
            at=at,
            origin=ORIGIN,
            scripted=bool(self._session.scripted),
        )
        append.close_segment(self._db, self._segment_id, at)
        self._position = 0
        self._room = SEGMENT_CHARS


def _is_an_exchange(turn: Turn) -> bool:
    """Whether a turn has a prompt or a reply. Earlier rules passed over most others."""
    return any(entry.kind in (PROMPT, REPLY) for entry in turn.entries)
