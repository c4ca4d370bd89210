"""`akw sync`: take in what others shared, then share what changed here. Each step can be repeated after a kill."""

import contextlib
import json
import os
import re
import tempfile
from collections.abc import Callable, Iterator

from akw.base import files, git, json_files
from akw.base.errors import Conflict, Invalid
from akw.base.locks import locked
from akw.known_errors import learn
from akw.redaction.redact import redact
from akw.review import memory_page
from akw.sync.exchange import Answer, Exchange, Synced
from akw.sync.git_remote import Repository
from akw.vault import tiers, unshared
from akw.workspace import Workspace

_ATTEMPTS = 4


def sync(
    space: Workspace,
    remote: str | None,
    sessions: bool | None,
    *,
    dry_run: bool,
    announce: Callable[[str], None],
    answer: Answer | None = None,
    personal: bool | None = None,
) -> Synced:
    """Exchange changes with the remote. Where a choice is None, the last sync's choice holds.

    `announce` is told what will leave, before it does, the first time and whenever the choices change.
    Without an `answer`, a mass deletion raises `Stopped` before any page changes.
    """
    space.actor.require_curator("sync the vault")
    space.require_initialised()
    earlier = json_files.read_note(space.locations.sync_choices)
    address = _address(space.locations.vault, remote or earlier.get("remote"))
    shares_sessions = bool(earlier.get("sessions")) if sessions is None else sessions
    # Another remote may be a team's, so the choice to share personal pages is not carried over to it.
    shared_personal = earlier.get("personal") is True and earlier.get("remote") == address
    shares_personal = shared_personal if personal is None else personal
    choices = {"remote": address, "sessions": shares_sessions, "personal": shares_personal}
    are_choices_new = any(earlier.get(name, False) != choice for name, choice in choices.items())
    list_name = _list_name(earlier.get(unshared.LIST_NAME))
    choices[unshared.LIST_NAME] = list_name
    if earlier.get("sessions") and not shares_sessions:
        space.remarks.append("Session drafts now stay here. Those that were shared before stay on the remote.")

    done = Synced(redact(address), shares_sessions, dry_run, personal=shares_personal)
    with _open_repository(space, address, dry_run=dry_run) as store:
        exchange = Exchange(space, store, done, answer, list_name)
        for attempt in range(1, _ATTEMPTS + 1):
            head = store.fetch()
            if not dry_run:
                files.write_atomic(space.locations.sync_choices, json.dumps({"format": 1} | choices).encode())
            try:
                exchange.run(head, announce if are_choices_new and attempt == 1 else None)
                break
            except Conflict:  # Another machine pushed, or a file changed here, in the meantime.
                if attempt == _ATTEMPTS:
                    raise
    if not dry_run:
        learn.update(space)
        memory_page.take_in(space, done.pulled)
    if sessions is None and not shares_sessions and any(map(tiers.is_session, done.pulled)):
        space.remarks.append("Another machine shares its sessions. To share this one's too, add --sessions.")
    return done


def _list_name(earlier: object) -> str:
    """The name of this machine's list of unshared links. It is random, since two machines may have one name."""
    if isinstance(earlier, str) and re.fullmatch("[0-9a-f]{16}", earlier):
        return earlier
    return os.urandom(8).hex()


def _address(root: str, chosen: object) -> str:
    """The remote's address: the chosen one, or else the vault's `origin`. A folder's path is made absolute."""
    address = chosen
    if not address and _is_repository(root):
        address = git.output(root, "remote", "get-url", "origin")
    if not isinstance(address, str) or not address:
        raise Invalid(
            "No remote is set.", hint="Make an empty private git repository, then run `akw sync --remote URL`."
        )
    as_folder = os.path.expanduser(address)
    return os.path.abspath(as_folder) if os.path.exists(as_folder) else address


def _is_repository(root: str) -> bool:
    return os.path.exists(os.path.join(root, ".git"))


@contextlib.contextmanager
def _open_repository(space: Workspace, address: str, *, dry_run: bool) -> Iterator[Repository]:
    """The vault's repository, under the sync lock. A dry run must not create one, so it may get a temporary one."""
    space.locations.make(space.locations.db)
    with locked(space.locations.sync_lock, wait=space.wait, what="the remote"):
        root = space.locations.vault
        if dry_run and not _is_repository(root):
            with tempfile.TemporaryDirectory(prefix="akw-") as scratch:
                yield Repository(scratch, address, space.identity)
        else:
            yield Repository(root, address, space.identity)
