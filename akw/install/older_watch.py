"""What to tell a person whose `akw watch` from release 0.3.0 has outlived the upgrade. akw never signals it."""

import glob
import os
from contextlib import suppress

from akw.base import watch_state
from akw.base.locations import Locations

FAULT = "An older `akw watch` is still running. It answers no search, and keeps this version's from starting."


def notice(locations: Locations) -> str:
    """The fault and its remedy, or "" if no such watch runs."""
    return f"{FAULT} {remedy(locations)}" if watch_state.is_older_running(locations) else ""


def remedy(locations: Locations) -> str:
    if pid := _holder_of(locations.watch_lock):
        return f"End it with `kill {pid}`, or stop its service."
    return "End it where you started it: with Ctrl-C, or by stopping its service."


def _holder_of(lock: str) -> int | None:
    """The one process that has this file open and locked. Only Linux tells."""
    holders = set()
    real_path = os.path.realpath(lock)
    for descriptor in glob.glob("/proc/[0-9]*/fd/*"):
        with suppress(OSError):  # The process has ended, or is another user's.
            if os.readlink(descriptor) == real_path and os.path.samefile(descriptor, lock) and _has_lock(descriptor):
                holders.add(int(descriptor.split("/")[2]))
    return holders.pop() if len(holders) == 1 else None


def _has_lock(descriptor: str) -> bool:
    with open(descriptor.replace("/fd/", "/fdinfo/"), "rb") as details:
        return any(line.startswith(b"lock:") for line in details)
