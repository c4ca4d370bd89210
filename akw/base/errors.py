"""Errors that a person can act on. Each front end renders them in one place."""

import errno
import sqlite3

from akw.base.text import clean, shorten
from akw.redaction.redact import redact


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


_FULL_HINT = "Free some space and try again. What was stored before is unharmed."


def explain(error: Exception, read_only_hint: str = "") -> AkwError:
    """`read_only_hint` says how to allow a write in the caller's sandbox."""
    read_only_hint = read_only_hint or "Check the permissions of the folder, and that its disk is not read-only."
    if isinstance(error, AkwError):
        return error
    if isinstance(error, OSError):
        message = f"{error.strerror or error}: {error.filename}." if error.filename else f"{error.strerror or error}."
        hints = {errno.ENOSPC: _FULL_HINT, errno.EDQUOT: _FULL_HINT}
        hints |= dict.fromkeys((errno.EROFS, errno.EACCES, errno.EPERM), read_only_hint)
        return Unavailable(clean(message), hint=hints.get(error.errno or 0, "Check the path, and try again."))
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        hints = dict.fromkeys((sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN), read_only_hint)
        hints |= {sqlite3.SQLITE_FULL: _FULL_HINT, sqlite3.SQLITE_BUSY: "Another process holds it. Try again shortly."}
        return Unavailable(f"The journal cannot be used: {error}.", hint=hints.get(code, "Run `akw doctor`."))
    cause = shorten(redact(clean(f"{type(error).__name__}: {error}")), 300)
    return AkwError(f"akw failed unexpectedly ({cause}).", hint="Run it with AKW_DEBUG=1 to see where, and report it.")
