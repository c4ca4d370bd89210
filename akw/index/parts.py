"""The index's files. Each part is a DuckDB database that is written once, renamed into place, and only read after.

So a reader never waits for a writer, and needs no right to write. A part lists the stamp of each page in it; a row
counts only while a file in the vault has that stamp. Parts may overlap or vanish at any time without harm.
"""

from __future__ import annotations

import contextlib
import os
import threading
import time
from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from akw.base import files

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMAT = 4
"""Raise it with any change to the tables, the analyser, the passages or the entries: older parts are then dropped."""

MEMORY_MB = 200

_SUFFIX = f".v{FORMAT}.duckdb"
_ABANDONED_AFTER = 3600

_ahead: dict[str, tuple[threading.Thread, list[DuckDBPyConnection]]] = {}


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


def connect_ahead(folder: str) -> None:
    """Start DuckDB on another thread, for the next `connect`. Most of that work needs no interpreter."""

    def start() -> None:
        with contextlib.suppress(Exception):  # `connect` meets it again, and reports it.
            opened.append(_connect(folder))

    opened: list[DuckDBPyConnection] = []
    _ahead[folder] = threading.Thread(target=start), opened
    _ahead[folder][0].start()


def connect(folder: str) -> DuckDBPyConnection:
    if folder not in _ahead:
        return _connect(folder)
    thread, opened = _ahead.pop(folder)
    thread.join()
    return opened[0] if opened else _connect(folder)


def _connect(folder: str) -> DuckDBPyConnection:
    """A large build spills to a scratch folder beside the parts, which DuckDB makes and removes as needed."""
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


def listed(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(_SUFFIX))
    except OSError:
        return []


def new_name() -> str:
    return f"{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIX}"


def new_alias() -> str:
    return f"part_{os.urandom(6).hex()}"


def attach(db: DuckDBPyConnection, folder: str, name: str) -> Part:
    alias = new_alias()
    db.execute(f"ATTACH {quoted(os.path.join(folder, name))} AS {alias} (READ_ONLY, TYPE duckdb)")
    return read_listing(db, name, alias)


def read_listing(db: DuckDBPyConnection, name: str, alias: str) -> Part:
    blobs = db.execute(f"SELECT ids, stamps, sizes, passages FROM {alias}.listing").fetchall()[0]
    return Part(name, alias, *(array("q", blob) for blob in blobs))  # type: ignore[arg-type]


def remove(folder: str, name: str) -> None:
    """One that cannot be deleted now, as on Windows while it is open, only repeats what a newer part holds."""
    try:
        files.remove(os.path.join(folder, name))
    except OSError:
        pass


def remove_all(folder: str) -> None:
    """Delete the whole index, and with it every word of a page that is gone."""
    import shutil

    for entry in os.scandir(folder) if os.path.isdir(folder) else ():
        if entry.name.endswith(".duckdb") or entry.name.startswith("vectors-"):
            remove(folder, entry.name)
        elif entry.name.startswith("build-"):
            shutil.rmtree(entry.path, ignore_errors=True)


def sweep(folder: str) -> None:
    """Delete parts of other formats, and what a killed build left."""
    import shutil

    for entry in os.scandir(folder):
        try:
            if entry.name.endswith(".duckdb") and not entry.name.endswith(_SUFFIX):
                remove(folder, entry.name)
            elif entry.name.startswith("build-") and time.time() - entry.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(entry.path)
        except OSError:
            continue


def among(texts: Iterable[str]) -> str:
    """The right side of an SQL `IN`."""
    return f"({', '.join(map(quoted, texts)) or 'SELECT NULL WHERE false'})"


def quoted(text: str) -> str:
    """An SQL string. A condition that is repeated for each part takes these in place of bound values."""
    return "'" + text.replace("'", "''") + "'"
