"""Scanning the vault on another core, while a short-lived process loads the rest of its code."""

import marshal
import os

from akw.base.locations import Locations
from akw.vault import tiers
from akw.vault.scan import Scan, scan

_WORTH_A_FORK = 5_000_000  # Bytes of index.

_started: dict[str, tuple[int, int, object]] = {}
"""By vault: the child, the pipe from it, and the state of the journal when it began."""


def start(locations: Locations) -> None:
    """Call it only while the process has one thread."""
    try:
        if not hasattr(os, "fork") or sum(each.stat().st_size for each in os.scandir(locations.index)) < _WORTH_A_FORK:
            return
        state = _journal_state(locations)
        reading, writing = os.pipe()
        child = os.fork()
    except OSError:
        return
    if child == 0:
        try:
            for descriptor in (reading, 1, 2):  # Whoever reads our output must not wait for this process.
                os.close(descriptor)
            found = scan(locations.vault)
            with open(writing, "wb") as pipe:
                pipe.write(marshal.dumps((found.stamps, found.skipped)))
        finally:
            os._exit(0)
    os.close(writing)
    _started[locations.vault] = child, reading, state


def take(locations: Locations) -> Scan:
    """The scan that was started, unless a draft may have been written since. Otherwise a new one."""
    if started := _started.pop(locations.vault, None):
        child, reading, state = started
        with open(reading, "rb") as pipe:
            data = pipe.read() if state == _journal_state(locations) else b""
        try:
            found = Scan(*marshal.loads(data))
            os.waitpid(child, os.WNOHANG)
            return found
        except (EOFError, ValueError, ChildProcessError):
            pass
    return scan(locations.vault)


def _journal_state(locations: Locations) -> object:
    """Whoever writes a session's draft then notes it in the journal. A new proposal changes its folder."""
    states = []
    for path in (locations.journal, f"{locations.journal}-wal", os.path.join(locations.vault, tiers.PROPOSALS)):
        try:
            if (status := os.stat(path)).st_size:
                states.append((status.st_size, status.st_mtime_ns))
        except OSError:
            continue
    return states
