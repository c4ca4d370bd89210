"""Who is at this machine, for approvals and sync. Nothing checks a name: it is a label, and grants nothing."""

import contextlib
import getpass
import os
import platform
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from akw.base import git
from akw.base.errors import Unavailable
from akw.base.settings import Settings
from akw.base.text import clean, shorten

_NAME_CHARS = 60
_WORD_CATEGORIES = "LNM"  # Unicode's letters, numbers and marks.
_PUNCTUATION = ".,'’-_@()+&"


class Identity(NamedTuple):
    """A person and their machine. Either is "" where it is not known."""

    person: str = ""
    machine: str = ""

    def __str__(self) -> str:
        person = self.person or "someone"
        return f"{person} on {self.machine}" if self.machine else person


def here(settings: Settings, folders: Iterable[str]) -> Identity:
    """The settings' names, or else git's `user.name` in the first of `folders` to give one, or else the login name."""
    person = as_name(settings.person) or _git_name(folders) or _login_name()
    machine = as_name(settings.machine) or as_name(platform.node().partition(".")[0])
    return Identity(person, machine)


def as_name(text: str, limit: int = _NAME_CHARS) -> str:
    """A name as one short line, without anything that a terminal, YAML, Markdown or git would act on."""
    kept = (char if _suits_a_name(char) else " " for char in clean(text[: limit * 8]))
    return shorten("".join(kept), limit) if any(map(str.isalnum, text)) else ""


def _suits_a_name(char: str) -> bool:
    return unicodedata.category(char)[0] in _WORD_CATEGORIES or char in _PUNCTUATION


def _git_name(folders: Iterable[str]) -> str:
    for folder in filter(os.path.isdir, folders):
        with contextlib.suppress(Unavailable, OSError):
            if name := as_name(git.output(folder, "config", "--get", "user.name")):
                return name
    return ""


def _login_name() -> str:
    try:
        return as_name(getpass.getuser())
    except (KeyError, OSError, ImportError):  # A container's user may have no name.
        return ""
