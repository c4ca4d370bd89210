"""The parts of the index. Each is a DuckDB database that is written once, renamed into place, and only read after.

So a reader never waits for a writer, and needs no right to write. A part lists the stamp of each page in it; a row
counts only while a file in the vault has that stamp. Parts may overlap or vanish at any time without harm.
"""

from __future__ import annotations

import bisect
import os
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

MEMORY_MB = 200
HASH_PROBE = "hash(concat(hash('akw'), ' ', hash('a term of more than twelve bytes: é')))"
"""SQL for a number that changes if DuckDB's `hash()` does. Postings store each term as its hash."""

_MAX_THREADS = 4
_WORTH_THREADS = 50_000  # Terms. With fewer, handing work to other threads costs more than it saves.
_PAGE_WEIGHT = 50  # A page costs as much to write as this many terms.
_LONG_PAGE = 50_000  # Terms.
_MANY_DEAD = 50  # This many ids go to DuckDB as one string, and not as a literal each.

_spare: list[DuckDBPyConnection] = []
"""An empty DuckDB that `release` kept. Starting one takes as long as a search of a small vault."""


@dataclass
class Part:
    """An attached part. Its four arrays hold one number for each page, in order of id."""

    name: str
    """The name of its file, or "" if it is held in memory."""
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
    def is_on_disk(self) -> bool:
        return bool(self.name)

    @property
    def is_mostly_dead(self) -> bool:
        """Whether it is worth writing again, because over a third of its pages no longer count."""
        return len(self.dead) * 3 > len(self.ids)

    @property
    def weight(self) -> int:
        return weight_of(self.sizes)

    @property
    def id_span(self) -> int:
        """How many ids it takes up. A merge leaves gaps, so that may be more than it has pages."""
        return self.ids[-1] + 1 if self.ids else 0

    def keep_only(self, stamps: set[int]) -> set[int]:
        """Count only the pages that have one of these stamps. Returns every stamp that the part lists."""
        own = set(self.stamps)
        self.dead = []
        if gone := own - stamps:
            self.dead = [position for position, stamp in enumerate(self.stamps) if stamp in gone]
        return own

    def live_sum(self, numbers: array[int]) -> int:
        """Add up one of its arrays over the pages that count."""
        return sum(numbers) - sum(numbers[position] for position in self.dead)

    def rows(self, table: str, condition: str = "true", hidden: Collection[int] = ()) -> str:
        """SQL for the rows of a table that count, without those of the pages whose stamps are `hidden`."""
        dead = self.dead
        if hidden:
            dead = dead + [position for position, stamp in enumerate(self.stamps) if stamp in hidden]
        if dead:
            dead_ids = ",".join(str(self.ids[position]) for position in dead)
            if len(dead) >= _MANY_DEAD:
                dead_ids = f"SELECT unnest(string_split('{dead_ids}', ','))::INTEGER"
            condition = f"({condition}) AND page NOT IN ({dead_ids})"
        return f"SELECT * REPLACE (page + {self.offset} AS page) FROM {self.alias}.{table} WHERE {condition}"

    def record_queries(self, page_ids: list[int]) -> Iterator[str]:
        """SQL that fetches the id and the record of each of these pages that is in this part."""
        span = self.id_span
        own = {page_id - self.offset for page_id in page_ids if 0 <= page_id - self.offset < span}
        # DuckDB holds several copies of what it returns, so long pages are fetched one by one.
        long = {page for page in own if self.sizes[bisect.bisect_left(self.ids, page)] > _LONG_PAGE}
        for group in (own - long, *({page} for page in long)):
            if group:
                listed = ",".join(map(str, group))
                yield f"SELECT page + {self.offset}, encode(record) FROM {self.alias}.records WHERE page IN ({listed})"


def weight_of(sizes: Sequence[int]) -> int:
    """What it costs to write pages of these sizes, in terms."""
    return sum(sizes) + _PAGE_WEIGHT * len(sizes)


def connect(folder: str) -> DuckDBPyConnection:
    """An empty DuckDB in memory, to attach parts to. A large build spills to a scratch folder beside them."""
    from akw.index import engine

    scratch = os.path.join(folder, f"build-spill-{os.urandom(6).hex()}")
    try:
        return _spare.pop().execute(f"SET temp_directory = {quoted(scratch)}")
    except (IndexError, engine.Error):
        pass  # There is no spare, or it has spilled and so cannot move.
    settings: dict[str, str | bool | int | float | list[str]] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "checkpoint_threshold": "1TB",  # Each checkpoint of a growing table would compress its last rows again.
        "threads": 1,  # The caller's own, until `add_threads`.
        "async_threads": 0,
        "memory_limit": f"{MEMORY_MB}MB",
        "temp_directory": scratch,
    }
    return engine.connect(":memory:", config=settings)


def release(db: DuckDBPyConnection) -> None:
    """Let go of a DuckDB and its parts. One that did only small work, and so has no threads, serves the next caller."""
    from akw.index import engine

    try:
        if not _spare and db.execute("SELECT current_setting('threads')").fetchall() == [(1,)]:
            attached = "SELECT database_name FROM duckdb_databases() WHERE NOT internal AND database_name <> 'memory'"
            for (alias,) in db.execute(attached).fetchall():
                db.execute(f"DETACH {alias}")
            _spare.append(db)
            return
    except engine.Error:
        pass  # After some errors, DuckDB refuses every further query.
    db.close()


def add_threads(db: DuckDBPyConnection, weight: int) -> None:
    """Let DuckDB use several cores from now on, if work on this many terms gains from them."""
    if weight >= _WORTH_THREADS:
        db.execute(f"SET threads = {min(os.cpu_count() or 1, _MAX_THREADS)}; RESET async_threads")


def new_alias() -> str:
    return f"part_{os.urandom(6).hex()}"


def attach(db: DuckDBPyConnection, folder: str, name: str) -> Part:
    """Attach the part in a file. Raises ValueError or one of DuckDB's errors if it cannot be used."""
    alias = new_alias()
    db.execute(f"ATTACH {quoted(os.path.join(folder, name))} AS {alias} (READ_ONLY, TYPE duckdb)")
    try:
        return read_listing(db, name, alias)
    except ValueError:
        db.execute(f"DETACH {alias}")
        raise


def read_listing(db: DuckDBPyConnection, name: str, alias: str) -> Part:
    """Describe the part that is attached as `alias`. Raises ValueError if this DuckDB could not find its terms."""
    query = f"SELECT hash_probe = {HASH_PROBE}, ids, stamps, sizes, passages FROM {alias}.listing"
    has_our_hash, *blobs = db.execute(query).fetchall()[0]
    if not has_our_hash:
        raise ValueError("The part was written by a DuckDB with another hash function.")
    ids, stamps, sizes, passages = (array("q", blob) for blob in blobs)
    add_threads(db, weight_of(sizes))
    return Part(name, alias, ids, stamps, sizes, passages)


def among(texts: Iterable[str]) -> str:
    """SQL for the right side of an `IN`. With no texts, it matches nothing."""
    return f"({', '.join(map(quoted, texts)) or 'SELECT NULL WHERE false'})"


def quoted(text: str) -> str:
    """SQL for a string. A condition that is repeated for each part takes these in place of bound values."""
    return "'" + text.replace("'", "''") + "'"
