"""How `akw watch` is doing, for `akw doctor` and `akw status`."""

from akw.base import files, watch_state
from akw.base.locations import Locations
from akw.base.text import clean, count, shorten
from akw.base.watch_state import READY, STARTING
from akw.doctor.check import OK, WARNING, Check
from akw.install import older_watch

_NAME = "watch"
_CAUSE_CHARS = 300


def check(locations: Locations) -> Check:
    """Say whether a watch runs. One that failed is only a warning, since nothing depends on it."""
    if watch_state.is_older_running(locations):
        return Check(_NAME, WARNING, older_watch.FAULT, older_watch.remedy(locations))
    last = watch_state.last_launch(locations)
    if watch_state.is_running(locations):
        return Check(_NAME, OK, "starting" if last.stage == STARTING else "running")
    if not watch_state.is_allowed(locations):
        return Check(_NAME, OK, "off; `akw install --watch` makes prompts quicker")
    cause = _cause(locations)
    if last.stage == STARTING:
        fault = f"failed to start, {count(last.tries, 'time')} in a row"
    elif last.stage == READY and cause:
        fault = "ended with an error"
    else:
        return Check(_NAME, OK, "not running; the next session launches it")
    remedy = "Run `akw watch` to see the error. After `akw install --watch`, the next session tries again."
    return Check(_NAME, WARNING, f"{fault}: {cause}" if cause else fault, remedy)


def _cause(locations: Locations) -> str:
    """akw's own error in the watch's log, or else the last line of a traceback."""
    lines = files.read_text(locations.watch_log).strip().splitlines()
    errors = [line.removeprefix("Error: ") for line in lines if line.startswith("Error: ")]
    return shorten(clean((errors or lines)[-1]), _CAUSE_CHARS) if lines else ""
