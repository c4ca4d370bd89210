"""Errors that a person can act on. Each front end renders them in one place."""

import errno
import sqlite3

from akw.base.text import clean, shorten

_FULL_HINT = "Free some space and try again. What was stored before is unharmed."
_READ_ONLY_HINT = "Check the permissions of the folder, and that its disk is not read-only."


class AkwError(Exception):
    """A sentence that names the cause, and a hint that names the next step."""

    def __init__(self, message: str, *, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint


class NotFound(AkwError):
    """The page, group or project does not exist."""


class Refused(AkwError):
    """The actor may not do this."""


class Conflict(AkwError):
    """Doing this would overwrite something."""


class Invalid(AkwError):
    """The input cannot be understood, or is past a stated limit."""


class Unavailable(AkwError):
    """A store is busy, read-only or damaged."""


def explain(error: Exception, read_only_hint: str = "") -> AkwError:
    """Turn any error into one that a person can act on.

    `read_only_hint` says how to allow a write in the caller's sandbox.
    """
    read_only_hint = read_only_hint or _READ_ONLY_HINT
    if isinstance(error, AkwError):
        return error
    if isinstance(error, OSError):
        return _explain_system(error, read_only_hint)
    if isinstance(error, sqlite3.Error):
        return _explain_journal(error, read_only_hint)
    from akw.redaction.redact import redact  # A search that goes well has no use for it.

    cause = shorten(redact(clean(f"{type(error).__name__}: {error}")), 300)
    return AkwError(f"akw failed unexpectedly ({cause}).", hint="Run it with AKW_DEBUG=1 to see where, and report it.")


def sqlite_code(error: BaseException) -> int:
    """An error's primary SQLite result code, without the extended part, or 0 if it has none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _explain_system(error: OSError, read_only_hint: str) -> Unavailable:
    cause = error.strerror or str(error)
    message = f"{cause}: {error.filename}." if error.filename else f"{cause}."
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        hint = _FULL_HINT
    elif error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        hint = read_only_hint
    else:
        hint = "Check the path, and try again."
    return Unavailable(clean(message), hint=hint)


def _explain_journal(error: sqlite3.Error, read_only_hint: str) -> Unavailable:
    hints = {
        sqlite3.SQLITE_READONLY: read_only_hint,
        sqlite3.SQLITE_CANTOPEN: read_only_hint,
        sqlite3.SQLITE_FULL: _FULL_HINT,
        sqlite3.SQLITE_BUSY: "Another process holds it. Try again shortly.",
    }
    return Unavailable(f"The journal cannot be used: {error}.", hint=hints.get(sqlite_code(error), "Run `akw doctor`."))
