"""How far the journal's drafts and tombstones have reached the vault. `capture.rollback` gives it its meaning."""

import json
from dataclasses import asdict, dataclass, field

from akw.journal import notes
from akw.journal.database import Database


@dataclass
class Tally:
    name: str = ""
    """Tells this journal from others that write to the vault. It is "" in a journal that release 0.3.0 left."""
    serial: int = 0
    """The number that was last put in the vault. A draft's id is its serial number."""
    lost: list[int] = field(default_factory=list)
    """The drafts that were missing from a vault that had gone back in time."""
    deleted: list[int] = field(default_factory=list)
    """The drafts that were missing from a vault that had not, so that a person took them away."""
    redrafted: dict[str, int] = field(default_factory=dict)
    """By its id, the new serial number of each draft that was lost and written again."""
    tombstones: dict[str, int] = field(default_factory=dict)
    """By its path, the serial number of each tombstone of which the journal has a copy."""
    undone: list[str] = field(default_factory=list)
    """The tombstones whose content an older vault may have brought back, until it is removed again."""

    def serial_of(self, draft_id: int) -> int:
        return self.redrafted.get(str(draft_id), draft_id)


def load(db: Database) -> Tally:
    return Tally(**json.loads(notes.get(db, notes.DRAFT_TALLY) or "{}"))


def save(db: Database, tally: Tally) -> None:
    notes.put(db, notes.DRAFT_TALLY, json.dumps(asdict(tally)))
