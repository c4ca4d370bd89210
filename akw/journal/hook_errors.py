"""The trace that a failed hook leaves. It is a plain file, since the journal may be what failed."""

import json
import os
import re
from binascii import crc32

from akw.base import clock, files
from akw.base.errors import AkwError
from akw.base.locations import Locations
from akw.base.text import clean, shorten
from akw.redaction.redact import redact

_MAX_BYTES = 200_000
# Release 0.3.0 logged this for each event that Cursor sent to Claude Code's hook. Claude Code's start with a capital.
_FALSE_ALARM = r"The event '[a-z]\w*' is unknown\."


class Failure:
    """One failure of a hook: when it was, whose hook it was, and what went wrong."""

    def __init__(self, at: str, host: str, error: str) -> None:
        self.at = at
        self.host = host
        self.error = error


def record(locations: Locations, host: str, error: BaseException) -> None:
    """Note a failure, and never raise. Where the data folder cannot be written, it goes to the temporary folder."""
    cause = error.message if isinstance(error, AkwError) else f"{type(error).__name__}: {error}"
    line = json.dumps({"at": clock.now(), "host": _fit_to_store(host), "error": _fit_to_store(cause)}).encode() + b"\n"
    try:
        locations.make(locations.db)
        _append(locations.failures, line)
    except OSError:
        try:
            _append(_fallback(locations), line)
        except OSError:
            pass


def recent(locations: Locations, after: str = "") -> list[Failure]:
    """The failures of the last week that are later than `after`, oldest first."""
    since = max(after, clock.ago(days=7))
    found = []
    for path in _own_logs(locations):
        for line in (files.read_bytes(path) or b"").splitlines():
            try:
                found.append(Failure(**{key: str(value) for key, value in json.loads(line).items()}))
            except (ValueError, TypeError, AttributeError):
                continue  # A line cut short by a full disk.
    found = [failure for failure in found if failure.host != "claude" or not re.fullmatch(_FALSE_ALARM, failure.error)]
    return sorted((failure for failure in found if failure.at > since), key=lambda failure: failure.at)


def clear(locations: Locations) -> None:
    """Delete the record of every failure."""
    for path in _own_logs(locations):
        files.remove(path)


def _fit_to_store(text: str) -> str:
    return shorten(redact(clean(text)), 300)


def _append(path: str, line: bytes) -> None:
    """Add a line to a log, which starts afresh once it is too long. A link or a pipe in its place is not used."""
    flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with open(os.open(path, flags, 0o600), "ab") as log:
        if log.tell() > _MAX_BYTES:
            log.truncate(0)
        log.write(line)


def _fallback(locations: Locations) -> str:
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return os.path.join(folder, f"akw-hook-failures-{crc32(os.fsencode(locations.data)):08x}.jsonl")


def _own_logs(locations: Locations) -> list[str]:
    """The logs that exist.

    Anyone can write to the temporary folder, and failures are shown to the agent, so the owner is checked there.
    """
    logs = [locations.failures] if os.path.isfile(locations.failures) else []
    fallback = _fallback(locations)
    if os.path.isfile(fallback) and (not hasattr(os, "getuid") or os.lstat(fallback).st_uid == os.getuid()):
        logs.append(fallback)
    return logs
