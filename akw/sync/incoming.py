"""From three listings of the vault to what each file should now hold here."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from akw.pages import archive
from akw.review import inbox_conflicts
from akw.sync import merge
from akw.sync.disk import Listing, Writes, as_page, is_shared, read
from akw.sync.git_remote import blob_id
from akw.vault import filenames, starter, tiers
from akw.work import plan_page
from akw.workspace import Workspace


@dataclass
class Incoming:
    writes: Writes
    """A copy comes before the page that it was taken from."""
    conflicts: list[str]


def incoming(
    root: str, base: Listing, ours: Listing, theirs: Listing, blobs: Callable[[Iterable[str]], dict[str, bytes]]
) -> Incoming:
    differing = (
        path for path in base.keys() | theirs.keys() if theirs.get(path) not in (base.get(path), ours.get(path))
    )
    # What they added comes first, so that a file that they deleted can be seen to have moved.
    changed = sorted((path for path in differing if is_shared(root, path)), key=lambda path: (path not in theirs, path))
    held = blobs(each for path in changed for each in (base.get(path), theirs.get(path)) if each)
    reconciler = _Reconciler(root, base, ours, theirs)
    for path in changed:
        reconciler.take(path, held.get(base.get(path, "")), held.get(theirs.get(path, "")))
    for path in sorted(base.keys() - ours.keys() - theirs.keys()):
        if path.startswith(tiers.PROPOSALS):
            reconciler.compare_decisions(path)
    return reconciler.finish()


class _Reconciler:
    def __init__(self, root: str, base: Listing, ours: Listing, theirs: Listing) -> None:
        self._root, self._base, self._ours, self._theirs = root, base, ours, theirs
        self._is_pristine = starter.pristine(root)
        self._copies: dict[str, bytes] = {}
        self._writes: dict[str, bytes] = {}
        self._deletions: list[str] = []
        self._conflicts: list[str] = []

    def finish(self) -> Incoming:
        return Incoming({**self._copies, **self._writes, **dict.fromkeys(self._deletions)}, self._conflicts)

    def take(self, path: str, was: bytes | None, yours: bytes | None) -> None:
        """A file that they changed, added or deleted."""
        if self._ours.get(path) == self._base.get(path):
            if yours is None:
                self._deletions.append(path)
            else:
                self._writes[path] = yours
            return
        mine = read(self._root, path) if path in self._ours else None
        if mine is not None and yours is not None:
            self._changed_on_both(path, was, mine, yours)
        elif mine is not None:
            self._gone_there(path, was, mine)
        elif yours is not None:
            self._gone_here(path, was, yours)

    def compare_decisions(self, proposal: str) -> None:
        """Accepted on one machine and rejected on the other, it is no guidance until a person settles it."""
        sides = (dict(self._added_here()), dict(self._added_there()))
        targets = {target: side[target] for side in sides if (target := _moved_to(proposal, None, side.items()))}
        if any(target.startswith(tiers.REJECTIONS) for target in targets):
            for target in (target for target in targets if tiers.tier_of(target) in tiers.CURATED):
                self._keep_aside(target, targets[target])
                self._deletions.append(target)

    def _changed_on_both(self, path: str, was: bytes | None, mine: bytes, yours: bytes) -> None:
        if path == starter.MANIFEST or self._is_pristine(path, yours):
            return
        if self._is_pristine(path, mine) or mine.replace(b"\r\n", b"\n") == yours.replace(b"\r\n", b"\n"):
            self._writes[path] = yours
        else:
            self._merge(path, b"" if was is None and path.startswith(tiers.PROJECTS) else was, mine, yours)

    def _gone_there(self, path: str, was: bytes | None, mine: bytes) -> None:
        if target := _moved_to(path, was, self._added_there()):
            self._merge(target, was, mine, self._writes[target])
        elif tiers.is_session(path):
            return
        else:
            self._keep_aside(path, mine)
        self._deletions.append(path)

    def _gone_here(self, path: str, was: bytes | None, yours: bytes) -> None:
        if target := _moved_to(path, was, self._added_here()):
            self._merge(target, was, read(self._root, target) or b"", yours)
        elif tiers.is_session(path):
            self._writes[path] = yours  # If it was forgotten, its tombstone takes it away again.
        else:
            self._keep_aside(path, yours)

    def _merge(self, path: str, was: bytes | None, mine: bytes, yours: bytes) -> None:
        try:
            if was is None or not path.endswith(".md"):
                raise merge.Clash
            self._writes[path] = merge.merge(path, was, mine, yours)
        except merge.Clash:
            self._keep_aside(path, mine)
            self._writes[path] = yours  # It was shared first.

    def _keep_aside(self, path: str, data: bytes) -> None:
        self._copies[inbox_conflicts.copy_path(path, blob_id(data))] = data
        self._conflicts.append(path)

    def _added_here(self) -> Iterator[tuple[str, bytes]]:
        added = sorted(self._ours.keys() - self._base.keys() - self._theirs.keys())
        return ((path, read(self._root, path) or b"") for path in added)

    def _added_there(self) -> Iterator[tuple[str, bytes]]:
        return (
            (path, data) for path, data in self._writes.items() if path not in self._base and path not in self._ours
        )


def _moved_to(path: str, was: bytes | None, added: Iterable[tuple[str, bytes]]) -> str | None:
    """A new file with the same content or name, or that says it was promoted from there."""
    name, marker = archive.draft_name(path), f'promoted_from: "{path}"'.encode(errors="replace")
    is_telling = name not in ("SKILL.md", "plan.md", "spec.md", "document.md", "ledger.md", "README.md")
    return next(
        (x for x, data in added if data == was or marker in data or (is_telling and archive.draft_name(x) == name)),
        None,
    )


def set_apart(
    space: Workspace, base: Listing, ours: Listing, theirs: Listing, blobs: Callable[[Iterable[str]], dict[str, bytes]]
) -> bool:
    """The one that was shared first keeps the name. Returns whether any of ours was renamed."""
    root, renamed = space.locations.vault, False
    made_on_both = [path for path in (ours.keys() & theirs.keys()) - base.keys() if _is_a_plan(path)]
    held = blobs(theirs[path] for path in made_on_both)
    for path in made_on_both:
        own_id, folder = as_page(path, read(root, path)).get("id"), path.rpartition("/")[0]
        if own_id and as_page(path, held[theirs[path]]).get("id") not in ("", own_id):
            target = f"{folder}-{filenames.slug(own_id)[-6:]}"
            os.rename(os.path.join(root, folder), os.path.join(root, target))
            with space.vault.change("Renamed a plan that another machine also has", by_rule=True) as change:
                change.set_properties(f"{target}/{plan_page.PLAN}", {"name": (name := target.rpartition("/")[2])})
            space.remarks.append(f"Another machine has a different plan at {folder}, so this one's is now {name}.")
            renamed = True
    return renamed


def _is_a_plan(path: str) -> bool:
    return path.startswith(tiers.WORK + "/") and path.endswith(f"/{plan_page.PLAN}") and path.count("/") == 3
