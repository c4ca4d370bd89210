"""The index's files. Each part is a DuckDB database that is written once, renamed into place, and only read after.

So a reader never waits for a writer, and needs no right to write. A part lists the stamp of each page in it; a row
counts only while a file in the vault has that stamp. Parts may overlap or vanish at any time without harm.
"""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_MB = 200
HASH_PROBE = "hash(concat(hash('akw'), ' ', hash('a term of more than twelve bytes: é')))"
"""SQL for a number that changes if DuckDB's `hash()` does. Postings store each term as its hash."""


@dataclass
class Part:
    """An attached part."""

    name: str
    """Its file's name; "" for one held in memory."""
    alias: str
    ids: array[int]
    stamps: array[int]
    sizes: array[int]
    passages: array[int]
    offset: int = 0
    """Added to its page ids, so that they are unique among the open parts."""
    dead: list[int] = field(default_factory=list)
    """Positions of the pages that no longer count."""

    @property
    def weight(self) -> int:
        return sum(self.sizes) + 50 * len(self.ids)

    def rows(self, table: str, condition: str = "true") -> str:
        """SQL for the rows that count."""
        if self.dead:
            dead = ",".join(str(self.ids[position]) for position in self.dead)
            listed = dead if len(self.dead) < 50 else f"SELECT unnest(string_split('{dead}', ','))::INTEGER"
            condition = f"({condition}) AND page NOT IN ({listed})"
        return f"SELECT * REPLACE (page + {self.offset} AS page) FROM {self.alias}.{table} WHERE {condition}"


def connect(folder: str) -> DuckDBPyConnection:
    """A DuckDB in memory, to attach parts to. A large build spills to a scratch folder beside them."""
    from akw.index import engine

    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "checkpoint_threshold": "1TB",  # Each checkpoint of a growing table would compress its last rows again.
        "threads": min(os.cpu_count() or 1, 4),
        "memory_limit": f"{MEMORY_MB}MB",
        "temp_directory": os.path.join(folder, f"build-spill-{os.urandom(6).hex()}"),
    }
    return engine.connect(":memory:", config=settings)


def new_alias() -> str:
    return f"part_{os.urandom(6).hex()}"


def attach(db: DuckDBPyConnection, folder: str, name: str) -> Part:
    alias = new_alias()
    db.execute(f"ATTACH {quoted(os.path.join(folder, name))} AS {alias} (READ_ONLY, TYPE duckdb)")
    try:
        return read_listing(db, name, alias)
    except ValueError:
        db.execute(f"DETACH {alias}")
        raise


def read_listing(db: DuckDBPyConnection, name: str, alias: str) -> Part:
    """The part that is attached as `alias`. Raises ValueError if this DuckDB could not find its terms."""
    query = f"SELECT hash_probe = {HASH_PROBE}, ids, stamps, sizes, passages FROM {alias}.listing"
    has_our_hash, *blobs = db.execute(query).fetchall()[0]
    if not has_our_hash:
        raise ValueError("The part was written by a DuckDB with another hash function.")
    return Part(name, alias, *(array("q", blob) for blob in blobs))  # type: ignore[arg-type]


def among(texts: Iterable[str]) -> str:
    """The right side of an SQL `IN`."""
    return f"({', '.join(map(quoted, texts)) or 'SELECT NULL WHERE false'})"


def quoted(text: str) -> str:
    """An SQL string. A condition that is repeated for each part takes these in place of bound values."""
    return "'" + text.replace("'", "''") + "'"
