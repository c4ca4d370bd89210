"""What a sync takes in: from three listings of the vault to what each file should now hold here.

`base` lists the last state that both sides had, `ours` this machine's and `theirs` the remote's. One file's content in
those three is `was`, `mine` and `yours`.
"""

import contextlib
import os
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from akw.capture.drafts import is_as_composed
from akw.sync import disk, merge
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import Repository, blob_id
from akw.sync.moves import Arrivals
from akw.sync.rewritten import Rewritten
from akw.vault import filenames, starter, tiers
from akw.work import plan_page
from akw.workspace import Workspace


class KeptAside(NamedTuple):
    """A version that lost its place in a conflict."""

    page: str
    copy: str
    is_ours: bool
    their_path: str
    """The path at which the remote's history has their change."""


@dataclass
class Incoming:
    writes: Writes
    """What to write here. A copy that is kept aside comes before the page that it was taken from."""
    conflicts: list[KeptAside]


def plan(
    root: str,
    store: Repository | Rewritten,
    base: Listing,
    ours: Listing,
    theirs: Listing,
    personal: Collection[str] = (),
) -> Incoming:
    """Work out the writes that bring their changes here, merged with ours. It writes nothing.

    Their changes never delete or replace the `personal` files.
    """
    changed = []
    for path in base.keys() | theirs.keys():
        is_news = theirs.get(path) not in (base.get(path), ours.get(path))
        if is_news and disk.is_shared(root, path):
            changed.append(path)
    # What they added comes first, so that a file that they deleted can be seen to have moved.
    changed.sort(key=lambda path: (path not in theirs, path))

    base_blobs = [base[path] for path in changed if path in base]
    their_blobs = [theirs[path] for path in changed if path in theirs]
    contents = store.blobs(base_blobs + their_blobs)
    reconciler = _Reconciler(root, base, ours, theirs, personal)
    for path in changed:
        was = contents[base[path]] if path in base else None
        yours = contents[theirs[path]] if path in theirs else None
        reconciler.take_in(path, was, yours)
    for path in sorted(base.keys() - ours.keys() - theirs.keys()):
        if path.startswith(tiers.PROPOSALS):
            reconciler.compare_decisions(path)
    return reconciler.result()


def rename_clashing_plans(space: Workspace, store: Repository, base: Listing, ours: Listing, theirs: Listing) -> bool:
    """Rename each new plan of ours that has the name of a different one of theirs. Returns whether any was renamed.

    The plan that was shared first keeps the name.
    """
    root = space.locations.vault
    made_on_both = [path for path in (ours.keys() & theirs.keys()) - base.keys() if _is_a_plan(path)]
    contents = store.blobs(theirs[path] for path in made_on_both)
    any_renamed = False
    for path in made_on_both:
        our_id = disk.as_page(path, disk.read(root, path)).get("id")
        their_id = disk.as_page(path, contents[theirs[path]]).get("id")
        if our_id and their_id and our_id != their_id:
            _rename_plan(space, path.rpartition("/")[0], our_id)
            any_renamed = True
    return any_renamed


def _is_a_plan(path: str) -> bool:
    return path.startswith(tiers.WORK + "/") and path.endswith(f"/{plan_page.PLAN}") and path.count("/") == 3


def _rename_plan(space: Workspace, folder: str, plan_id: str) -> None:
    """Add the end of a plan's id to its name."""
    root = space.locations.vault
    new_folder = f"{folder}-{filenames.slug(plan_id)[-6:]}"
    new_name = new_folder.rpartition("/")[2]
    os.rename(os.path.join(root, folder), os.path.join(root, new_folder))
    with space.vault.change("Renamed a plan that another machine also has", by_rule=True) as change:
        change.set_properties(f"{new_folder}/{plan_page.PLAN}", {"name": new_name})
    space.remarks.append(f"Another machine has a different plan at {folder}, so this one's is now {new_name}.")


class _Reconciler:
    """Gathers the writes for their changes, one file at a time."""

    def __init__(self, root: str, base: Listing, ours: Listing, theirs: Listing, personal: Collection[str]) -> None:
        self._root = root
        self._personal = personal
        self._base = base
        self._ours = ours
        self._theirs = theirs
        self._is_pristine = starter.pristine(root)
        self._copies: dict[str, bytes] = {}
        self._writes: dict[str, bytes] = {}
        self._deletions: list[str] = []
        self._conflicts: list[KeptAside] = []

    def result(self) -> Incoming:
        deletions = dict.fromkeys(self._deletions, None)
        return Incoming({**self._copies, **self._writes, **deletions}, self._conflicts)

    def take_in(self, path: str, was: bytes | None, yours: bytes | None) -> None:
        """Decide what becomes of a file that they changed, added or deleted."""
        is_unchanged_here = self._ours.get(path) == self._base.get(path)
        if is_unchanged_here and path not in self._personal:
            if yours is None:
                self._deletions.append(path)
            else:
                self._writes[path] = yours
            return
        mine = disk.read(self._root, path) if path in self._ours else None
        if mine is not None and yours is not None:
            self._changed_on_both(path, was, mine, yours)
        elif mine is not None:
            self._gone_there(path, was, mine)
        elif yours is not None:
            self._gone_here(path, was, yours)

    def compare_decisions(self, proposal: str) -> None:
        """Set aside a proposal that one machine accepted and the other rejected, so that a person settles it."""
        outcomes = {}
        if target := self._added_here.target_of(proposal, None):
            outcomes[target] = disk.read(self._root, target) or b""
        if target := self._added_there.target_of(proposal, None):
            outcomes[target] = self._writes[target]
        if not any(target.startswith(tiers.REJECTIONS) for target in outcomes):
            return
        for target, data in outcomes.items():
            if tiers.tier_of(target) in tiers.CURATED and target not in self._personal:
                self._keep_aside(target, data, is_ours=target in self._ours, their_path=proposal)
                self._deletions.append(target)

    def _changed_on_both(self, path: str, was: bytes | None, mine: bytes, yours: bytes) -> None:
        if path == starter.MANIFEST or self._is_pristine(path, yours):
            return
        differs_only_in_line_ends = mine.replace(b"\r\n", b"\n") == yours.replace(b"\r\n", b"\n")
        if self._is_pristine(path, mine) or differs_only_in_line_ends or merge.differ_only_in_approver(mine, yours):
            self._writes[path] = yours
            return
        if tiers.is_session(path) and is_as_composed(mine.decode(errors="replace"), yours.decode(errors="replace")):
            self._writes[path] = yours  # Both machines imported the session, each in its own time zone.
            return
        if was is None and path.startswith(tiers.PROJECTS):
            was = b""  # Each machine may make a project's page, and the two still merge.
        self._merge(path, was, mine, yours)

    def _gone_there(self, path: str, was: bytes | None, mine: bytes) -> None:
        """We changed a file that they moved or deleted."""
        if path in self._personal:
            return
        if target := self._added_there.target_of(path, was):
            self._merge(target, was, mine, self._writes[target])
            self._deletions.append(path)
        elif not tiers.is_session(path):
            self._keep_aside(path, mine, is_ours=True)
            self._deletions.append(path)

    def _gone_here(self, path: str, was: bytes | None, yours: bytes) -> None:
        """They changed a file that we moved or deleted."""
        if target := self._added_here.target_of(path, was):
            self._merge(target, was, disk.read(self._root, target) or b"", yours, their_path=path)
        elif tiers.is_session(path):
            self._writes[path] = yours  # If it was forgotten, its tombstone takes it away again.
        else:
            self._keep_aside(path, yours, is_ours=False)

    def _merge(self, path: str, was: bytes | None, mine: bytes, yours: bytes, their_path: str = "") -> None:
        """Merge two versions of a page. Where that cannot be done, theirs stays in place and ours is kept aside."""
        if was is not None and path.endswith(".md"):
            with contextlib.suppress(merge.Clash):
                self._writes[path] = merge.merge(path, was, mine, yours)
                return
        if path in self._personal:
            self._keep_aside(path, yours, is_ours=False, their_path=their_path)
            return
        self._keep_aside(path, mine, is_ours=True, their_path=their_path)
        self._writes[path] = yours  # It was shared first.

    def _keep_aside(self, path: str, data: bytes, *, is_ours: bool, their_path: str = "") -> None:
        """Keep a version as a conflict copy, which the inbox shows."""
        copy = filenames.conflict_copy_path(path, blob_id(data))
        self._copies[copy] = data
        self._conflicts.append(KeptAside(path, copy, is_ours, their_path or path))

    @cached_property
    def _added_here(self) -> Arrivals:
        paths = sorted(self._ours.keys() - self._base.keys() - self._theirs.keys())
        return Arrivals((path, disk.read(self._root, path) or b"") for path in paths)

    @cached_property
    def _added_there(self) -> Arrivals:
        """It is first used for a file that they deleted, by when all that they added has been taken in."""
        paths = sorted(self._writes.keys() - self._base.keys() - self._ours.keys())
        return Arrivals((path, self._writes[path]) for path in paths)
