"""When a running `akw watch` ends by itself."""

import os
import signal
import threading
import time

from akw.base import installation, watch_state
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.base.watch_state import READY, RESTING, Launch
from akw.watch import client

_IDLE_TIME = 3600  # Seconds.

_told_to_end = threading.Event()


def end_on_signals() -> None:
    """Let Ctrl-C and SIGTERM interrupt the watch. That is noted too, since DuckDB turns it into an ordinary error."""

    def end(*_: object) -> None:
        _told_to_end.set()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, end)
    signal.signal(signal.SIGTERM, end)


class Lifetime:
    """The life of one watch. `is_launched` says that a session started it, and not a person or a service."""

    def __init__(self, locations: Locations, *, is_launched: bool) -> None:
        self._locations = locations
        self._is_launched = is_launched
        # install.sh swaps the command, and leaves this code where it is. uv and pipx replace both.
        self._installed = {path: _version_of(path) for path in (installation.absolute_command()[0], client.__file__)}
        self._lock = _inode_of(locations.watch_lock)
        self._used_at = time.time()  # The wall clock, so that a laptop's sleep counts.

    @property
    def has_lock(self) -> bool:
        """False once the data folder is deleted or replaced. What is there then belongs to the next watch."""
        return _inode_of(self._locations.watch_lock) == self._lock

    def note_ready(self) -> None:
        self.note_use()
        self._note(READY)

    def note_use(self) -> None:
        self._used_at = time.time()

    def is_over(self) -> bool:
        """Whether the watch should end now. One that no session will bring back raises after an upgrade."""
        if _told_to_end.is_set() or not self.has_lock:
            return True
        is_replaced = any(_version_of(path) != version for path, version in self._installed.items())
        if not self._is_launched:
            if is_replaced:  # As a failure, this makes a service manager start the new version.
                raise Unavailable("akw was upgraded or removed, so this watch has ended.", hint="Start it again.")
            return False
        if is_replaced or time.time() - self._used_at > _IDLE_TIME:
            self._note(RESTING)
            return True
        return not watch_state.is_allowed(self._locations)

    def _note(self, stage: str) -> None:
        if self._is_launched:
            watch_state.note_launch(self._locations, Launch(stage, at=time.time()))


def _inode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _version_of(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
