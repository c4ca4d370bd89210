"""Launching `akw watch` from a hook, where the person has allowed that. The hook never waits for it."""

import contextlib
import os
import sys
import time

from akw.base import files, watch_state
from akw.base.locations import Locations
from akw.base.watch_state import RESTING, STARTING, Launch

LOCK_OPTION = "--inherited-lock"

_PAUSES = (0, 0, 60, 600, 3600)  # Seconds before the next launch, by the number in a row that never became ready.
# The watch serves every session, so it gets nothing that names a host, a project or a key.
_KEPT_VARIABLES = (
    *("HOME", "PATH", "USER", "LOGNAME", "TMPDIR", "TZ", "LANG", "LC_ALL", "LC_CTYPE", "XDG_CONFIG_HOME"),
    *("PYTHONHOME", "PYTHONPATH", "PYTHONUSERBASE", "LD_LIBRARY_PATH"),
)


def at_session_start(locations: Locations) -> None:
    """Launch a watch unless one runs, or the last ones failed a moment ago."""
    if sys.platform == "win32" or not watch_state.is_allowed(locations):
        return
    import fcntl

    # Most often another process has the lock. A folder that cannot be written is no fault of the hook's either.
    with contextlib.suppress(OSError), open(locations.watch_lock, "ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        last = watch_state.last_launch(locations)
        pause = _PAUSES[min(last.tries, len(_PAUSES) - 1)]
        if not last.at <= time.time() < last.at + pause:
            watch_state.note_launch(locations, Launch(STARTING, last.tries + 1, time.time()))
            _spawn(locations, lock.fileno())


def at_prompt(locations: Locations) -> None:
    """Bring the watch back for a session that has outlived it. One that was stopped or that failed stays away."""
    if watch_state.last_launch(locations).stage == RESTING:
        at_session_start(locations)


def note_process(locations: Locations, pid: int) -> None:
    """Note which process holds the lock, for `akw watch --stop`."""
    from akw.hosts import process

    files.write_atomic(locations.watch_process, process.identify(pid).encode(), durable=False)


def _spawn(locations: Locations, lock: int) -> None:
    """Start the process. It inherits the lock, so there is no moment at which another session could start one too."""
    import subprocess

    from akw.base import installation

    files.remove(locations.watch_process)
    environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    with open(locations.watch_log, "wb") as log:
        started = subprocess.Popen(
            [*installation.absolute_command(), "watch", LOCK_OPTION, str(lock)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=log,
            cwd="/",
            env=environment | {"AKW_DATA_DIR": locations.data},
            pass_fds=[lock],
            start_new_session=True,
        )
    note_process(locations, started.pid)
