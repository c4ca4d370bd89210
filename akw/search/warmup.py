"""Starting a search's two slow steps early, while a short-lived process still loads the rest of its code.

The vault and the sources are scanned in forked processes, and DuckDB starts on a thread. `tests/bench/warmup.py`
measures what each saves.
"""

from __future__ import annotations

import contextlib
import marshal
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from akw.base.locations import Locations
from akw.vault import tiers
from akw.vault.scan import READ_ENDINGS, Scan, scan, stamp_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from akw.base.source import Source

WORTH_A_FORK = 5_000_000
"""Bytes of index. A smaller vault is scanned in less time than a fork takes."""


def scan_ahead(locations: Locations) -> Callable[[], Scan] | None:
    """Start to scan the vault in another process. Call this only while the process has one thread.

    Returns the function that gives the scan, or None where a fork is not possible or would not pay.
    """
    return _forked(
        locations.page_index, lambda: scan(locations.vault, endings=READ_ENDINGS), lambda: _writers_state(locations)
    )


class SharedScan:
    """One scan for all the steps of a hook. It is made ahead where that pays, and again once akw has written."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._ahead = scan_ahead(locations)
        self._state: object = None
        self.latest: Scan | None = None

    @property
    def is_ahead(self) -> bool:
        return self._ahead is not None

    def take(self) -> Scan:
        state = _writers_state(self._locations)
        if self.latest is None or state != self._state:
            self.latest = self._ahead() if self._ahead else scan(self._locations.vault, endings=READ_ENDINGS)
            self._state = state
        return self.latest


def scan_sources_ahead(locations: Locations) -> Callable[[Sequence[Source]], Scan] | None:
    """As `scan_ahead`, for the sources that the settings name."""

    def scan_named() -> Scan:
        from akw.base.settings import Settings
        from akw.vault.source_scan import scan_sources

        return scan_sources(locations, Settings(locations.settings).sources)

    take = _forked(locations.source_index, scan_named, lambda: stamp_of(*os.path.split(locations.settings)))
    return (lambda _sources: take()) if take else None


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


def spare_ahead(locations: Locations) -> Callable[[], None]:
    """As `connect_ahead`, for code that opens an index of its own. Call the result before that code runs."""
    from akw.index import parts

    take = connect_ahead(locations)

    def keep() -> None:
        with contextlib.suppress(Exception):  # Whoever opens the index meets the same failure.
            parts.release(take())

    return keep


def _forked(index_folder: str, make: Callable[[], Scan], state: Callable[[], object]) -> Callable[[], Scan] | None:
    try:
        if not hasattr(os, "fork") or sum(entry.stat().st_size for entry in os.scandir(index_folder)) < WORTH_A_FORK:
            return None
        return _ForkedScan(make, state).take
    except OSError:
        return None


class _ForkedScan:
    """A scan that a child process makes and sends back through a pipe. It holds while `state` gives the same."""

    def __init__(self, make: Callable[[], Scan], state: Callable[[], object]) -> None:
        self._make = make
        self._state = state
        self._first_state = state()
        self._is_taken = False
        self._reading, writing = os.pipe()
        self._child = os.fork()
        if self._child == 0:
            self._scan_and_exit(writing)
        os.close(writing)

    def take(self) -> Scan:
        """The child's scan, the first time and if it still holds. Otherwise a new scan."""
        if self._is_taken:
            return self._make()
        self._is_taken = True
        with open(self._reading, "rb") as pipe:
            is_current = self._first_state == self._state()
            data = pipe.read() if is_current else b""
        try:
            found = Scan(*marshal.loads(data))
            os.waitpid(self._child, os.WNOHANG)
        except (EOFError, ValueError, ChildProcessError):  # The scan is out of date, or the child died.
            return self._make()
        return found

    def _scan_and_exit(self, writing: int) -> None:
        try:
            for descriptor in (self._reading, 1, 2):  # Whoever reads our output must not wait for this process.
                os.close(descriptor)
            found = self._make()
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps((found.stamps, found.skipped, found.links)))
        finally:
            os._exit(0)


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
