"""One model's vectors, in SQLite beside the index. They are kept by content, so a small edit reuses most."""

from __future__ import annotations

import os
import sqlite3
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from akw.base.locations import Locations

if TYPE_CHECKING:
    from numpy.typing import NDArray

# No write-ahead log: a reader in a read-only sandbox could not open it.
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS passages (hash INTEGER PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS pages (digest INTEGER PRIMARY KEY, mean BLOB NOT NULL, passages BLOB NOT NULL);
"""


def file_of(locations: Locations, model_key: str) -> str:
    return os.path.join(locations.index, f"vectors-{model_key}.sqlite")


def to_blob(vector: NDArray[Any]) -> bytes:
    """A vector as it is stored, in 16-bit floats."""
    return vector.astype("float16").tobytes()


def to_matrix(blobs: list[bytes]) -> NDArray[Any]:
    """Stored vectors as the rows of a matrix."""
    import numpy

    return numpy.frombuffer(b"".join(blobs), numpy.float16).reshape(len(blobs), -1).astype(numpy.float32)


class Vectors:
    """The file of one model's vectors. A passage is kept by the hash of its text, and a page by its digest."""

    def __init__(self, path: str, *, writing: bool) -> None:
        address = Path(path).as_uri()
        if writing:
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
            self.db = sqlite3.connect(f"{address}?mode=rw", uri=True, timeout=30)
            self.db.executescript(_SCHEMA)
        else:
            self.db = sqlite3.connect(f"{address}?mode=ro", uri=True, timeout=0.25)

    def close(self) -> None:
        self.db.close()

    def digests(self) -> set[int]:
        return {digest for (digest,) in self.db.execute("SELECT digest FROM pages")}

    def means(self) -> list[tuple[int, bytes]]:
        """Each page's digest, with the mean of its passages' vectors."""
        return self.db.execute("SELECT digest, mean FROM pages").fetchall()

    def passage(self, content_hash: int) -> bytes | None:
        row = self.db.execute("SELECT vector FROM passages WHERE hash = ?", (content_hash,)).fetchone()
        return row[0] if row else None

    def passages(self, hashes: Iterable[int]) -> list[bytes]:
        """The vectors of those of these passages that have one, in order."""
        return [vector for vector in map(self.passage, hashes) if vector]

    def passages_of(self, digest: int) -> list[bytes]:
        """The vectors of a page's passages, in order."""
        row = self.db.execute("SELECT passages FROM pages WHERE digest = ?", (digest,)).fetchone()
        return self.passages(array("q", row[0])) if row else []

    def add_passages(self, vectors: dict[int, bytes]) -> None:
        with self.db:
            self.db.executemany("INSERT OR IGNORE INTO passages VALUES (?, ?)", vectors.items())

    def add_page(self, digest: int, mean: bytes, hashes: list[int]) -> None:
        with self.db:
            self.db.execute("REPLACE INTO pages VALUES (?, ?, ?)", (digest, mean, array("q", hashes).tobytes()))

    def keep_only(self, digests: set[int]) -> None:
        """Delete every page but these, and the passages that no page uses then."""
        gone = self.digests() - digests
        if not gone:
            return
        with self.db:
            self.db.executemany("DELETE FROM pages WHERE digest = ?", [(digest,) for digest in gone])
            used: set[int] = set()
            for (hashes,) in self.db.execute("SELECT passages FROM pages"):
                used.update(array("q", hashes))
            unused = [row for row in self.db.execute("SELECT hash FROM passages") if row[0] not in used]
            self.db.executemany("DELETE FROM passages WHERE hash = ?", unused)
