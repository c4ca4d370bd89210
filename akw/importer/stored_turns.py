"""What the journal holds of a session before an import, and which stored turn a transcript's turn repeats."""

from dataclasses import dataclass

from akw.capture.drafts import is_ours
from akw.hosts import reread, transcript
from akw.hosts.event import COMMANDS, FILE, OPENERS, REPLY, Entry
from akw.importer import held_turns
from akw.importer.held_turns import HeldTurn
from akw.journal import drafts, sessions
from akw.journal.database import Database
from akw.journal.sessions import Segment
from akw.markdown.page import Page
from akw.vault.store import Vault, digest

ORIGIN = "import"


@dataclass
class StoredTurn:
    id: int
    segment_id: int
    position: float
    at: str
    draft_id: int | None = None
    is_on_our_page: bool = True
    is_gone: bool = False
    """Whether its page is no longer where akw wrote it. Nothing about the turn is changed then."""
    is_final: bool = False
    """Whether adding to the turn would bring back a page that was moved, or repeat what a page already shows."""
    is_outdated: bool = False
    by_hooks: bool = False
    is_matched: bool = False


class StoredTurns:
    """One session's segments and turns, without their text."""

    def __init__(self, db: Database, vault: Vault, group_id: str, outdated: set[int]) -> None:
        self._db = db
        self.segments = {segment.id: segment for segment in sessions.of_group(db, group_id)}
        self.outdated = outdated.intersection(self.segments)
        self.turns: list[StoredTurn] = []
        self.last_position: dict[int, float] = {}
        self._by_id: dict[str, StoredTurn] = {}
        self._by_place: dict[tuple[str, int, int], StoredTurn] = {}
        self._by_opening: dict[int, list[StoredTurn]] = {}

        records = [record for segment_id in self.segments for record in drafts.of_segment(db, segment_id)]
        self._own_hashes = {record.hash for record in records}
        self._gone = {record.id for record in records if record.hash and not vault.exists(record.path)}
        self._moved = {record.id for record in records if record.hash == drafts.NOT_OURS}
        self._taken_over = {record.id for record in records if self.outdated and not is_ours(vault, record)}
        self.is_deleted = bool(records) and len(self._gone) == len(records)
        """Whether the session had pages, and all of them are gone."""
        for segment in self.segments.values():
            for turn in sessions.turns(db, segment.id):
                self._add(segment, turn)

    def with_id(self, turn_id: str) -> StoredTurn | None:
        return self._by_id.get(turn_id)

    def note_id(self, turn_id: str, stored: StoredTurn) -> None:
        if turn_id:
            self._by_id[turn_id] = stored

    def entries_of(self, stored: StoredTurn) -> list[Entry]:
        """A turn's entries, with the speakers told apart by today's rules."""
        entries = sessions.entries_of(self._db, stored.id)
        return reread.entries(entries, self.segments[stored.segment_id].agent) if stored.is_outdated else entries

    def lacking_from(self, pages: list[Page]) -> list[HeldTurn]:
        """The turns that these pages hold and the journal does not."""
        only_on_pages = []
        for held in held_turns.read(page for page in pages if digest(page.text.encode()) not in self._own_hashes):
            place = (held.segment_start, held.number)
            stored = self._by_place.get((*place, hash(held.prompt)))
            if stored is None:
                only_on_pages.append(held)
            elif held.reply and not _replies(sessions.entries_of(self._db, stored.id)):
                stored.is_final = True  # The page is ahead of the journal.
        return only_on_pages

    def match(self, turn: transcript.Turn) -> StoredTurn | None:
        """Find the stored turn that this one repeats, by the host's id.

        Where hooks or earlier rules had no id or another one, it is found by its words.
        """
        stored = self.with_id(turn.id) or self._with_words_of(turn)
        if stored:
            self.note_id(turn.id, stored)  # A mark that it was rolled back has only the id.
        return stored

    def _with_words_of(self, turn: transcript.Turn) -> StoredTurn | None:
        """The first free turn with the same opening, provided that the replies do not disagree."""
        replies = _replies(turn.entries)
        prompt = held_turns.bare_prompt(turn.entries, turn.session.agent) if self.turns else ""
        candidates = list(self._by_opening.get(_opening_hash(prompt, turn.entries), []))
        for reply in replies[:1] + replies[-1:]:  # Earlier rules may have missed the prompt.
            candidates += [each for each in self._by_opening.get(hash((REPLY, reply)), []) if each.is_outdated]
        for work in _work(turn.entries) if self.turns else ():  # Hooks may have seen only its tool calls.
            candidates += self._by_opening.get(hash((FILE, work)), [])
        for stored in candidates:
            has_other_id = stored.by_hooks or (stored.is_outdated and turn.at <= stored.at <= turn.last_at)
            if stored.is_matched or (turn.id and not has_other_id):
                continue
            known = "\n".join(_replies(sessions.entries_of(self._db, stored.id)))
            if not known or not replies or any(reply in known or known in reply for reply in replies):
                return stored
        return None

    def _add(self, segment: Segment, turn: sessions.Turn) -> None:
        stored = StoredTurn(
            turn.id,
            segment.id,
            turn.position,
            turn.created_at,
            turn.draft_id,
            is_on_our_page=turn.draft_id not in self._taken_over,
            is_gone=turn.draft_id in self._gone,
            is_final=turn.draft_id in self._moved,
            is_outdated=segment.id in self.outdated,
            by_hooks=segment.origin != ORIGIN,
        )
        prompt = held_turns.bare_prompt(turn.entries, segment.agent)
        self.turns.append(stored)
        self.note_id(turn.host_id, stored)
        self.last_position[segment.id] = turn.position
        self._by_place[segment.started_at, turn.number, hash(prompt)] = stored
        openings = {_opening_hash(prompt, turn.entries)}
        if not prompt:
            openings.update(hash((REPLY, reply)) for reply in _replies(turn.entries)[:1])
        if not prompt and stored.by_hooks:
            openings.update(hash((FILE, work)) for work in _work(turn.entries)[:1])
        for opening in openings:
            self._by_opening.setdefault(opening, []).append(stored)


def _replies(entries: list[Entry]) -> list[str]:
    return [entry.text.strip() for entry in entries if entry.kind == REPLY]


def _work(entries: list[Entry]) -> list[str]:
    return [entry.text for entry in entries if entry.kind in (FILE, *COMMANDS)]


def _opening_hash(bare_prompt: str, entries: list[Entry]) -> int:
    """A hash of what a turn opens with, or of its last reply if it has no opening."""
    opening = bare_prompt or next((entry.text.strip() for entry in entries if entry.kind in OPENERS), "")
    return hash(opening) if opening else hash((REPLY, "".join(_replies(entries)[-1:])))
