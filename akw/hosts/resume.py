"""The shell command that takes a recorded session up again in its host."""

import os
import re

from akw import hosts
from akw.base.installation import shell_words

THEN = " && "
"""What stands between the change of folder and the host's own command."""

_USABLE_ID = re.compile(r"[^-\[][^\[]*")  # A host would take a leading dash for an option. A bracket is a redaction.


def command(host_name: str, session_id: str, folder: str, here: str = "", prefix: str = "") -> str | None:
    """The command for a session that was started in `folder`, to be run in `here`. None if its host has none.

    Hosts look a session up by its folder, so the command goes there first, unless that folder is gone. `prefix` chooses
    the host's profile.
    """
    template = next((host.resume for host in hosts.TABLE if host.name == host_name), "")
    if not template or not _USABLE_ID.fullmatch(session_id) or not session_id.isprintable():
        return None
    resume = prefix + template.replace("{id}", shell_words([session_id]))
    if not _is_reachable(folder) or (here and os.path.realpath(here) == os.path.realpath(folder)):
        return resume
    return shell_words(["cd", folder]) + THEN + resume


def _is_reachable(folder: str) -> bool:
    """Whether a folder is on this machine, under a name that can be shown and pasted."""
    return os.path.isabs(folder) and folder.isprintable() and os.path.isdir(folder)
