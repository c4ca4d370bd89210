"""Fitting a transcript's turns into a session, of which the journal may hold some or all already."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from akw.capture import echoes, privacy
from akw.hosts.event import COMMAND, COMPACTION, FAILED_COMMAND, FILE, PROMPT, REPLY, Entry
from akw.hosts.transcript import Session, Turn
from akw.journal import append, drafts, imports, sessions, shown
from akw.journal.database import Database
from akw.vault.store import Vault

SEGMENT_CHARS = 8_000_000
"""A longer session is stored as several segments, so that writing one up takes little memory."""

_RESUMED_AFTER = timedelta(hours=1)
_NUDGE = 1e-6
_CALLS = (FILE, COMMAND, FAILED_COMMAND)


@dataclass
class _Stored:
    id: int
    segment_id: int
    position: float
    is_final: bool
    """Its page is no longer where akw wrote it, so adding to it would bring it back."""
    by_hooks: bool
    matched: bool = False


class Merger:
    """Call it inside a transaction, with a session's scrubbed turns in order."""

    def __init__(self, db: Database, vault: Vault, session: Session, group_id: str, project_id: str | None) -> None:
        self.added = self.completed = 0
        self._db, self._session, self._group_id, self._project_id = db, session, group_id, project_id
        self._segments = {segment.id: segment for segment in sessions.of_group(db, group_id)}
        self._shown_lines = shown.line_fingerprints(db, group_id)
        self._by_id: dict[str, _Stored] = {}
        self._by_opening: dict[int, list[_Stored]] = {}
        self._last_position: dict[int, float] = {}
        self._segment_id, self._position, self._room = 0, 0.0, SEGMENT_CHARS
        self._compaction = ""
        records = [record for segment_id in self._segments for record in drafts.of_segment(db, segment_id)]
        gone = {record.id for record in records if record.hash and not vault.exists(record.path)}
        self.is_new = not self._segments
        self.is_deleted = bool(records) and len(gone) == len(records)
        final = gone | {record.id for record in records if record.hash == drafts.NOT_OURS}
        for segment in self._segments.values():
            for turn in sessions.turns(db, segment.id):
                stored = _Stored(turn.id, segment.id, turn.position, turn.draft_id in final, segment.origin != "import")
                self._by_id[turn.host_id] = stored
                self._by_opening.setdefault(_opening(turn.entries), []).append(stored)
                self._last_position[segment.id] = turn.position
                if not self._segment_id:
                    self._segment_id, self._position = segment.id, turn.position - 1

    def add(self, turn: Turn) -> None:
        entries = [
            entry.with_text(echoes.without_shown_lines(entry.text, self._shown_lines)) if entry.kind == REPLY else entry
            for entry in turn.entries
        ]
        if entries[0].kind == COMPACTION:
            self._compaction = entries[0].text
        elif stored := self._match(turn.id, entries):
            stored.matched, self._segment_id, self._position = True, stored.segment_id, stored.position
            if not stored.is_final and (missing := _missing(self._entries_of(stored), entries, stored.by_hooks)):
                append.add_entries(self._db, stored.segment_id, stored.id, missing, turn.last_at)
                self.completed += 1
        elif not (turn.id and imports.is_elsewhere(self._db, self._group_id, turn.id, entries[0].text)):
            self._insert(turn, entries)

    def finish(self, scrub: Callable[[str], str]) -> None:
        for segment in sessions.of_group(self._db, self._group_id)[-1:]:
            if self._compaction and segment.origin == "import" and (self.added or self.completed):
                append.set_compaction(self._db, self._group_id, self._compaction)
            if self._session.title and self.is_new:
                append.set_title(self._db, segment.id, privacy.scrub_id(scrub(self._session.title)))

    def _match(self, turn_id: str, entries: list[Entry]) -> _Stored | None:
        """By the host's id. Where hooks had none or another, by the prompt, if the replies do not disagree."""
        if turn_id and turn_id in self._by_id:
            return self._by_id[turn_id]
        replies = [entry.text for entry in entries if entry.kind == REPLY]
        for stored in self._by_opening.get(_opening(entries), []):
            if not stored.matched and (stored.by_hooks or not turn_id):
                known = "\n".join(entry.text for entry in self._entries_of(stored) if entry.kind == REPLY)
                if not known or not replies or any(reply in known or known in reply for reply in replies):
                    return stored
        return None

    def _insert(self, turn: Turn, entries: list[Entry]) -> None:
        is_last = self._position >= self._last_position.get(self._segment_id, 0)
        if not self._segment_id or (is_last and (self._room < 0 or self._was_resumed(turn.at))):
            self._open_segment(turn.at)
        # A turn that hooks missed goes just after the one before it.
        self._position = self._position + (1 if is_last else _NUDGE)
        turn_id = append.add_turn(self._db, self._segment_id, turn.id, turn.at, self._position)
        append.add_entries(self._db, self._segment_id, turn_id, entries, turn.last_at)
        self._by_id[turn.id] = _Stored(turn_id, self._segment_id, self._position, False, False, True)
        self._room -= sum(len(entry.text) for entry in entries)
        self.added += 1

    def _was_resumed(self, at: str) -> bool:
        segment = self._segments.get(self._segment_id)
        if segment is None or segment.origin == "import" or segment.ended_at is None:
            return False
        return datetime.fromisoformat(at) - datetime.fromisoformat(segment.ended_at) > _RESUMED_AFTER

    def _open_segment(self, at: str) -> None:
        earlier = next(iter(self._segments.values()), None)
        self._segment_id = append.open_segment(
            self._db,
            self._group_id,
            project_id=earlier.project_id if earlier else self._project_id,
            agent=self._session.agent,
            folder=privacy.scrub_text(FILE, self._session.folder),
            branch=privacy.scrub_id(self._session.branch),
            at=at,
            origin="import",
        )
        append.close_segment(self._db, self._segment_id, at)
        self._position, self._room = 0, SEGMENT_CHARS

    def _entries_of(self, stored: _Stored) -> list[Entry]:
        return sessions.entries_of(self._db, stored.id)


def _opening(entries: list[Entry]) -> int:
    """A turn's first prompt; for one without, its last reply."""
    prompts = [entry.text for entry in entries if entry.kind == PROMPT]
    replies = [entry.text for entry in entries if entry.kind == REPLY]
    return hash((prompts or replies[-1:] or [""])[0].strip())


def _missing(known: list[Entry], entries: list[Entry], by_hooks: bool) -> list[Entry]:
    """Hooks keep only a turn's last words, so the remarks before a reply that is stored are not missing."""
    replies = "\n".join(entry.text for entry in known if entry.kind == REPLY)
    held = [at for at, entry in enumerate(entries) if entry.kind == REPLY and entry.text in replies]
    after = held[-1] if held else len(entries) if replies and by_hooks else -1
    texts = {entry.text.strip() for entry in known if entry.kind != REPLY}
    present = {entry.kind for entry in known}

    def is_missing(at: int, kind: str, text: str) -> bool:
        if kind == REPLY:
            return at > after
        return text.strip() not in texts if kind in (PROMPT, *_CALLS) else kind not in present

    return [entry for at, entry in enumerate(entries) if is_missing(at, entry.kind, entry.text)]
