"""One model's vectors, in SQLite beside the index. They are kept by content, so a small edit reuses most."""

from __future__ import annotations

import os
import sqlite3
from array import array
from pathlib import Path

from akw.base.locations import Locations

# No write-ahead log: a reader in a read-only sandbox could not open it.
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS passages (hash INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS pages (digest INTEGER PRIMARY KEY, mean BLOB NOT NULL, passages BLOB NOT NULL);
"""


def file_of(locations: Locations, model_key: str) -> str:
    return os.path.join(locations.index, f"vectors-{model_key}.sqlite")


class Vectors:
    """A vector is stored as 16-bit floats."""

    def __init__(self, path: str, *, writing: bool) -> None:
        if writing:
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        address = f"{Path(path).as_uri()}?mode={'rw' if writing else 'ro'}"
        self.db = sqlite3.connect(address, uri=True, timeout=30 if writing else 0.25)
        if writing:
            self.db.executescript(_SCHEMA)

    def close(self) -> None:
        self.db.close()

    def digests(self) -> set[int]:
        return {digest for (digest,) in self.db.execute("SELECT digest FROM pages")}

    def means(self) -> list[tuple[int, bytes]]:
        return self.db.execute("SELECT digest, mean FROM pages").fetchall()

    def passage(self, content_hash: int) -> bytes | None:
        row = self.db.execute("SELECT vector FROM passages WHERE hash = ?", (content_hash,)).fetchone()
        return row[0] if row else None

    def passages_of(self, digest: int) -> list[bytes]:
        row = self.db.execute("SELECT passages FROM pages WHERE digest = ?", (digest,)).fetchone()
        return [vector for each in array("q", row[0] if row else b"") if (vector := self.passage(each))]

    def add_passages(self, vectors: dict[int, bytes]) -> None:
        with self.db:
            self.db.executemany("INSERT OR IGNORE INTO passages VALUES (?, ?)", vectors.items())

    def add_page(self, digest: int, mean: bytes, hashes: list[int]) -> None:
        with self.db:
            self.db.execute("REPLACE INTO pages VALUES (?, ?, ?)", (digest, mean, array("q", hashes).tobytes()))

    def keep_only(self, digests: set[int]) -> None:
        if gone := self.digests() - digests:
            with self.db:
                self.db.executemany("DELETE FROM pages WHERE digest = ?", [(digest,) for digest in gone])
                used = {each for (blob,) in self.db.execute("SELECT passages FROM pages") for each in array("q", blob)}
                unused = [row for row in self.db.execute("SELECT hash FROM passages") if row[0] not in used]
                self.db.executemany("DELETE FROM passages WHERE hash = ?", unused)
