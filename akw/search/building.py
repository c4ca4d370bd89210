"""Writing one part of the index, from pages that are read now and from the rows of parts that it replaces."""

from __future__ import annotations

import json
import os
import shutil
from array import array
from dataclasses import replace
from typing import TYPE_CHECKING

from akw.base import dates
from akw.search import analyser, entries, parts, passages
from akw.search.entries import Entry
from akw.search.parts import Part
from akw.vault import session_page
from akw.vault.page import Page

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

# Pseudo-passages that carry a page's other fields through loading.
TITLE, LABELS, CONTEXT = -1, -2, -3

_BATCH_CHARS = 2_000_000
_TEXT_COLUMNS = [name for name, kind in Entry.__annotations__.items() if kind is str]
_PAGE_COLUMNS = {"page": "INTEGER"} | {
    name: "VARCHAR" if name in _TEXT_COLUMNS else "BOOLEAN" for name in Entry.__slots__
}

_STAGING = f"""
    CREATE TABLE new_pages ({", ".join(f'"{name}" {kind}' for name, kind in _PAGE_COLUMNS.items())});
    CREATE TABLE new_passages (page INTEGER, passage INTEGER, line INTEGER, last_line INTEGER, turn INTEGER);
    CREATE TABLE new_words (word VARCHAR);
    CREATE TABLE new_postings (
        term UBIGINT, page INTEGER, size INTEGER, body USMALLINT, title UTINYINT, labels UTINYINT, context UTINYINT
    );
    CREATE TABLE new_passage_postings (term UBIGINT, page INTEGER, passage INTEGER, size USMALLINT, body UTINYINT);
"""
_LOAD = """
    CREATE OR REPLACE TABLE batch AS
    SELECT f[1]::INTEGER AS page, f[2]::INTEGER AS passage, f[3]::INTEGER AS page_size, f[4]::INTEGER AS size,
           f[5]::INTEGER AS line, f[6]::INTEGER AS last_line, f[7]::INTEGER AS turn, f[8] AS words
    FROM (SELECT string_split(unnest(string_split($1, chr(10))), chr(9)) AS f)
"""
_SPREAD = f"""
    INSERT INTO new_passages SELECT page, passage, line, last_line, turn FROM batch WHERE passage >= 0;
    CREATE OR REPLACE TABLE counted AS
    SELECT hash(word) AS term, page, passage, any_value(page_size) AS page_size, any_value(size) AS size, count(*) AS n
    FROM (SELECT page, passage, page_size, size, unnest(string_split(words, ' ')) AS word FROM batch)
    WHERE word <> '' GROUP BY ALL;
    INSERT INTO new_passage_postings
    SELECT term, page, passage, least(size, 65535), least(n, 255) FROM counted WHERE passage >= 0;
    INSERT INTO new_postings
    SELECT term, page, any_value(page_size), least(sum(if(passage >= 0, n, 0)), 65535),
           least(sum(if(passage = {TITLE}, n, 0)), 255), least(sum(if(passage = {LABELS}, n, 0)), 255),
           least(sum(if(passage = {CONTEXT}, n, 0)), 255)
    FROM counted GROUP BY term, page;
"""
# Sorted by term, a lookup reads only the blocks that hold it.
_ORDER = {
    "pages": "page",
    "passages": "page, passage",
    "postings": "term, page",
    "passage_postings": "term, page, passage",
}


class Builder:
    """Collects pages, then writes them out as one part. With no folder, the part stays in memory."""

    def __init__(self, db: DuckDBPyConnection, folder: str | None) -> None:
        self._db = db.cursor()
        self._folder = folder
        self._scratch = os.path.join(folder, f"build-{os.urandom(6).hex()}") if folder else ""
        self._stage = parts.new_alias()
        self._listing: list[tuple[int, int, int, int]] = []
        self._pages: list[str] = []
        self._rows: list[str] = []
        self._held_chars = 0
        if self._scratch:
            os.mkdir(self._scratch, 0o700)
        self._db.execute(f"ATTACH ':memory:' AS {self._stage}; USE {self._stage}; {_STAGING}")

    @property
    def weight(self) -> int:
        return sum(size + 50 for _, _, size, _ in self._listing)

    def add(self, entry: Entry, stamp: int, page: Page | None) -> None:
        page_id = len(self._listing)
        cut = passages.split(page) if page else []
        analysed = [analyser.joined_terms(passage.text) for passage in cut]
        sizes = [words.count(" ") for words in analysed]
        total = sum(sizes)
        for number, (passage, words, size) in enumerate(zip(cut, analysed, sizes, strict=True)):
            place = f"{passage.line}\t{passage.last_line}\t{passage.turn}"
            self._rows.append(f"{page_id}\t{number}\t{total}\t{size}\t{place}\t{words}")
        for number, text in _fields(entry, page, cut).items() if page else ():
            self._rows.append(f"{page_id}\t{number}\t{total}\t0\t0\t0\t0\t{analyser.joined_terms(text)}")
        self._pages.append(entries.as_json(entry, page_id))
        self._listing.append((page_id, stamp, total, len(cut)))
        self._held_chars += total * 6 + 1000
        if self._held_chars > _BATCH_CHARS:
            self._load()

    def finish(self, replaced: list[Part]) -> tuple[str, str]:
        """Write the part, with the rows that still count in `replaced`. Returns its file's name, or its alias."""
        self._load()
        alias, name = parts.new_alias(), parts.new_name() if self._folder else ""
        target = parts.quoted(os.path.join(self._scratch, name)) if name else "':memory:'"
        options = "(BLOCK_SIZE 65536, RECOVERY_MODE 'no_wal_writes')" if name else ""
        self._db.execute(f"ATTACH {target} AS {alias} {options}")
        moved, next_id = [], len(self._listing)
        for old in replaced:
            dead = set(old.dead)
            kept = [
                row
                for at, row in enumerate(zip(old.ids, old.stamps, old.sizes, old.passages, strict=True))
                if at not in dead
            ]
            if kept:
                offset = next_id - min(row[0] for row in kept)
                moved.append(replace(old, offset=offset))
                self._listing += [(page_id + offset, stamp, size, count) for page_id, stamp, size, count in kept]
                next_id = max(row[0] for row in kept) + offset + 1
        for table, order in _ORDER.items():
            rows = " UNION ALL ".join([f"FROM new_{table}", *(old.rows(table) for old in moved)])
            self._db.execute(f"CREATE TABLE {alias}.{table} AS FROM ({rows}) ORDER BY {order}; DROP TABLE new_{table}")
        blobs = [array("q", (row[column] for row in self._listing)).tobytes() for column in range(4)]
        self._db.execute(
            f"CREATE TABLE {alias}.listing AS SELECT ? AS ids, ? AS stamps, ? AS sizes, ? AS passages", blobs
        )
        if self._folder:
            self._db.execute(f"DETACH {alias}")
            os.chmod(os.path.join(self._scratch, name), 0o600)
            os.rename(os.path.join(self._scratch, name), os.path.join(self._folder, name))
        return name, alias

    def close(self) -> None:
        try:
            self._db.execute(f"USE memory; DETACH {self._stage}")
            self._db.close()
        finally:
            if self._scratch:
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _load(self) -> None:
        if self._pages:
            shape = parts.quoted(json.dumps([_PAGE_COLUMNS]))
            query = f"INSERT INTO new_pages SELECT unnest(from_json($1, {shape}), recursive := true)"
            self._db.execute(query, [f"[{','.join(self._pages)}]"])
        if self._rows:
            self._db.execute(_LOAD, ["\n".join(self._rows)])
            self._db.execute(_SPREAD)
        self._pages, self._rows, self._held_chars = [], [], 0


def _fields(entry: Entry, page: Page, cut: list[passages.Passage]) -> dict[int, str]:
    if session_page.is_captured(page):  # Its title and summary only repeat its turns.
        title, labels = "", [tag for tag in page.tags if tag != "session"]
        context = [entry.title, entry.summary]
    else:
        title = " ".join([entry.title, *page.aliases])
        headings = dict.fromkeys(passage.heading for passage in cut if passage.heading != entry.title)
        labels = [*page.tags, *headings, page.get("summary", "description"), page.stem, page.get("name")]
        context = page.path.split("/")[1:-1]
    if day := page.date:
        context += [day, dates.MONTHS[int(day[5:7]) - 1]]
    return {TITLE: title, LABELS: " ".join(labels), CONTEXT: " ".join([*context, entry.project])}
