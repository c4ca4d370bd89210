"""Leaving out the rows that a fork or a resumed session has copied from another session."""

from collections.abc import Iterable, Iterator

from akw.hosts.event import REPLY
from akw.hosts.transcript import Step
from akw.journal import imports
from akw.journal.database import Database


class Originals:
    """Passes on a file's own steps, and claims their rows for its sessions.

    A row is known by its id and its text. Earlier rules gave other texts and fewer steps, so where only they have read
    the original, some copies have no owner. But a fork copies a prefix: whatever comes before a copy is one too, and
    so is the rest of its row and of its call, and the rest of its turn unless that has a reply.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._held: list[Step] = []  # These have no owner yet.
        self._copied: dict[str, int] = {}  # The owners of the rows and calls that this turn has copied.
        self._turn_owner: int | None = None
        self.step_count = 0
        self.has_copies = False

    def among(self, steps: Iterable[Step]) -> Iterator[Step]:
        session = None
        turn_id = ""
        own = 0
        for step in steps:
            self.step_count += bool(step.text)
            if step.session is not session:
                self._end_turn()
                yield from self._release(own)
                session = step.session
                own = imports.key(session.id)
                imports.note_read(self._db, own)
            elif step.turn_id not in ("", turn_id):
                self._end_turn()
                if self._holds_a_reply():
                    yield from self._release(own)  # All rules read a reply alike, so the copied part has ended.
            turn_id = step.turn_id or turn_id
            owner = self._owner_of(step)
            if owner is None or owner == own:
                self._held.append(step)
                if owner == own:
                    yield from self._release(own)
            else:
                self._note_copy(step, owner)
        self._end_turn()
        yield from self._release(own)

    def _owner_of(self, step: Step) -> int | None:
        if not step.row_key:
            return None
        owner = imports.owner_of(self._db, step.row_key)
        return owner or self._copied.get(step.row_id) or self._copied.get(step.call_id)

    def _note_copy(self, step: Step, owner: int) -> None:
        self.has_copies = True
        if imports.was_read(self._db, owner):
            return  # It has claimed all its rows.
        self._held.append(step)
        self._give_up_to(owner)
        self._turn_owner = owner
        self._copied |= {name: owner for name in (step.row_id, step.call_id) if name}

    def _end_turn(self) -> None:
        if self._turn_owner and not self._holds_a_reply():
            self._give_up_to(self._turn_owner)
        self._turn_owner = None
        self._copied = {}

    def _holds_a_reply(self) -> bool:
        return any(step.kind == REPLY and step.text for step in self._held)

    def _give_up_to(self, owner: int) -> None:
        imports.claim_rows(self._db, [step.row_key for step in self._held if step.row_key], owner)
        self._held = [step for step in self._held if not step.row_key]

    def _release(self, own: int) -> list[Step]:
        steps = self._held
        self._held = []
        imports.claim_rows(self._db, [step.row_key for step in steps if step.row_key], own)
        return steps
