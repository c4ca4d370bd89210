"""What the data folder tells of `akw watch`: whether sessions may launch it, whether it runs, and how it last fared.

A watch holds its lock for as long as it lives, so only the lock says whether one runs. A hook loads this module.
"""

import json
import os

from akw.base import files, json_files
from akw.base.errors import Unavailable
from akw.base.locations import Locations

# How far the last watch that a session launched has come.
STARTING = "starting"
READY = "ready"
RESTING = "resting"
"""It ended after an idle hour or an upgrade, so a session that is still open may launch the next."""
STOPPED = "stopped"


class Launch:
    """The last watch that a session launched. `tries` counts the launches since one last became ready."""

    def __init__(self, stage: str = STOPPED, tries: int = 0, at: float = 0) -> None:
        self.stage = stage
        self.tries = tries
        self.at = at


def is_allowed(locations: Locations) -> bool:
    """Whether the person has run `akw install --watch`."""
    return os.path.isfile(locations.watch_consent)


def is_running(locations: Locations, *, wait: float = 0) -> bool:
    """Whether a watch is alive, and still is after `wait` seconds."""
    from akw.base.locks import locked

    if not os.path.exists(locations.watch_lock):
        return False
    try:
        with locked(locations.watch_lock, wait=wait, what="the socket"):
            return False
    except Unavailable:
        return True
    except OSError:  # A sandbox that may write nothing cannot try the lock.
        return os.path.exists(locations.socket)


def is_older_running(locations: Locations) -> bool:
    """Whether the watch is one from release 0.3.0, which outlives an upgrade. Later ones note their process."""
    if not is_running(locations):
        return False
    return not os.path.exists(locations.watch_process) and last_launch(locations).stage != STARTING


def last_launch(locations: Locations) -> Launch:
    """The last launch. A note that is missing or damaged tells of none."""
    note = json_files.read_note(locations.watch_launch)
    try:
        return Launch(str(note["stage"]), int(note["tries"]), float(note["at"]))
    except (KeyError, TypeError, ValueError):
        return Launch()


def note_launch(locations: Locations, launch: Launch) -> None:
    files.write_atomic(locations.watch_launch, json.dumps(vars(launch)).encode(), durable=False)


def forget_launch(locations: Locations) -> None:
    """Drop the last launch and its failure, so that the next session start, and no prompt, launches a watch."""
    files.remove(locations.watch_launch)
    files.remove(locations.watch_log)
