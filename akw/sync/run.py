"""`akw sync`: take in what others shared, then share what changed here. Each step can be repeated after a kill."""

import contextlib
import json
import os
import tempfile
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from akw.base import files, git, json_files
from akw.base.errors import Conflict, Invalid
from akw.base.locks import locked
from akw.base.text import clean, count
from akw.capture.catch_up import catch_up
from akw.journal import notes
from akw.pages import archive
from akw.projects import project_page
from akw.redaction.redact import redact
from akw.sync import disk, forgotten, incoming
from akw.sync.disk import Listing
from akw.sync.git_remote import Repository
from akw.sync.outgoing import changes, described, refuse_secrets
from akw.vault import tiers, tombstones
from akw.workspace import Workspace

_ATTEMPTS = 4


@dataclass
class Synced:
    remote: str
    sessions: bool
    dry_run: bool
    pulled: list[str] = field(default_factory=list)
    pushed: list[str] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    awaiting_confirmation: list[str] = field(default_factory=list)
    """Copies of forgotten sessions that a person edited."""


def sync(
    space: Workspace, remote: str | None, sessions: bool | None, *, dry_run: bool, announce: Callable[[str], None]
) -> Synced:
    """`announce` is told what will leave, before it does, the first time and whenever the choices change."""
    space.actor.require_curator("sync the vault")
    space.require_initialised()
    root, earlier = space.locations.vault, json_files.read_note(space.locations.sync_choices)
    is_repository = os.path.exists(os.path.join(root, ".git"))
    address = remote or earlier.get("remote") or (is_repository and git.output(root, "remote", "get-url", "origin"))
    if not isinstance(address, str) or not address:
        raise Invalid(
            "No remote is set.", hint="Make an empty private git repository, then run `akw sync --remote URL`."
        )
    address = os.path.abspath(local) if os.path.exists(local := os.path.expanduser(address)) else address
    choices = {"remote": address, "sessions": bool(earlier.get("sessions")) if sessions is None else sessions}
    if earlier.get("sessions") and sessions is False:
        space.remarks.append("Session drafts now stay here. Those that were shared before stay on the remote.")
    space.locations.make(space.locations.db)
    with (
        locked(os.path.join(space.locations.db, "sync.lock"), wait=space.wait, what="the remote"),
        contextlib.ExitStack() as stack,
    ):
        is_trial = dry_run and not is_repository
        store = Repository(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="akw-")) if is_trial else root, address
        )
        exchange = _Exchange(space, store, Synced(redact(address), bool(choices["sessions"]), dry_run))
        for attempt in range(1, _ATTEMPTS + 1):
            head = store.fetch()
            if not dry_run:
                files.write_atomic(space.locations.sync_choices, json.dumps({"format": 1} | choices).encode())
            try:
                exchange.run(
                    head, announce if attempt == 1 and not choices.items() <= earlier.items() else lambda _: None
                )
                break
            except Conflict:
                if attempt == _ATTEMPTS:
                    raise
        if not exchange.done.sessions and sessions is None and any(map(tiers.is_session, exchange.done.pulled)):
            space.remarks.append("Another machine shares its sessions. To share this one's too, add --sessions.")
        return exchange.done


class _Exchange:
    def __init__(self, space: Workspace, store: Repository, done: Synced) -> None:
        self._space, self._store, self.done, self._root = space, store, done, space.locations.vault

    def run(self, head: str, announce: Callable[[str], None]) -> None:
        space, store, done = self._space, self._store, self.done
        if done.dry_run:
            base, ours, theirs, _ = self._listings(head)
            planned = incoming.incoming(self._root, base, ours, theirs, store.blobs)
            done.pulled, done.conflicts = sorted(map(clean, planned.writes)), planned.conflicts
            published = project_page.unpublished(space, with_sessions=done.sessions)
            outgoing = changes(space, store, ours, theirs, {**published, **planned.writes}, sessions=done.sessions)
            if any(path.startswith(tombstones.FOLDER) for path in planned.writes):
                space.remarks.append("What another machine forgot would also be removed here, for good.")
        else:
            catch_up(space)
            with space.vault.change("Sync", by_rule=True):
                theirs = self._take_in(head)
                project_page.publish(space, with_sessions=done.sessions)
                ours = disk.listing(self._root, space.remarks)
                outgoing = changes(space, store, ours, theirs, {}, sessions=done.sessions)
                forgotten.note_edits(space, outgoing, theirs)
        announce(described(outgoing, done.remote, sessions=done.sessions))
        refuse_secrets(outgoing)
        if outgoing and not done.dry_run:
            store.set_base(head := store.push(head, outgoing, f"Sync {count(len(outgoing), 'file')}"))
        done.pushed = sorted(map(clean, outgoing))
        if head and not done.dry_run:
            store.show_as_checkout(head)

    def _listings(self, head: str) -> tuple[Listing, Listing, Listing, set[str]]:
        """The last shared state, ours and theirs, without the last result: their files that this disk cannot hold.

        Those are remembered, since a file that was never here must not count as deleted here.
        """
        space, store = self._space, self._store
        base = _without(store.tree(store.base(head)), self._left_out())
        ours, theirs = disk.listing(self._root, space.remarks), store.tree(head)
        reasons = disk.cannot_hold(self._root, base, ours, theirs)
        space.remarks += [f"{path} is left on the remote: {why}. Rename it there." for path, why in reasons.items()]
        return _without(base, reasons), ours, _without(theirs, reasons), set(reasons)

    def _left_out(self) -> list[str]:
        return list(json.loads(notes.get(self._space.reader, notes.SYNC_LEFT_OUT) or "[]"))

    def _take_in(self, head: str) -> Listing:
        """Returns their listing."""
        space, root, done = self._space, self._root, self.done
        base, ours, theirs, left_out = self._listings(head)
        if incoming.set_apart(space, base, ours, theirs, self._store.blobs):
            ours = disk.listing(root, space.remarks)
        notes.put(space.journal, notes.SYNC_LEFT_OUT, json.dumps([*left_out.union(self._left_out())]))
        planned = incoming.incoming(root, base, ours, theirs, self._store.blobs)
        # Tombstones come first: they say which of the other changes are moot, and which deletions must wait.
        first = {path: data for path, data in planned.writes.items() if path.startswith(tombstones.FOLDER)}
        disk.write(root, first, ours, ())
        known = tombstones.load(root)
        doomed = forgotten.pages_among(root, known, ours)
        edited = forgotten.edited_here(space, doomed, base)
        wanted = {
            path: data
            for path, data in planned.writes.items()
            if path not in doomed and not forgotten.is_forgotten(known, path, data)
        }
        disk.write(root, wanted, ours, self._store.scripts(head))
        done.forgotten += forgotten.carry_out(space, known, doomed, edited)
        if head:
            self._store.set_base(head)
        notes.put(space.journal, notes.SYNC_LEFT_OUT, json.dumps([*left_out]))
        done.pulled += sorted(map(clean, wanted))
        done.conflicts += [clean(path) for path in planned.conflicts if path not in doomed]
        done.awaiting_confirmation = sorted(edited)
        if wanted:
            archive.reconcile(space)
        project_page.adopt(space)
        return theirs


def _without(listing: Listing, paths: Collection[str]) -> Listing:
    return {path: blob for path, blob in listing.items() if path not in paths}
