"""Which version of a host is installed, and which of akw's hook events that version knows.

This matters because a host can ignore its whole settings file, the person's deny rules included, over one event that
it does not know. Its template gives the `oldest` version that akw supports, and `since` one that has each later event.
`obeys_gate_since` is the first version that asks whenever akw's hook says so, and so may have commands pre-approved.
"""

import re
import shutil
import subprocess

from akw import hosts
from akw.install import hooks

Version = tuple[int, ...]

_ANSWER_SECONDS = 10


def find(host_name: str) -> Version | None:
    """The host's version: what its program says, or else what its latest sessions ran. None if neither tells."""
    if "oldest" not in hooks.template(host_name):
        return None
    versioned = hosts.load_versioned(host_name)
    for program in versioned.programs():
        if version := _ask(program):
            return version
    recent = _recent(host_name)
    # A session from long ago is no reason to refuse: the host has probably been upgraded since.
    if not recent or min(recent) < oldest(host_name):
        return None
    return min(recent)


def oldest(host_name: str) -> Version:
    """The oldest version that akw supports."""
    return _parse(hooks.template(host_name).get("oldest", "")) or ()


def too_old(host_name: str, version: Version | None) -> str:
    """A sentence that says that akw does not support this version, or "" if it does."""
    if version is None or version >= oldest(host_name):
        return ""
    return f"{describe(host_name, version)} is too old: akw needs {as_text(oldest(host_name))} or later."


def later_events(host_name: str) -> dict[str, Version]:
    """The first version that knows each event which not every version does."""
    return {event: _parse(first) or () for event, first in hooks.template(host_name).get("since", {}).items()}


def unknown_events(host_name: str, version: Version | None) -> list[str]:
    """akw's events that this version does not know.

    One that was not found is taken for the oldest that akw supports, or for an older one that ran a recent session.
    """
    first_versions = later_events(host_name)
    if version is None and first_versions:
        version = min([oldest(host_name), *_recent(host_name)])
    return [event for event, first in first_versions.items() if (version or ()) < first]


def bar_to_approval(host_name: str, version: Version | None) -> str:
    """A sentence that says why no command may be pre-approved in this version, or "" if they may.

    For a version that was not found, any sign of an old one counts.
    """
    needed = _parse(hooks.template(host_name).get("obeys_gate_since", ""))
    if needed is None:
        return ""
    suspected = version or of_past_sessions(host_name)
    if suspected is None or suspected >= needed:
        return ""
    if message := too_old(host_name, suspected):
        return f"Its latest sessions ran an old version. {message}"
    return (
        f"{describe(host_name, suspected)} may run a pre-approved command when it should ask. "
        f"{as_text(needed)} and later do not."
    )


def of_past_sessions(host_name: str) -> Version | None:
    """The oldest version that ran one of the host's latest sessions."""
    return min(_recent(host_name), default=None)


def describe(host_name: str, version: Version) -> str:
    return f"{hosts.named(host_name).label} {as_text(version)}"


def as_text(version: Version) -> str:
    return ".".join(map(str, version))


def _recent(host_name: str) -> list[Version]:
    """The versions that wrote the host's latest sessions."""
    texts = hosts.load_versioned(host_name).recent_versions()
    return [version for text in texts if (version := _parse(text))]


def _ask(program: str) -> Version | None:
    path = shutil.which(program)
    if not path:
        return None
    try:
        ran = subprocess.run(
            [path, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return _parse(ran.stdout.decode(errors="replace"))


def _parse(text: str) -> Version | None:
    """The version that starts a line. One in the middle of a line may be a wrapper's, or that of an update on offer."""
    found = re.search(r"(?m)^v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})", text)
    return tuple(map(int, found.groups())) if found else None
