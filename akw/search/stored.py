"""What the index keeps of a page for a closer look: its entry, and the place and terms of each passage."""

from dataclasses import dataclass

from akw.index import entry
from akw.index.entry import Entry

# Control characters, which no cleaned text or term holds.
FIELD, ROW, PASSAGE = "\x1f", "\x1e", "\x1d "


@dataclass(slots=True)
class Stored:
    entry: Entry
    places: str
    passages: list[str]
    """Each one's terms, with a space before and after every term."""

    def place(self, passage: int) -> tuple[int, int, int]:
        """Its first line, last line and turn; zeros if there is no such passage."""
        places = self.places.split()
        first, last, turn = map(int, places[passage].split(",")) if 0 <= passage < len(places) else (0, 0, 0)
        return first, last, turn


def parse(record: bytes) -> Stored:
    """Passages are decoded one by one: as one string, a single emoji would make all of them four times the size."""
    first, *others = [each.decode() for each in record.split(PASSAGE[0].encode())]
    *fields, places, first = first.split(FIELD)
    return Stored(entry.from_fields(fields), places, [f" {first}", *others])
