"""Writing one part of the index, from pages that are read now and from the rows of parts that it replaces."""

from __future__ import annotations

import os
import shutil
from array import array
from dataclasses import replace
from typing import TYPE_CHECKING

from akw.index import entry, part_files, parts
from akw.index.parts import Part
from akw.index.row import FACETS, FIELD, PASSAGE, ROW, WORDS, Row

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BATCH_CHARS = 2_000_000
_MANY_PAGES = 20_000
_MAX_MEMORY_MB = 800  # Past its limit DuckDB spills to disk, which is slower.
_SIZE = 2 + len(FACETS)  # Places in a row, from 1. The first holds the page's id.
_ENTRY = _SIZE + len(WORDS) + 1
_PAGE_COLUMNS = [
    *(f'f[{at}]::{kind} AS "{name}"' for at, (name, kind) in enumerate(FACETS.items(), 2)),
    *(f'f[{at}]::{kind} AS "{name}"' for at, (name, kind) in enumerate(entry.COLUMNS.items(), _ENTRY)),
]
# A term's counts in all fields are summed as one number: the body's in the low bits, then nine bits for each field.
_FIELDS = [("f[-1]", 1), *((f"f[{_SIZE + at + 1}]", 1 << 24 + 9 * at) for at in range(len(WORDS)))]
_COUNTS = (f"least(n >> {24 + 9 * at} & 511, 255)::UTINYINT AS {name}" for at, name in enumerate(WORDS))
_SPREAD = """
    SELECT page, f[{size}]::INTEGER AS size, {unit}::BIGINT AS unit, unnest(string_split({terms}, ' ')) AS word
    FROM batch
"""

_BATCH = f"""
    CREATE OR REPLACE TABLE batch AS SELECT f[1]::INTEGER AS page, f
    FROM (SELECT string_split(unnest(string_split($1, '{ROW}')), '{FIELD}') AS f)
"""
_COUNT = f"""
    CREATE OR REPLACE TABLE counted AS SELECT word, page, size, sum(unit)::BIGINT AS n
    FROM ({" UNION ALL ".join(_SPREAD.format(size=_SIZE, terms=terms, unit=unit) for terms, unit in _FIELDS)})
    GROUP BY word, page, size HAVING word NOT IN ('', '{PASSAGE[0]}')
"""
_POSTINGS = f"""
    SELECT hash(word) AS term, page, size, least(n & 16777215, 65535)::USMALLINT AS body, {", ".join(_COUNTS)}
    FROM counted
"""
# By table: its rows in a batch, and its order. Sorted by term, a lookup reads only the blocks that hold the term.
_TABLES = {
    "pages": (f"SELECT page, {', '.join(_PAGE_COLUMNS)} FROM batch", "ORDER BY page"),
    "postings": (_POSTINGS, "ORDER BY term, page"),
    "records": (f"SELECT page, array_to_string(f[{_ENTRY}:], '{FIELD}') AS record FROM batch", ""),
}


class Builder:
    """Collects pages, then writes them out as one part. With no folder, the part stays in memory."""

    def __init__(self, db: DuckDBPyConnection, folder: str | None, pages: int) -> None:
        self._db = db.cursor()
        self._folder = folder
        self._scratch = os.path.join(folder, f"build-{os.urandom(6).hex()}") if folder else ""
        self._stage = parts.new_alias()
        self._listing: list[tuple[int, int, int, int]] = []
        self._rows: list[str] = []
        self._words: set[str] = set()
        self._held_chars = 0
        self._is_staged = False
        if self._scratch:
            os.mkdir(self._scratch, 0o700)
        self._db.execute(f"ATTACH ':memory:' AS {self._stage}; USE {self._stage}")
        self._db.execute(f"SET memory_limit = '{_MAX_MEMORY_MB if pages > _MANY_PAGES else parts.MEMORY_MB}MB'")

    @property
    def weight(self) -> int:
        return sum(size + 50 for _, _, size, _ in self._listing)

    def add(self, row: Row) -> None:
        page_id = len(self._listing)
        self._rows.append(f"{page_id}{FIELD}{row.text}")
        self._listing.append((page_id, row.stamp, row.size, row.passages))
        self._held_chars += len(row.text)
        if self._held_chars > _BATCH_CHARS:
            self._load()

    def finish(self, replaced: list[Part]) -> tuple[str, str]:
        """Write the part, with the rows that still count in `replaced`. Returns its file's name, or its alias."""
        self._load()
        alias, name = parts.new_alias(), part_files.new_name() if self._folder else ""
        target = parts.quoted(os.path.join(self._scratch, name)) if name else "':memory:'"
        options = "(BLOCK_SIZE 65536, RECOVERY_MODE 'no_wal_writes')" if name else ""
        self._db.execute(f"ATTACH {target} AS {alias} {options}")
        moved = self._renumber(replaced)

        def merged(table: str) -> str:
            return " UNION ALL ".join([f"FROM new_{table}", *(old.rows(table) for old in moved)])

        for table in ("pages", "postings"):
            self._db.execute(f"CREATE TABLE {alias}.{table} AS FROM ({merged(table)}) {_TABLES[table][1]}")
        words = " UNION ALL ".join(
            ["SELECT unnest(string_split($1, ' ')) AS word", *(f"FROM {old.alias}.words" for old in moved)]
        )
        still_used = f"WHERE hash(word) IN (SELECT term FROM {alias}.postings)" if moved else ""
        query = f"CREATE TABLE {alias}.words AS SELECT DISTINCT word FROM ({words}) {still_used} ORDER BY word"
        self._db.execute(query, [" ".join(self._words) or None])
        self._db.execute(f"""
            CREATE TABLE {alias}.records (page INTEGER PRIMARY KEY, record VARCHAR USING COMPRESSION uncompressed);
            INSERT INTO {alias}.records {merged("records")}
        """)
        blobs = [array("q", (row[column] for row in self._listing)).tobytes() for column in range(4)]
        columns = f"? AS ids, ? AS stamps, ? AS sizes, ? AS passages, {parts.HASH_PROBE} AS hash_probe"
        self._db.execute(f"CREATE TABLE {alias}.listing AS SELECT {columns}", blobs)
        if self._folder:
            self._db.execute(f"DETACH {alias}")
            os.chmod(os.path.join(self._scratch, name), 0o600)
            os.rename(os.path.join(self._scratch, name), os.path.join(self._folder, name))
        return name, alias

    def close(self) -> None:
        try:
            self._db.execute(f"USE memory; DETACH {self._stage}; SET memory_limit = '{parts.MEMORY_MB}MB'")
            self._db.close()
        finally:
            if self._scratch:
                shutil.rmtree(self._scratch, ignore_errors=True)

    def _renumber(self, replaced: list[Part]) -> list[Part]:
        """List the pages that still count, with ids after the new ones."""
        moved, next_id = [], len(self._listing)
        for old in replaced:
            dead = set(old.dead)
            listed = enumerate(zip(old.ids, old.stamps, old.sizes, old.passages, strict=True))
            if kept := [row for at, row in listed if at not in dead]:
                offset = next_id - kept[0][0]
                moved.append(replace(old, offset=offset))
                self._listing += [(page_id + offset, stamp, size, count) for page_id, stamp, size, count in kept]
                next_id = kept[-1][0] + offset + 1
        return moved

    def _load(self) -> None:
        if self._rows or not self._is_staged:
            self._db.execute(_BATCH, [ROW.join(self._rows) if self._rows else None])
            verb = "INSERT INTO new_{}" if self._is_staged else "CREATE TABLE new_{} AS"
            self._db.execute(";".join([_COUNT, *(f"{verb.format(name)} {sql}" for name, (sql, _) in _TABLES.items())]))
            ((words,),) = self._db.execute(
                "SELECT coalesce(string_agg(DISTINCT word, ' '), '') FROM counted"
            ).fetchall()
            self._words.update(words.split())
        self._rows, self._held_chars, self._is_staged = [], 0, True
