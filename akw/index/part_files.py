"""The files in the index's folder: naming, listing and deleting them. None of this needs DuckDB."""

import os
import time

from akw.base import files, watch_state
from akw.base.locations import Locations

FORMAT = 17
"""The version of the parts. Raise it with any change to the tables, the analyser, the passages or the entries."""

_SUFFIX = f".v{FORMAT}.duckdb"
_ABANDONED_AFTER = 3600  # Seconds.


def listed(folder: str) -> list[str]:
    """The names of the parts of this format, oldest first."""
    try:
        return sorted(name for name in os.listdir(folder) if name.endswith(_SUFFIX))
    except OSError:
        return []


def new_name() -> str:
    """A name for a new part, which sorts after those of older ones."""
    return f"{time.time_ns():020}-{os.urandom(4).hex()}{_SUFFIX}"


def remove(folder: str, name: str) -> None:
    """Delete a part if that is possible. One that stays, as on Windows while it is open, only repeats a newer one."""
    try:
        files.remove(os.path.join(folder, name))
    except OSError:
        pass


def remove_all(folder: str) -> None:
    """Delete the whole index, and with it every word of a page that is gone."""
    import shutil

    if not os.path.isdir(folder):
        return
    for entry in os.scandir(folder):
        if entry.name.endswith(".duckdb") or entry.name.startswith(("vectors-", "errors.", "rules.")):
            remove(folder, entry.name)
        elif entry.name.startswith("build-"):
            shutil.rmtree(entry.path, ignore_errors=True)
        elif entry.is_dir(follow_symlinks=False):  # The pages' parts, and the sources'.
            remove_all(entry.path)


def sweep(folder: str) -> None:
    """Delete parts of other formats, and what a killed build left."""
    import shutil

    for entry in os.scandir(folder):
        try:
            if entry.name.endswith(".duckdb") and not entry.name.endswith(_SUFFIX):
                remove(folder, entry.name)
            elif entry.name.startswith("build-") and time.time() - entry.stat().st_mtime > _ABANDONED_AFTER:
                shutil.rmtree(entry.path)
        except OSError:
            continue


def sweep_older(locations: Locations) -> None:
    """Delete the parts of release 0.3.0, unless its watch still runs and would build them again.

    They lie in the index's own folder, where that watch deletes every other part. So today's are in folders below it.
    """
    has_any = any(name.endswith(".duckdb") or name.startswith("build-") for name in os.listdir(locations.index))
    if has_any and not watch_state.is_older_running(locations):
        sweep(locations.index)
