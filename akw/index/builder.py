"""Writing one part of the index, from pages that are read now and from the rows of the parts that it replaces.

A part has five tables:

- `pages`: each page's facets and entry, for filters.
- `postings`: for each term and page, how often the term is in the body and in each text field.
- `words`: the terms as text, for near spellings. A posting holds only a term's hash.
- `records`: each page's record.
- `listing`: one row, with the id, stamp, size and passage count of every page.
"""

from __future__ import annotations

import os
import shutil
from array import array
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from akw.index import columns, entry, part_files, parts, postings, record, row
from akw.index.parts import Part
from akw.index.row import Row

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BATCH_CHARS = 2_000_000
_MANY_PAGES = 20_000
_MAX_MEMORY_MB = 800  # Past its limit DuckDB spills to disk, which is slower.
_SMALL_PART = 100_000  # Terms. Rewriting a part this small costs less than opening one more on every search.
_TOO_LARGE_IN_A_HURRY = 10 * _SMALL_PART
_ROW_END = "\x1e"  # A control character, like the separators in a record.


class _Listed(NamedTuple):
    """One page in a part's listing."""

    id: int
    stamp: int
    size: int
    passages: int


class Builder:
    """Collects pages, then writes them out as one part. With no folder, the part stays in memory.

    Rows are loaded a batch at a time into staging tables, whose names start with `new_`.
    """

    def __init__(self, db: DuckDBPyConnection, folder: str | None, pages: int) -> None:
        self._db = db.cursor()
        self._folder = folder
        self._scratch = ""
        self._stage = parts.new_alias()
        self._listing: list[_Listed] = []
        self._batch: list[str] = []
        self._batch_chars = 0
        self._has_staging_tables = False
        if folder:
            self._scratch = os.path.join(folder, f"build-{os.urandom(6).hex()}")
            os.mkdir(self._scratch, 0o700)
        memory_mb = _MAX_MEMORY_MB if pages > _MANY_PAGES else parts.MEMORY_MB
        self._db.execute(f"ATTACH ':memory:' AS {self._stage}; USE {self._stage}")
        self._db.execute(f"SET memory_limit = '{memory_mb}MB'")

    def add(self, new: Row) -> None:
        page_id = len(self._listing)
        self._listing.append(_Listed(page_id, new.stamp, new.size, new.passages))
        self._batch.append(f"{page_id}{record.FIELD}{new.text}")
        self._batch_chars += len(new.text)
        if self._batch_chars > _BATCH_CHARS:
            self._load_batch()

    def worth_merging(self, others: Iterable[Part], *, hurry: bool) -> list[Part]:
        """The parts to fold into this one. Sizes stay a factor apart, so parts are few and large ones rarely move."""
        factor = 2 if hurry else 4
        weight = self._weight()
        chosen = []
        for part in sorted(others, key=lambda part: part.weight):
            if hurry and part.weight > _TOO_LARGE_IN_A_HURRY:
                break
            is_small = part.weight <= max(_SMALL_PART, weight * factor)
            if is_small or (part.is_mostly_dead and not hurry):
                chosen.append(part)
                weight += part.weight
        return chosen

    def finish(self, replaced: list[Part]) -> str:
        """Write the part, with the rows that still count in `replaced`.

        Returns its alias. A part in memory stays attached under that; one on disk is detached and moved into place.
        """
        if self._batch or not self._has_staging_tables:
            self._load_batch()
        parts.add_threads(self._db, self._weight())  # Until now, the other cores were reading pages.
        alias = parts.new_alias()
        if not self._folder:
            self._db.execute(f"ATTACH ':memory:' AS {alias}")
            self._write_tables(alias, replaced)
            return alias
        name = part_files.new_name()
        unfinished = os.path.join(self._scratch, name)
        options = "BLOCK_SIZE 65536, RECOVERY_MODE 'no_wal_writes'"
        self._db.execute(f"ATTACH {parts.quoted(unfinished)} AS {alias} ({options})")
        self._write_tables(alias, replaced)
        self._db.execute(f"DETACH {alias}")
        os.chmod(unfinished, 0o600)
        os.rename(unfinished, os.path.join(self._folder, name))
        return alias

    def close(self) -> None:
        try:
            self._db.execute(f"USE memory; DETACH {self._stage}; SET memory_limit = '{parts.MEMORY_MB}MB'")
            self._db.close()
        finally:
            if self._scratch:
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _weight(self) -> int:
        return parts.weight_of([page.size for page in self._listing])

    def _load_batch(self) -> None:
        """Move the rows that are held into the staging tables. The first batch creates those, even if it is empty."""
        self._db.execute(f"CREATE OR REPLACE TABLE batch AS {_select_batch()}", [_ROW_END.join(self._batch) or None])
        statements = [f"CREATE OR REPLACE TABLE counted AS {postings.select_counts('batch')}"]
        selects = {
            "pages": _select_pages(),
            "sizes": "SELECT page, size::INTEGER AS size FROM batch",
            "counts": "SELECT hash(word) AS term, page, counts FROM counted",
            "words": "SELECT DISTINCT word FROM counted",
            "records": _select_records(),
        }
        for table, select in selects.items():
            if self._has_staging_tables:
                statements.append(f"INSERT INTO new_{table} {select}")
            else:
                statements.append(f"CREATE TABLE new_{table} AS {select}")
        self._db.execute(";".join(statements))
        self._batch = []
        self._batch_chars = 0
        self._has_staging_tables = True

    def _write_tables(self, alias: str, replaced: list[Part]) -> None:
        moved = self._renumber(replaced)

        def merged(table: str) -> str:
            return " UNION ALL ".join([f"FROM new_{table}", *(old.rows(table) for old in moved)])

        self._db.execute(f"CREATE VIEW new_postings AS {postings.select_postings('new_counts', 'new_sizes')}")
        self._db.execute(f"CREATE TABLE {alias}.pages AS FROM ({merged('pages')}) ORDER BY page")
        # Sorted by term, a lookup reads only the blocks that hold the term.
        self._db.execute(f"CREATE TABLE {alias}.postings AS FROM ({merged('postings')}) ORDER BY term")
        self._write_words(alias, moved)
        self._db.execute(f"""
            CREATE TABLE {alias}.records (page INTEGER PRIMARY KEY, record VARCHAR USING COMPRESSION uncompressed);
            INSERT INTO {alias}.records {merged("records")}
        """)
        self._write_listing(alias)

    def _write_words(self, alias: str, moved: list[Part]) -> None:
        words = " UNION ALL ".join(["FROM new_words", *(f"FROM {old.alias}.words" for old in moved)])
        still_used = f"WHERE hash(word) IN (SELECT term FROM {alias}.postings)" if moved else ""
        self._db.execute(
            f"CREATE TABLE {alias}.words AS SELECT DISTINCT word FROM ({words}) {still_used} ORDER BY word"
        )

    def _write_listing(self, alias: str) -> None:
        numbers = {
            "ids": [page.id for page in self._listing],
            "stamps": [page.stamp for page in self._listing],
            "sizes": [page.size for page in self._listing],
            "passages": [page.passages for page in self._listing],
        }
        blobs = [array("q", values).tobytes() for values in numbers.values()]
        named = ", ".join(f"? AS {name}" for name in numbers)
        self._db.execute(f"CREATE TABLE {alias}.listing AS SELECT {named}, {parts.HASH_PROBE} AS hash_probe", blobs)

    def _renumber(self, replaced: list[Part]) -> list[Part]:
        """List the pages that still count, with ids after the new ones. Returns their parts, offset to those ids."""
        moved = []
        next_id = len(self._listing)
        for old in replaced:
            dead = set(old.dead)
            listed = map(_Listed, old.ids, old.stamps, old.sizes, old.passages)
            kept = [page for position, page in enumerate(listed) if position not in dead]
            if not kept:
                continue
            offset = next_id - kept[0].id
            moved.append(replace(old, offset=offset))
            self._listing += [_Listed(page.id + offset, page.stamp, page.size, page.passages) for page in kept]
            next_id = self._listing[-1].id + 1
        return moved


def _select_batch() -> str:
    """SQL that cuts the text of a batch into rows, and names their columns. Each row starts with its page's id."""
    named = ", ".join(f'fields[{place}] AS "{name}"' for place, name in enumerate(row.COLUMNS, start=2))
    return f"""
        SELECT fields[1]::INTEGER AS page, {named}
        FROM (SELECT string_split(unnest(string_split($1, '{_ROW_END}')), '{record.FIELD}') AS fields)
    """


def _select_pages() -> str:
    types = {name: facet.sql_type for name, facet in columns.FACETS.items()} | entry.COLUMNS
    typed = ", ".join(f'"{name}"::{sql_type} AS "{name}"' for name, sql_type in types.items())
    return f"SELECT page, {typed} FROM batch"


def _select_records() -> str:
    values = ", ".join(f'"{name}"' for name in record.COLUMNS)
    return f"SELECT page, concat_ws('{record.FIELD}', {values}) AS record FROM batch"
