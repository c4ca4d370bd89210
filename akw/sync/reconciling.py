"""From three listings of the vault to what each file should now hold here."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from akw.base import files
from akw.base.locations import is_inside
from akw.curation import archive, conflicts
from akw.sync import merging
from akw.sync.repository import blob_id
from akw.vault import starter, tiers
from akw.vault.scan import every_file

MAX_FILE_BYTES = 50 << 20

Listing = dict[str, str]
"""Each file's blob id."""


@dataclass
class Incoming:
    writes: dict[str, bytes | None] = field(default_factory=dict)
    """In the order to make them, with None to delete. A copy comes before the page that it was taken from."""
    conflicts: list[str] = field(default_factory=list)


def is_shared(root: str, path: str) -> bool:
    """Whether sync may read and write it. Of hidden files only one is, so `.git` and `.obsidian` are out of reach."""
    if path != starter.MANIFEST and any(
        part.startswith(".") or not part for part in path.replace("\\", "/").split("/")
    ):
        return False
    full = os.path.join(root, path)
    is_plain = not os.path.lexists(full) or (os.path.isfile(full) and os.path.getsize(full) <= MAX_FILE_BYTES)
    return is_plain and not os.path.islink(full) and is_inside(full, root)


def read(root: str, path: str) -> bytes | None:
    return files.read_bytes(os.path.join(root, path))


def listing(root: str, remarks: list[str]) -> Listing:
    found = {}
    for path in (*every_file(root), starter.MANIFEST):
        if not is_shared(root, path):
            remarks.append(f"{path} is not shared: it is a link, or is larger than {MAX_FILE_BYTES >> 20} MiB.")
        elif (data := read(root, path)) is not None:
            found[path] = blob_id(data)
    return found


def incoming(
    root: str, base: Listing, ours: Listing, theirs: Listing, blobs: Callable[[Iterable[str]], dict[str, bytes]]
) -> Incoming:
    changed = sorted(
        x for x in base.keys() | theirs.keys() if theirs.get(x) not in (base.get(x), ours.get(x)) and is_shared(root, x)
    )
    held = blobs(each for path in changed for each in (base.get(path), theirs.get(path)) if each)
    result, is_pristine = Incoming(), starter.pristine(root)

    def settle(target: str, was: bytes | None, mine: bytes, yours: bytes) -> None:
        try:
            if was is None or not target.endswith(".md"):
                raise merging.Clash
            result.writes[target] = merging.merge(target, was, mine, yours)
        except merging.Clash:
            keep_aside(target, mine)
            result.writes[target] = yours  # It was shared first.

    def keep_aside(path: str, data: bytes) -> None:
        result.writes = {conflicts.copy_path(path, blob_id(data)): data} | result.writes
        result.conflicts.append(path)

    deletions = []
    for path in sorted(changed, key=lambda path: path not in theirs):
        was, yours = (held[each] if each else None for each in (base.get(path), theirs.get(path)))
        mine = read(root, path) if path in ours else None
        if ours.get(path) == base.get(path):
            deletions += [path] * (yours is None)
            result.writes |= {} if yours is None else {path: yours}
        elif mine is not None and yours is not None:
            if path == starter.MANIFEST or is_pristine(path, yours):
                continue
            if is_pristine(path, mine) or mine.replace(b"\r\n", b"\n") == yours.replace(b"\r\n", b"\n"):
                result.writes[path] = yours
            else:
                settle(path, b"" if was is None and path.startswith(tiers.PROJECTS) else was, mine, yours)
        elif mine is not None:  # They moved or deleted what we changed.
            new = {x: data for x, data in result.writes.items() if data is not None and x not in base and x not in ours}
            if target := _moved_to(path, was, new.items()):
                settle(target, was, mine, new[target])
            elif not tiers.is_session(path):
                keep_aside(path, mine)
            deletions += [path] * bool(target or not tiers.is_session(path))
        elif yours is not None:
            added = ((x, read(root, x) or b"") for x in ours.keys() - base.keys() - theirs.keys())
            if target := _moved_to(path, was, added):
                settle(target, was, read(root, target) or b"", yours)
            elif tiers.is_session(path):
                result.writes[path] = yours  # If it was forgotten, its tombstone takes it away again.
            else:
                keep_aside(path, yours)
    for path in (x for x in base.keys() - ours.keys() - theirs.keys() if x.startswith(tiers.PROPOSALS)):
        # Accepted on one machine and rejected on the other, it is no guidance until a person settles it.
        made = [(x, read(root, x) or b"") for x in ours.keys() - base.keys() - theirs.keys()]
        arrived = [(x, data) for x, data in result.writes.items() if data is not None and x not in base]
        targets = {target: dict(side)[target] for side in (made, arrived) if (target := _moved_to(path, None, side))}
        if any(target.startswith(tiers.REJECTIONS) for target in targets):
            for target in (target for target in targets if tiers.tier_of(target) in tiers.CURATED):
                keep_aside(target, targets[target])
                deletions.append(target)
    result.writes |= dict.fromkeys(deletions)
    return result


def _moved_to(path: str, was: bytes | None, added: Iterable[tuple[str, bytes]]) -> str | None:
    """A new file with the same content or name, or that says it was promoted from there."""
    name, marker = archive.draft_name(path), f'promoted_from: "{path}"'.encode(errors="replace")
    is_telling = name not in ("SKILL.md", "plan.md", "spec.md", "document.md", "ledger.md", "README.md")
    return next(
        (x for x, data in added if data == was or marker in data or (is_telling and archive.draft_name(x) == name)),
        None,
    )
