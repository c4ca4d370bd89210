"""Starting a search's two slow steps early, while a short-lived process still loads the rest of its code.

The vault is scanned in a forked process, and DuckDB starts on a thread. `tests/bench/warmup.py` measures what each
saves.
"""

from __future__ import annotations

import contextlib
import marshal
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from akw.base.locations import Locations
from akw.vault import tiers
from akw.vault.scan import READ_ENDINGS, Scan, scan

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

WORTH_A_FORK = 5_000_000
"""Bytes of index. A smaller vault is scanned in less time than a fork takes."""


def scan_ahead(locations: Locations) -> Callable[[], Scan] | None:
    """Start to scan the vault in another process. Call this only while the process has one thread.

    Returns the function that gives the scan, or None where a fork is not possible or would not pay.
    """
    try:
        if not hasattr(os, "fork") or _index_bytes(locations) < WORTH_A_FORK:
            return None
        return _ForkedScan(locations).take
    except OSError:
        return None


def connect_ahead(locations: Locations) -> Callable[[], DuckDBPyConnection]:
    """Start DuckDB on another thread, as most of that work needs no interpreter. Returns what gives the connection."""
    import threading

    from akw.index import parts

    opened: list[DuckDBPyConnection] = []

    def start() -> None:
        with contextlib.suppress(Exception):  # `take` meets the same failure, and raises it.
            opened.append(parts.connect(locations.index))

    def take() -> DuckDBPyConnection:
        thread.join()
        return opened.pop() if opened else parts.connect(locations.index)

    thread = threading.Thread(target=start)
    thread.start()
    return take


class _ForkedScan:
    """A scan that a child process makes and sends back through a pipe."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._state = _writers_state(locations)
        self._is_taken = False
        self._reading, writing = os.pipe()
        self._child = os.fork()
        if self._child == 0:
            self._scan_and_exit(writing)
        os.close(writing)

    def take(self) -> Scan:
        """The child's scan, the first time and if akw has written no draft since it began. Otherwise a new scan."""
        if self._is_taken:
            return scan(self._locations.vault, endings=READ_ENDINGS)
        self._is_taken = True
        with open(self._reading, "rb") as pipe:
            is_current = self._state == _writers_state(self._locations)
            data = pipe.read() if is_current else b""
        try:
            found = Scan(*marshal.loads(data))
            os.waitpid(self._child, os.WNOHANG)
        except (EOFError, ValueError, ChildProcessError):  # The scan is out of date, or the child died.
            return scan(self._locations.vault, endings=READ_ENDINGS)
        return found

    def _scan_and_exit(self, writing: int) -> None:
        try:
            for descriptor in (self._reading, 1, 2):  # Whoever reads our output must not wait for this process.
                os.close(descriptor)
            found = scan(self._locations.vault, endings=READ_ENDINGS)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps((found.stamps, found.skipped, found.links)))
        finally:
            os._exit(0)


def _index_bytes(locations: Locations) -> int:
    return sum(entry.stat().st_size for entry in os.scandir(locations.index))


def _writers_state(locations: Locations) -> list[tuple[int, int]]:
    """A value that changes when akw writes a draft. The journal notes a session's; a proposal changes its folder."""
    states = []
    for path in (locations.journal, f"{locations.journal}-wal", os.path.join(locations.vault, tiers.PROPOSALS)):
        try:
            status = os.stat(path)
        except OSError:
            continue
        if status.st_size:
            states.append((status.st_size, status.st_mtime_ns))
    return states
