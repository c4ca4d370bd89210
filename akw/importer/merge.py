"""Fitting a transcript's turns into a session, of which the journal may hold some or all already."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from akw.capture import echoes, privacy
from akw.hosts.event import COMPACTION, ERROR, FILE, INTERRUPT, PROMPT, REPLY, UNDONE, Entry
from akw.hosts.transcript import Session, Turn
from akw.importer import held_turns
from akw.importer.held_turns import HeldTurn
from akw.journal import append, drafts, imports, sessions, shown
from akw.journal.database import Database
from akw.markdown.page import Page
from akw.vault.store import Vault, digest

SEGMENT_CHARS = 8_000_000
"""A longer session is stored as several segments, so that writing one up takes little memory."""

_ORIGIN = "import"
_RESUMED_AFTER = timedelta(hours=1)
_NUDGE = 1e-6
_KINDS_STORED_ONCE = (INTERRUPT, ERROR)  # Hooks and transcripts word these differently.


@dataclass
class _StoredTurn:
    id: int
    segment_id: int
    position: float
    is_final: bool = False
    """Whether its page is no longer where akw wrote it, so that adding to the turn would bring the page back."""
    by_hooks: bool = False
    is_matched: bool = False


class Merger:
    """Fits one session's turns into the journal. Call it inside a transaction, with scrubbed turns in order."""

    def __init__(
        self,
        db: Database,
        vault: Vault,
        session: Session,
        group_id: str,
        project_id: str | None,
        scrub: Callable[[str], str],
    ) -> None:
        """`scrub` takes forgotten text out of what the session itself brings: its title, folder and branch."""
        self._scrub = scrub
        self._db = db
        self._session = session
        self._group_id = group_id
        self._project_id = project_id
        self._shown_lines = shown.line_fingerprints(db, group_id)
        self._compaction = ""
        self._on_pages: dict[int, HeldTurn] = {}
        self._by_place: dict[tuple[str, int, str], _StoredTurn] = {}

        # What the journal held before.
        self._segments = {segment.id: segment for segment in sessions.of_group(db, group_id)}
        self._by_id: dict[str, _StoredTurn] = {}
        self._by_opening: dict[int, list[_StoredTurn]] = {}
        self._last_position: dict[int, float] = {}

        # A new turn goes after this position in this segment, which has room for so many more characters.
        self._segment_id = 0
        self._position = 0.0
        self._room = SEGMENT_CHARS

        records = [record for segment_id in self._segments for record in drafts.of_segment(db, segment_id)]
        self._own_hashes = {record.hash for record in records}
        gone = {record.id for record in records if record.hash and not vault.exists(record.path)}
        taken_over = {record.id for record in records if record.hash == drafts.NOT_OURS}
        self._load_turns(final_drafts=gone | taken_over)

        self.added = 0
        """The number of turns that were new."""
        self.has_changed = False
        """Whether a turn was added, or a stored one was given what it lacked."""
        self.is_new = not self._segments
        self.is_deleted = bool(records) and len(gone) == len(records)
        """Whether the session had pages, and all of them are gone."""

    def compare_pages(self, pages: list[Page], read_turns: Callable[[], list[Turn]]) -> None:
        """Find which of the transcript's turns are on these pages and not in the journal. Call it before `add`."""
        only_on_pages = []
        for held in held_turns.read(page for page in pages if digest(page.text.encode()) not in self._own_hashes):
            stored = self._by_place.get((held.segment_start, held.number, held.prompt))
            if stored is None:
                only_on_pages.append(held)
            elif held.reply and not _texts(sessions.entries_of(self._db, stored.id), REPLY):
                stored.is_final = True  # The page is ahead of the journal.
        if only_on_pages:
            unknown = {
                place: turn.entries
                for place, turn in enumerate(read_turns())
                if turn.entries[0].kind != COMPACTION and not (turn.id and turn.id in self._by_id)
            }
            self._on_pages = held_turns.pair(only_on_pages, unknown)

    def add(self, turn: Turn, place: int) -> None:
        """Store a turn, or as much of it as the journal and the pages lack. `place` counts the session's turns."""
        if held := self._on_pages.get(place):
            # With no id, the rest of the turn is never taken for the whole and completed.
            turn = replace(turn, id="", entries=held_turns.later_replies(held, turn.entries))
            if not turn.entries:
                return
        entries = [self._without_echoes(entry) if entry.kind == REPLY else entry for entry in turn.entries]
        if entries[0].kind == COMPACTION:
            self._compaction = entries[0].text
        elif stored := self._match(turn.id, entries):
            self._complete(stored, entries, turn.last_at)
        elif entries[0].kind == UNDONE:
            return  # Its turn is not stored.
        elif not turn.id or not imports.is_elsewhere(self._db, self._group_id, turn.id, entries[0].text):
            self._insert(turn, entries)

    def finish(self) -> None:
        """Store the session's last compaction summary and its title."""
        segments = sessions.of_group(self._db, self._group_id)
        if not segments:
            return
        last = segments[-1]
        if self._compaction and last.origin == _ORIGIN and self.has_changed:
            append.set_compaction(self._db, self._group_id, self._compaction)
        if self._session.title and self.is_new:
            append.set_title(self._db, last.id, privacy.scrub_id(self._scrub(self._session.title)))

    def _load_turns(self, final_drafts: set[int]) -> None:
        for segment in self._segments.values():
            by_hooks = segment.origin != _ORIGIN
            for turn in sessions.turns(self._db, segment.id):
                stored = _StoredTurn(turn.id, segment.id, turn.position, turn.draft_id in final_drafts, by_hooks)
                self._by_id[turn.host_id] = stored
                self._by_place[segment.started_at, turn.number, held_turns.bare_prompt(turn.entries)] = stored
                self._by_opening.setdefault(_opening_hash(turn.entries), []).append(stored)
                self._last_position[segment.id] = turn.position
                if not self._segment_id:  # Until a turn is matched, new ones go before the first that is stored.
                    self._segment_id = segment.id
                    self._position = turn.position - 1

    def _without_echoes(self, reply: Entry) -> Entry:
        return reply.with_text(echoes.without_shown_lines(reply.text, self._shown_lines))

    def _match(self, turn_id: str, entries: list[Entry]) -> _StoredTurn | None:
        """Find the stored turn that this one repeats, by the host's id.

        Where hooks had no id or another one, it is found by its prompt, provided that the replies do not disagree.
        """
        if turn_id and turn_id in self._by_id:
            return self._by_id[turn_id]
        replies = _texts(entries, REPLY)
        for stored in self._by_opening.get(_opening_hash(entries), []):
            if stored.is_matched or (turn_id and not stored.by_hooks):
                continue
            known = "\n".join(_texts(sessions.entries_of(self._db, stored.id), REPLY))
            if not known or not replies or any(reply in known or known in reply for reply in replies):
                return stored
        return None

    def _complete(self, stored: _StoredTurn, entries: list[Entry], at: str) -> None:
        stored.is_matched = True
        self._segment_id = stored.segment_id
        self._position = stored.position
        if stored.is_final:
            return
        known = sessions.entries_of(self._db, stored.id)
        if missing := _missing_entries(known, entries, by_hooks=stored.by_hooks):
            append.add_entries(self._db, stored.segment_id, stored.id, missing, at)
            self.has_changed = True

    def _insert(self, turn: Turn, entries: list[Entry]) -> None:
        is_last = self._position >= self._last_position.get(self._segment_id, 0)
        if not self._segment_id or (is_last and (self._room < 0 or self._was_resumed(turn.at))):
            self._open_segment(turn.at)
        # A turn that hooks missed goes just after the one before it.
        self._position += 1 if is_last else _NUDGE
        turn_id = append.add_turn(self._db, self._segment_id, turn.id, turn.at, self._position)
        append.add_entries(self._db, self._segment_id, turn_id, entries, turn.last_at)
        self._by_id[turn.id] = _StoredTurn(turn_id, self._segment_id, self._position, is_matched=True)
        self._room -= sum(len(entry.text) for entry in entries)
        self.added += 1
        self.has_changed = True

    def _was_resumed(self, at: str) -> bool:
        """Whether a turn at this time came long after hooks saw the current segment end."""
        segment = self._segments.get(self._segment_id)
        if segment is None or segment.origin == _ORIGIN or segment.ended_at is None:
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
            folder=privacy.scrub_text(FILE, self._scrub(self._session.folder)),
            branch=privacy.scrub_id(self._scrub(self._session.branch)),
            at=at,
            origin=_ORIGIN,
            scripted=bool(self._session.scripted),
        )
        append.close_segment(self._db, self._segment_id, at)
        self._position = 0
        self._room = SEGMENT_CHARS


def _texts(entries: list[Entry], kind: str) -> list[str]:
    return [entry.text for entry in entries if entry.kind == kind]


def _opening_hash(entries: list[Entry]) -> int:
    """A hash of a turn's first prompt, or of its last reply if it has no prompt."""
    if prompts := _texts(entries, PROMPT):
        return hash(prompts[0].strip())
    if replies := _texts(entries, REPLY):
        return hash(replies[-1].strip())
    return hash("")


def _missing_entries(known: list[Entry], entries: list[Entry], *, by_hooks: bool) -> list[Entry]:
    """The entries of a transcript's turn that the stored turn, which holds `known`, lacks."""
    first_new_reply = _first_new_reply(known, entries, by_hooks=by_hooks)
    known_texts = {entry.text.strip() for entry in known if entry.kind != REPLY}
    known_kinds = {entry.kind for entry in known}

    def is_missing(place: int, entry: Entry) -> bool:
        if entry.kind == REPLY:
            return place >= first_new_reply
        if entry.kind in _KINDS_STORED_ONCE:
            return entry.kind not in known_kinds
        return entry.text.strip() not in known_texts

    return [entry for place, entry in enumerate(entries) if is_missing(place, entry)]


def _first_new_reply(known: list[Entry], entries: list[Entry], *, by_hooks: bool) -> int:
    """The place in `entries` from which replies are not stored yet.

    Hooks keep only a turn's last words, so the remarks before a reply that is stored do not count as new.
    """
    stored_text = "\n".join(_texts(known, REPLY))
    stored_places = [place for place, entry in enumerate(entries) if entry.kind == REPLY and entry.text in stored_text]
    if stored_places:
        return stored_places[-1] + 1
    if stored_text and by_hooks:
        return len(entries)
    return 0
