"""Noticing that a sync would take away many pages, or put older ones in the place of newer ones."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from akw.base import clock, installation
from akw.base.errors import Refused
from akw.base.text import clean, count
from akw.capture import rollback
from akw.forget import kept_copies
from akw.journal import edits, notes
from akw.sync import disk, forgotten, rewritten
from akw.sync.disk import Listing
from akw.sync.git_remote import Repository
from akw.sync.moves import Arrivals
from akw.vault import starter, tiers, tombstones
from akw.vault.store import digest
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace

MANY = 10
"""To lose more files than this is a mass deletion in a vault of any size."""
SEVERAL = 3
"""This many matter if they are half of the pages, or if each went back to an earlier version."""

_PATHS_SHOWN = 10


class Stopped(Refused):
    """A sync that changed nothing, because a person must first say whether the pages are to go."""


@dataclass
class Losses:
    """What one side's changes would take from the other."""

    gone: set[str] = field(default_factory=set)
    """The files that were deleted or cut short. One that was moved, forgotten or purged is not among them."""
    older: set[str] = field(default_factory=set)
    """The files that are as they were at an earlier sync."""
    doubtful: set[str] = field(default_factory=set)
    """The files that seem to come from an older copy, in a version that was never shared."""
    needs_consent: bool = False

    @property
    def paths(self) -> list[str]:
        return sorted(self.gone | self.older | self.doubtful)


class Moment(NamedTuple):
    """A time, as history writes it and as the disk does."""

    stated: str
    nanoseconds: int


def now() -> Moment:
    return Moment(clock.now(), time.time_ns())


def note_sync(space: Workspace, moment: Moment) -> None:
    """Remember when the vault last agreed with the remote."""
    notes.put(space.journal, notes.LAST_SYNC, json.dumps(moment))


def describe(sent: Losses, received: Losses) -> str:
    """Tell a person what would be lost, and where."""
    parts = []
    if sent.needs_consent:
        parts.append(
            f"This would delete or set back {count(len(sent.paths), 'file')} on every other machine. "
            f"The vault here may be an older or incomplete copy.{_listed(sent.paths)}"
        )
    if received.needs_consent:
        files = count(len(received.paths), "file")
        parts.append(f"This would delete or empty {files} here, as another machine did.{_listed(received.paths)}")
    return "\n".join(parts)


def base_that_keeps(base: Listing, side: Listing, losses: Losses) -> Listing:
    """A base against which `side` has not made these changes, so that the other side's files win.

    A doubtful file gets no base. It then becomes a conflict, in which both versions are kept.
    """
    paths = set(losses.paths)
    kept = {path: blob for path, blob in base.items() if path not in paths}
    return kept | {path: side[path] for path in paths - losses.doubtful if path in side}


def base_that_keeps_tombstones(store: Repository, root: str, base: Listing, ours: Listing, theirs: Listing) -> Listing:
    """A base against which a tombstone that one side has lost comes back from the other."""
    for side, read in ((ours, _from_disk(root)), (theirs, _from_store(store, theirs))):
        changed = [path for path in base if path.startswith(tombstones.FOLDER) and side.get(path) != base[path]]
        was = _from_store(store, base)(changed)
        held = read([path for path in changed if path in side])
        lost = {path for path in changed if was[path].startswith(held.get(path, b"").rstrip(b"\0"))}
        base = base_that_keeps(base, side, Losses(gone=lost))
    return base


def is_cut_short(was: bytes, held: bytes) -> bool:
    """Whether a file is empty, or holds less than the first half of what it did, as a download that stopped does."""
    start = held.rstrip(b"\0")
    return 2 * len(start) < len(was) and was.startswith(start)


Reader = Callable[[Collection[str]], dict[str, bytes]]
"""Gives the content of some files, by path."""


class Survey:
    """Finds what each side has lost since `base`. It writes nothing."""

    def __init__(self, space: Workspace, store: Repository, base: Listing, ours: Listing, theirs: Listing) -> None:
        self._space = space
        self._root = space.locations.vault
        self._store = store
        self._base = base
        self._ours = ours
        self._theirs = theirs

    def received(self) -> Losses:
        """What their changes would take from this machine."""
        changed = self._changed(self._theirs)
        added = [path for path in changed if path not in self._base]
        at_stake = [path for path in changed if path in self._base and path in self._ours]
        gone = self._gone(at_stake, added, self._theirs, _from_store(self._store, self._theirs))
        return Losses(gone, needs_consent=_is_mass(gone, self._base))

    def sent(self, head: str, *, sessions: bool) -> Losses:
        """What this machine's changes would take from the others. `sessions` says whether session pages leave."""
        if not self._base:
            return Losses()
        base = self._base
        changed = [path for path in self._changed(self._ours) if sessions or not tiers.is_session(path)]
        changed = self._without_forgotten(changed)
        last_sync = Moment(*json.loads(notes.get(self._space.reader, notes.LAST_SYNC) or '["", 0]'))
        is_replaced = self._is_replaced(last_sync)
        by_hand = self._not_written_by_akw([path for path in changed if path in self._ours], last_sync)
        older = self._store.seen_before(head, {path: self._ours[path] for path in by_hand})
        if not is_replaced:  # A person may well move pages back to where they once were.
            left = {base[path] for path in changed if path not in self._ours}
            older = {path for path in older if path in base or self._ours[path] not in left}

        added = [path for path in changed if path not in base and path not in older]
        at_stake = [path for path in changed if path in base and path in self._theirs and path not in older]
        gone = self._gone(at_stake, added, self._ours, _from_disk(self._root))

        overwritten = [path for path in by_hand if path in base and not tiers.is_session(path)]
        copied_in = {
            path for path in overwritten if is_replaced or self._stat(path).st_mtime_ns < last_sync.nanoseconds
        }
        shared = [path for path in base if sessions or not tiers.is_session(path)]
        # Forgetting a session takes each proposal that it supported back to an earlier version.
        set_back = [path for path in older if path in base and not path.startswith(tiers.PROPOSALS)]
        losses = Losses(gone, older, doubtful=copied_in - older - gone)
        losses.needs_consent = (
            _is_mass(gone, shared)
            or len(set_back) >= SEVERAL
            or bool(copied_in)
            or (is_replaced and bool(losses.paths))
        )
        return losses

    def _changed(self, side: Listing) -> list[str]:
        """The files that one side changed and that now differ, without those that akw removes as a matter of course."""
        return [
            path
            for path in sorted(self._base.keys() | side.keys())
            if side.get(path) != self._base.get(path)
            and self._ours.get(path) != self._theirs.get(path)
            and not path.startswith((tiers.CONFLICTS, tombstones.FOLDER))
            and disk.is_shared(self._root, path)
        ]

    def _gone(self, paths: list[str], added: list[str], side: Listing, read: Reader) -> set[str]:
        """Those of these changed files that a side deleted or cut short."""
        was = _from_store(self._store, self._base)(paths)
        held = read([path for path in paths if path in side])
        gone = {path for path, data in held.items() if is_cut_short(was[path], data)}
        deleted = {path: was[path] for path in paths if path not in side}
        if deleted:
            left = {path: deleted[path] for path in unmoved(deleted, read(added))}
            new_paths = rewritten.renamed(self._known, left) if left else {}
            for path in left:
                if new_paths.get(path) not in side and not kept_copies.is_erased(self._known, path, was[path]):
                    gone.add(path)
        return gone

    @cached_property
    def _known(self) -> Tombstones:
        """What the tombstones will say once theirs have arrived."""
        ours = [path for path in self._ours if path.startswith(tombstones.FOLDER)]
        theirs = [path for path in self._theirs if path.startswith(tombstones.FOLDER)]
        contents = [*_from_disk(self._root)(ours).values(), *_from_store(self._store, self._theirs)(theirs).values()]
        return tombstones.from_files({*contents, *self._undone})

    @cached_property
    def _undone(self) -> list[bytes]:
        """The tombstones that are later than the vault."""
        return list(rollback.undone_tombstones(self._space.reader, self._root).values())

    def _without_forgotten(self, paths: list[str]) -> list[str]:
        """These files without those that are about to be removed here anyway, as forgotten or purged."""
        undone = tombstones.from_files(self._undone)
        if not (self._known.sessions or undone.stretches):
            return paths
        added = _from_disk(self._root)([path for path in paths if path in self._ours and path not in self._base])
        doomed = {
            path
            for path, data in added.items()
            if forgotten.is_forgotten(self._known, path, data) or kept_copies.is_erased(undone, path, data)
        }
        return [path for path in paths if path not in doomed]

    def _not_written_by_akw(self, paths: list[str], since: Moment) -> list[str]:
        """Those of these files whose content no command left there, as an undo does."""
        written = edits.hashes_since(self._space.reader, since.stated)
        return [path for path in paths if written.get(path) != digest(disk.read(self._root, path) or b"")]

    def _is_replaced(self, last_sync: Moment) -> bool:
        """Whether the vault is a copy that was put in place since: most files are new to the disk, yet unchanged."""
        if starter.MANIFEST in self._base and starter.MANIFEST not in self._ours:
            return True
        if not last_sync.nanoseconds:
            return False
        unchanged = [path for path, blob in self._ours.items() if self._base.get(path) == blob]
        copied = sum(self._stat(path).st_ctime_ns > last_sync.nanoseconds for path in unchanged)
        return 2 * copied > len(unchanged)

    def _stat(self, path: str) -> os.stat_result:
        return os.stat(os.path.join(self._root, path))


def unmoved(deleted: dict[str, bytes], added: dict[str, bytes]) -> list[str]:
    """Those of the deleted files that live on in none of the added ones."""
    arrivals = Arrivals(added.items())
    unmatched = [path for path, data in deleted.items() if not arrivals.target_of(path, data)]
    if not unmatched:
        return []
    # A page that was renamed may have changed too, as when its links followed other pages.
    identities = Counter(_identity(path, data) for path, data in added.items())
    left = []
    for path in unmatched:
        identity = _identity(path, deleted[path])
        if identity and identities[identity]:
            identities[identity] -= 1
        else:
            left.append(path)
    return left


def _identity(path: str, data: bytes) -> str:
    """What a page keeps through a rename: its id, its session's id, or else its first line."""
    if not path.endswith(".md"):
        return ""
    page = disk.as_page(path, data)
    session_id = page.get("session_id", "group_id") if tiers.is_session(path) else ""
    return page.get("id") or session_id or page.body.strip().partition("\n")[0]


def _is_mass(gone: set[str], shared: Collection[str]) -> bool:
    """Whether many files are gone, or several that are half of a person's own pages or of the curated ones."""
    if len(gone) < SEVERAL:
        return False
    if len(gone) > MANY:
        return True
    template = installation.shipped_folder("memory_template")
    own = {path for path in shared if not path.startswith("0_configs/") and not os.path.exists(template / path)}
    curated = {path for path in own if tiers.tier_of(path) in tiers.CURATED}
    return any(len(gone & pages) >= max(SEVERAL, len(pages) / 2) for pages in (own, curated))


def _from_disk(root: str) -> Reader:
    return lambda paths: {path: disk.read(root, path) or b"" for path in paths}


def _from_store(store: Repository, listing: Listing) -> Reader:
    def read(paths: Collection[str]) -> dict[str, bytes]:
        contents = store.blobs(listing[path] for path in paths)
        return {path: contents[listing[path]] for path in paths}

    return read


def _listed(paths: list[str]) -> str:
    lines = [clean(path) for path in paths[:_PATHS_SHOWN]]
    if len(paths) > _PATHS_SHOWN:
        lines.append(f"and {len(paths) - _PATHS_SHOWN:,} more")
    return "".join(f"\n  {line}" for line in lines)
