"""What a person decides about `akw watch`: whether sessions may launch it, and stopping it."""

import contextlib
import os
import signal
import sys

from akw.base import files, watch_state
from akw.base.errors import Refused, Unavailable
from akw.base.locations import Locations
from akw.base.watch_state import READY, STARTING
from akw.hosts import process
from akw.install import older_watch
from akw.workspace import Workspace

_CONSENT = b"A session start may launch `akw watch`. `akw install --no-watch` withdraws this.\n"
_ENDING_TIME = 3  # Seconds.


def require_may_allow(space: Workspace) -> None:
    """Raise unless the caller can let sessions launch the watch. No agent can, even as the curator."""
    if space.actor.is_agent:
        raise Refused(
            "Only you can let sessions launch `akw watch`, and this command was run by an agent.",
            hint="Run `akw install --watch` in a terminal of your own.",
        )
    if sys.platform == "win32":
        raise Unavailable("On Windows `akw watch` answers no hook, so no session launches it.", hint="Omit --watch.")


def allow(space: Workspace, *, dry_run: bool = False) -> list[str]:
    """Let a session start launch the watch. Returns what that changed."""
    require_may_allow(space)
    locations = space.locations
    changes = [] if watch_state.is_allowed(locations) else ["let a session start launch `akw watch`"]
    if not dry_run:
        locations.make(locations.data)
        files.write_atomic(locations.watch_consent, _CONSENT)
        if not watch_state.is_running(locations):
            watch_state.forget_launch(locations)
    return changes


def withdraw(locations: Locations, *, stop_any: bool = False, dry_run: bool = False) -> list[str]:
    """Take the consent back, and stop the watch that a session launched. Returns what that changed.

    With `stop_any`, one that was started by hand is stopped too.
    """
    changes = ["stopped sessions from launching `akw watch`"] if watch_state.is_allowed(locations) else []
    is_launched = watch_state.last_launch(locations).stage in (STARTING, READY)
    is_to_stop = (stop_any or is_launched) and watch_state.is_running(locations) and _own_pid(locations) is not None
    if not dry_run:
        files.remove(locations.watch_consent)
        if is_to_stop:
            stop(locations)
        watch_state.forget_launch(locations)
    return [*changes, "stopped `akw watch`"] if is_to_stop else changes


def stop(locations: Locations) -> bool:
    """End the watch, even a hung one, and wait until it is gone. Returns whether one was running."""
    if watch_state.is_older_running(locations):
        raise Unavailable(older_watch.FAULT, hint=older_watch.remedy(locations))
    was_running = watch_state.is_running(locations)
    if was_running and not any(_ends_on(locations, name) for name in ("SIGTERM", "SIGKILL")):
        raise Unavailable(
            "akw watch is running, but cannot be stopped from here.",
            hint="Another container or another machine started it. Stop it there.",
        )
    watch_state.forget_launch(locations)
    return was_running


def _ends_on(locations: Locations, signal_name: str) -> bool:
    """Send the watch a signal, and return whether it ended."""
    pid = _own_pid(locations)
    if pid is not None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, getattr(signal, signal_name, signal.SIGTERM))
    if watch_state.is_running(locations, wait=_ENDING_TIME):
        return pid is not None and _own_pid(locations) not in (pid, None)  # A session has launched the next already.
    files.remove(locations.socket)
    return True


def _own_pid(locations: Locations) -> int | None:
    """The id of the process that was noted as the watch, unless that id has since passed to another."""
    noted = files.read_text(locations.watch_process)
    pid = noted.rpartition("|")[0].rpartition("|")[2]
    return int(pid) if pid.isdecimal() and int(pid) and process.identify(int(pid)) == noted else None
