"""A page as the index takes it in: one delimited row. This is pure work, so other processes can share it."""

import json
import os
import re
import time
from collections import Counter
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b

from akw.base import dates, files
from akw.base.text import clean
from akw.index import analyser, entry, passages
from akw.index.entry import Entry, as_fields, entry_of
from akw.markdown import links
from akw.markdown.page import Page, Unreadable, load_page, page_from_bytes, read_page_bytes, with_line_feeds
from akw.vault import session_page, tiers
from akw.vault.scan import stamp

FACETS = {
    "day": "INTEGER",
    "digest": "BIGINT",
    "tie": "BIGINT",
    "tags": "VARCHAR",
    "properties": "VARCHAR",
    "files": "VARCHAR",
    "links": "VARCHAR",
}
"""Columns for filters and boosts. A list has a line end before and after each item."""
WORDS = ("title", "labels", "context", "lead")
"""The fields that have terms, beside the body."""

_LEAD_CHARS = 400
_MAY_LINK = re.compile(r"\[\[|\]\((?!https?:)")
_CLOCK_TICK = 0.02  # Seconds. Two writes this close together can leave a file with the same times.


@dataclass(slots=True)
class Row:
    path: str
    stamp: int
    size: int
    passages: int
    text: str
    """The facets, the size and the terms of each of `WORDS`; then what `stored.parse` reads."""


def read_row(root: str, path: str) -> Row | None:
    try:
        status = os.stat(os.path.join(root, path))
        if 0 <= time.time() - status.st_ctime < _CLOCK_TICK:
            time.sleep(_CLOCK_TICK)  # Any write after the read below now gets a later time.
        if not path.isprintable() and clean(path) != path:
            raise Unreadable(path, "its name is not valid text")
        return row_of(load_page(root, path), stamp(path, status), status.st_mtime)
    except Unreadable as error:
        entry = Entry(clean(path), tiers.tier_of(path) or "", problem=error.reason)
        facets = ["" if kind == "VARCHAR" else "0" for kind in FACETS.values()]
        fields = [*facets, "0", *[""] * len(WORDS), *as_fields(entry), "", "", ""]
        return Row(path, stamp(path, status), 0, 0, FIELD.join(fields))
    except OSError:
        return None


def row_of(page: Page, held: int, modified: float) -> Row:
    entry, cut = entry_of(page, modified), passages.split(page)
    body = PASSAGE.join([analyser.joined_terms(passage.text) for passage in cut])
    size = body.count(" ") - max(len(cut) - 1, 0)
    properties = [
        f"{clean(key)}\t{' '.join(value.split())[:300]}"
        for key in map(str.lower, map(str, page.properties))
        for value in page.get_list(key)[:100] or [""]
    ]
    changed = session_page.changed_files(page) if entry.session_id else []
    linked = [links.name_of(link.target) for link in links.found_in(page.text)] if _MAY_LINK.search(page.text) else []
    fields = [
        str(date.fromisoformat(entry.date).toordinal()),
        str(digest(page)),
        str(number_for(page.path)),
        *(_listed(items) for items in (page.tags, properties, changed, linked)),
        str(size),
        *map(_field_terms, _words(entry, page, cut)),
        *as_fields(entry),
        json.dumps([held, page.body_start, page.fault, page.properties]),
        " ".join([f"{passage.line},{passage.last_line},{passage.turn}" for passage in cut]),
        body,
    ]
    return Row(page.path, held, size, len(cut), FIELD.join(fields))


def digest(page: Page) -> int:
    """Stands for all that the page's vectors are made from."""
    return number_for(f"{page.title}\n{page.body}")


def number_for(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def _field_terms(text: str) -> str:
    """No term more than 255 times, which is as far as the index counts."""
    terms = analyser.joined_terms(text)
    if terms.count(" ") < 256:
        return terms
    return "".join(f"{term} " * min(uses, 255) for term, uses in Counter(terms.split()).items())


def _listed(items: list[str]) -> str:
    return clean("\n" + "\n".join(items) + "\n").lower() if items else ""


def _words(entry: Entry, page: Page, cut: list[passages.Passage]) -> list[str]:
    if session_page.is_captured(page):  # Its title and summary only repeat its turns.
        title, lead, labels = "", "", [tag for tag in page.tags if tag != "session"]
        context = [entry.title, entry.summary]
    else:
        title = " ".join([entry.title, *page.aliases])
        headings = dict.fromkeys(passage.heading for passage in cut if passage.heading != entry.title)
        labels = [*page.tags, *headings, page.stem, page.get("name")]
        context = page.path.split("/")[1:-1]
        opening = " ".join(passage.text[:_LEAD_CHARS] for passage in cut[:2]).lstrip("# ").removeprefix(entry.title)
        opening = opening if len(opening) < _LEAD_CHARS else opening[:_LEAD_CHARS].rpartition(" ")[0]
        lead = f"{page.get('summary', 'description')} {opening}"
    if day := page.date:
        context += [day, dates.MONTHS[int(day[5:7]) - 1]]
    return [title, " ".join(labels), " ".join([*context, entry.project]), lead]


# Control characters, which no cleaned text or term holds.
FIELD, ROW, PASSAGE = "\x1f", "\x1e", "\x1d "


@dataclass(slots=True)
class Stored:
    entry: Entry
    head: str
    """As JSON: the file's stamp, where its body starts, its fault and its properties."""
    places: str
    passages: list[str]
    """Each one's terms, with a space before and after every term."""

    def page(self, root: str) -> Page:
        """The page on disk. While its file is unchanged, its properties come from here and no YAML is parsed."""
        path = self.entry.path
        data = read_page_bytes(root, path)
        indexed_stamp, body_start, fault, properties = json.loads(self.head)
        if stamp(path, os.stat(os.path.join(root, path))) != indexed_stamp:
            return page_from_bytes(path, data)
        decoded = files.decode(data)
        return Page(path, with_line_feeds(decoded.text), properties, body_start, fault, decoded.is_valid)

    def place(self, passage: int) -> tuple[int, int, int]:
        """Its first line, last line and turn; zeros if there is no such passage."""
        places = self.places.split()
        first, last, turn = map(int, places[passage].split(",")) if 0 <= passage < len(places) else (0, 0, 0)
        return first, last, turn


def parse_stored(record: bytes) -> Stored:
    """Passages are decoded one by one: as one string, a single emoji would make all of them four times the size."""
    first, *others = [each.decode() for each in record.split(PASSAGE[0].encode())]
    *fields, head, places, first = first.split(FIELD)
    return Stored(entry.from_fields(fields), head, places, [f" {first}", *others])
