"""A scan of the sources that is kept until one of them changes, for a process that stays running.

The vault's follower writes a marker file to learn that it has had every event. Nothing may be written in a source, so
this asks Linux's inotify itself, which has queued an event by the time that a write returns. On other systems the
sources are scanned for every request.
"""

import contextlib
import ctypes
import os
import sys
import time
from collections.abc import Sequence

from akw.base.locations import Locations
from akw.base.source import Source
from akw.vault.scan import Scan, stamp_of
from akw.vault.source_scan import scan_sources

_TRUSTED_FOR = 300  # Seconds. No event tells of a write through a hard link, or from another machine.
_ANY_CHANGE = 0xFC6  # IN_MODIFY, IN_ATTRIB, and each kind of creation, deletion and move.
_EVENT_BYTES = 1 << 16


class SourceFollower:
    """Gives the sources' notes as they are now. Call it from one thread at a time."""

    def __init__(self, locations: Locations) -> None:
        self._locations = locations
        self._found = Scan()
        self._scanned_at = 0.0
        self._scanned_state: list[object] = []
        self._alarm: _Alarm | None = None

    def close(self) -> None:
        if self._alarm:
            self._alarm.close()
            self._alarm = None

    def current(self, sources: Sequence[Source]) -> Scan:
        """The notes, with every change that was made before this call. The revision rises with each."""
        # A folder may come back, or be replaced, with no event from the folders that are watched.
        state: list[object] = [(vars(source), stamp_of(source.folder, "")) for source in sources]
        is_old = time.monotonic() - self._scanned_at > _TRUSTED_FOR
        if state != self._scanned_state:
            self.close()  # This lets go of the folders of a source that was removed.
        if is_old or self._alarm is None or self._alarm.has_rung():
            self._scan_again(sources)
            self._scanned_state = state
        return self._found

    def _scan_again(self, sources: Sequence[Source]) -> None:
        if sources and not self._alarm and sys.platform == "linux":
            self._alarm = _Alarm()
        earlier = self._found
        self._found = scan_sources(self._locations, sources, self._alarm.watch if self._alarm else lambda _: None)
        self._scanned_at = time.monotonic()
        is_changed = self._found.stamps != earlier.stamps or not earlier.revision
        self._found.revision = earlier.revision + is_changed


class _Alarm:
    """Tells whether anything has changed in some folders."""

    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._is_deaf = self._descriptor < 0

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)

    def watch(self, folder: str) -> None:
        """Add a folder, without those below it."""
        if self._libc.inotify_add_watch(self._descriptor, os.fsencode(folder), _ANY_CHANGE) < 0:
            self._is_deaf |= os.access(folder, os.R_OK)  # The system's limit on watches is reached.

    def has_rung(self) -> bool:
        """Whether anything changed since the last call, or may have without this being told."""
        if self._is_deaf:
            return True
        has_rung = False
        with contextlib.suppress(BlockingIOError):
            while os.read(self._descriptor, _EVENT_BYTES):
                has_rung = True
        return has_rung
