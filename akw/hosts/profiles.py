"""Profiles: a host's configuration folders that are used side by side, each chosen by a variable.

A host's modules answer for the profile of the caller's shell. Inside `with profile.chosen()`, they answer for that one.
"""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from akw import hosts

_CHOSEN: "ContextVar[Profile | None]" = ContextVar("profile", default=None)


@dataclass(frozen=True)
class Profile:
    """One configuration of a host. A host that has no profiles has just the default one."""

    host: str
    value: str = ""
    """The folder that the host's variable names for it, or "" for the default profile."""

    @contextmanager
    def chosen(self) -> Iterator[None]:
        token = _CHOSEN.set(self)
        try:
            yield
        finally:
            _CHOSEN.reset(token)

    @property
    def folder(self) -> str:
        with self.chosen():
            return hosts.load_setup(self.host).folder()

    @property
    def real_folder(self) -> str:
        """What is the same for two spellings of one profile."""
        return os.path.realpath(self.folder)

    @property
    def is_default(self) -> bool:
        return not self.value or self.real_folder == Profile(self.host).real_folder

    @property
    def command_prefix(self) -> str:
        """What makes a command in the caller's shell use this profile."""
        name = variable(self.host)
        if self.value:
            return f"{name}={shlex.quote(self.value)} "
        return f"env -u {name} " if name and os.environ.get(name) else ""

    def title(self, subject: str) -> str:
        """A heading for something of this profile's, such as `claude hooks (/home/user/.claude-work)`."""
        return f"{self.host} {subject}" if self.is_default else f"{self.host} {subject} ({self.folder})"


def variable(host_name: str) -> str:
    """The variable that chooses a host's profile, or "" if akw knows of none."""
    if host_name not in hosts.names_with(hosts.SETUP):
        return ""
    return getattr(hosts.load_setup(host_name), "PROFILE_VARIABLE", "")


def current(host_name: str) -> Profile:
    """The profile that is chosen, or else the one of the caller's shell."""
    chosen = _CHOSEN.get()
    if chosen and chosen.host == host_name:
        return chosen
    name = variable(host_name)
    value = os.environ.get(name) if name else ""
    return Profile(host_name, os.path.abspath(os.path.expanduser(value)) if value else "")
