"""Errors that a person can act on. Each front end renders them in one place."""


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
