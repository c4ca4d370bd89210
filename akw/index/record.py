"""The record that the index keeps of a page for a closer look: its entry, its properties and its passages' terms.

Every search reads records, so this module loads none of the code that builds the index.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from akw.base import files
from akw.index import entry
from akw.index.entry import Entry
from akw.markdown import canvas
from akw.markdown.page import Page, load_page, read_page_bytes, with_line_feeds
from akw.vault.scan import stamp

if TYPE_CHECKING:
    from akw.index.passages import Passage

# The separators are control characters, which no cleaned text or term holds.
FIELD = "\x1f"
PASSAGE = "\x1d"

COLUMNS = (*entry.COLUMNS, "head", "places", "details", "body")
"""A record is these values, joined by `FIELD`."""


class Place(NamedTuple):
    """Where a passage is in its page."""

    line: int
    last_line: int
    turn: int


NOWHERE = Place(0, 0, 0)


@dataclass(slots=True)
class Record:
    """A record that has been read back. Its head and places are parsed only for the pages that are shown."""

    entry: Entry
    head: str
    places: str
    details: str
    passages: list[str]
    """Each passage's terms, with a space before and after every term."""

    def page(self, root: str) -> Page:
        """Read the page from disk. While its file is unchanged, its properties come from here and no YAML is parsed."""
        path = self.entry.path
        return self.page_as_indexed(root, path) or load_page(root, path)

    def page_as_indexed(self, root: str, file: str) -> Page | None:
        """Read the page from a file below `root`, unless that has changed since it was indexed."""
        path = self.entry.path
        data = read_page_bytes(root, file)
        indexed_stamp, body_start, fault, properties = json.loads(self.head)
        if stamp(file, os.stat(os.path.join(root, file))) != indexed_stamp or path.endswith(canvas.ENDING):
            return None
        decoded = files.decode(data)
        return Page(path, with_line_feeds(decoded.text), properties, body_start, fault, decoded.is_valid)

    def place(self, passage: int) -> Place:
        """Where the passage of this number is, or `NOWHERE` if the page has no such passage."""
        places = self.places.split()
        if not 0 <= passage < len(places):
            return NOWHERE
        return Place(*map(int, places[passage].split(",")))

    def all_places(self) -> list[Place]:
        return [Place(*map(int, place.split(","))) for place in self.places.split()]

    def is_detail(self, passage: int) -> bool:
        """Whether the passage of this number is a session's files, commands or errors."""
        return self.details[passage : passage + 1] == "1"


def format_head(page: Page, file_stamp: int) -> str:
    """The `head` column: what `Record.page` needs to rebuild a page without parsing its frontmatter."""
    return json.dumps([file_stamp, page.body_start, page.fault, page.properties])


def format_places(passages: list[Passage]) -> str:
    """The `places` column: the `Place` of each passage."""
    return " ".join([f"{passage.line},{passage.last_line},{passage.turn}" for passage in passages])


def format_details(passages: list[Passage]) -> str:
    """The `details` column: a digit for each passage."""
    return "".join(["1" if passage.is_detail else "0" for passage in passages])


def format_body(passage_terms: list[str]) -> str:
    """The `body` column, from each passage's `analyser.joined_terms`."""
    return f"{PASSAGE} ".join(passage_terms)


def parse(data: bytes) -> Record:
    """Read a record as the index returns it."""
    # Passages are decoded one by one: as one string, a single emoji would make all of them four times the size.
    start, *later_passages = [piece.decode() for piece in data.split(PASSAGE.encode())]
    *entry_values, head, places, details, first_passage = start.split(FIELD)
    return Record(entry.from_values(entry_values), head, places, details, [f" {first_passage}", *later_passages])
