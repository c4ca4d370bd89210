"""Which recorded edits belong to a page, though people edit, rename and replace files without akw.

Nothing notes what happens on disk. So each edit's result is compared with what was found next: by the following edit,
or in the file as it is now.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from akw.base.errors import AkwError
from akw.base.text import clean
from akw.journal import edits
from akw.journal.edits import Edit
from akw.markdown.page import Page, Unreadable, page_from_bytes
from akw.vault import tiers
from akw.vault.store import digest
from akw.workspace import Workspace

EDITED, RENAMED, RENAMED_AND_EDITED = "Edited", "Renamed", "Renamed and edited"
RESTORED, GONE = "Restored", "Renamed or deleted"

_COMPARED_CHARS = 50_000
_MAX_COMPARED_PAGES = 200
_MAX_EDITS_SEARCHED = 3_000
_FEW_WORDS = 8
_SHARED_IF_EDITED = 0.4  # Of the shorter text.
_SHARED_IF_RENAMED = 0.6  # Of the longer text, since nothing else ties the two together.


@dataclass(frozen=True)
class Step:
    edit: Edit
    afterwards: str
    """What then happened to the page outside akw, such as EDITED, or ""."""


class _Version:
    """A page at one time. History may have only its hash, or nothing."""

    def __init__(self, path: str, data: bytes | None, hashes: set[str] | None = None) -> None:
        self.path = path
        self.data = data
        self.hashes = (hashes or set()) | ({digest(data)} if data is not None else set())

    @cached_property
    def page(self) -> Page | None:
        try:
            return None if self.data is None else page_from_bytes(self.path, self.data)
        except Unreadable:
            return None

    @cached_property
    def phrases(self) -> set[tuple[str, str]]:
        """Each pair of neighbouring words. Unrelated texts share many words, but few pairs."""
        body = self.page.body[:_COMPARED_CHARS] if self.page else ""
        return set(pairwise(re.findall(r"[\u3000-\u9fff]|\w+", body.casefold())))

    def shares(self, other: "_Version") -> tuple[float, float]:
        """How much of the shorter text is in both, and how much of the longer."""
        shared = len(self.phrases & other.phrases)
        shorter, longer = sorted([len(self.phrases), len(other.phrases)])
        return (shared / shorter, shared / longer) if shared else (0, 0)

    def has_title_of(self, other: "_Version") -> bool:
        """Whether both have one title. A file's name counts only for a text that is too short to judge by."""
        if not self.page or not other.page or self.page.title != other.page.title:
            return False
        return self.page.title != self.page.stem or min(len(self.phrases), len(other.phrases)) < _FEW_WORDS


class Lineage:
    """Traces pages back through the journal."""

    def __init__(self, space: Workspace) -> None:
        self._space = space
        self._db = space.reader

    def steps(self, path: str) -> Iterator[Step]:
        """The edits of the page at a path, newest first. Where there is none now, those of the last that was there."""
        later = self._on_disk(path)
        step = self._step_to(later, None)
        if step and not self._space.vault.exists(path) and not _emptied(step.edit, later.path):
            step = Step(step.edit, GONE)
        while step:
            yield step
            if step.edit.action == "create" and not step.edit.undoes:
                return
            step = self._step_to(self._found_by(step.edit), step.edit)

    def renamed_to(self, edit: Edit, likely: str | None) -> str | None:
        """Where an edit's page is, if it was then renamed outside akw. Only at `likely` may it be edited as well."""
        if edit.action == "delete" or self._on_disk(edit.page_path).hashes & self._left_by(edit).hashes:
            return None
        for path in [likely] if likely else self._copies_of(self._left_by(edit)):
            is_renamed = False
            for step in self.steps(path):
                is_renamed = is_renamed or step.afterwards in (RENAMED, RENAMED_AND_EDITED)
                if step.edit.id == edit.id and is_renamed:
                    return path
        return None

    def _step_to(self, later: _Version, following: Edit | None) -> Step | None:
        """The edit that led to a version, which the `following` edit found, or else which is on disk."""
        edit = edits.previous(self._db, later.path, following)
        if not later.hashes:
            return Step(edit, "") if edit else None
        if edit and edit.moved_from == later.path:
            edit = None
        left = self._left_by(edit) if edit else None
        if edit and left and left.hashes & later.hashes:
            return Step(edit, RESTORED if edit.action == "delete" else "")
        if origin := self._renamed_from(later, following):
            return Step(origin, RENAMED)
        if edit and left and edit.action == "delete":
            if left.shares(later)[1] >= _SHARED_IF_RENAMED:
                return Step(edit, RESTORED)
        elif edit and left and self._is_edited_into(left, later):
            return Step(edit, EDITED if left.hashes else "")
        origin = self._renamed_and_edited_from(later, following)
        return Step(origin, RENAMED_AND_EDITED) if origin else None

    def _is_edited_into(self, left: _Version, later: _Version) -> bool:
        """Whether two versions at one path are one page. Where history cannot tell, they are."""
        if not later.page:
            return True
        if not left.page:
            is_a_draft = bool(left.hashes) and tiers.tier_of(left.path) in tiers.SESSION_TIERS
            return not is_a_draft or bool(later.page.get("session_id", "group_id"))
        if left.shares(later)[0] >= _SHARED_IF_EDITED:
            return True
        return left.has_title_of(later) and not any(self._copies_of(left))

    def _renamed_from(self, later: _Version, following: Edit | None) -> Edit | None:
        """The last edit of a page that had exactly this content, and that then left its path."""
        for edit in edits.last_leaving(self._db, later.hashes, following):
            if edit.page_path != later.path and self._has_left(edit):
                return edit
        return None

    def _renamed_and_edited_from(self, later: _Version, following: Edit | None) -> Edit | None:
        """The last edit of the page that is most like this one, among those that have left their paths."""
        if not later.phrases:
            return None
        kept = edits.last_kept(self._db, following, _MAX_EDITS_SEARCHED)
        changed = (edit_id for edit_id, path, size in kept if path != later.path and self._size_of(path) != size)
        alike = []
        for edit_id in islice(changed, _MAX_COMPARED_PAGES):
            (edit,) = edits.with_id(self._db, edit_id)
            left = self._left_by(edit)
            of_shorter, of_longer = left.shares(later)
            is_alike = of_longer >= _SHARED_IF_RENAMED or (of_shorter >= _SHARED_IF_EDITED and left.has_title_of(later))
            if is_alike and self._has_left(edit) and not any(self._copies_of(left)):
                alike.append((of_longer, edit))
        return max(alike, key=lambda pair: pair[0])[1] if alike else None

    def _has_left(self, edit: Edit) -> bool:
        """Whether an edit's page was no longer at its path when akw next looked there. A copy's original still is."""
        following = edits.following(self._db, edit)
        if following and following.page_path == edit.page_path and following.action not in ("update", "delete"):
            return True
        if not following and not self._space.vault.exists(edit.page_path):
            return True
        found = self._found_by(following) if following else self._on_disk(edit.page_path)
        left = self._left_by(edit)
        if not left.page or not found.page or left.hashes & found.hashes:
            return False
        return left.shares(found)[0] < _SHARED_IF_EDITED

    def _copies_of(self, version: _Version) -> Iterator[str]:
        """The other paths at which a version is now. A path that akw itself last wrote does not count."""
        if version.data is None:
            return
        for path in self._paths_by_size.get(len(version.data), ()):
            if path != version.path and self._on_disk(path).hashes & version.hashes:
                edit = edits.previous(self._db, clean(path), None)
                if not edit or edit.undoes or edit.after_hash not in version.hashes:
                    yield path

    @cached_property
    def _paths_by_size(self) -> dict[int, list[str]]:
        paths: dict[int, list[str]] = {}
        for path in self._space.stores.scan().stamps:
            paths.setdefault(self._size_of(path), []).append(path)
        return paths

    def _size_of(self, path: str) -> int:
        """A file's size, or -1 if it is gone. It tells most files apart without reading them."""
        try:
            return os.stat(f"{self._space.vault.root}/{path}").st_size
        except OSError:
            return -1

    def _on_disk(self, path: str) -> _Version:
        try:
            return _Version(clean(path), self._space.vault.read_bytes(path))
        except AkwError:
            return _Version(clean(path), None)

    def _found_by(self, edit: Edit) -> _Version:
        """The page as it was just before an edit."""
        if edit.moved_from:
            return _Version(edit.moved_from, edits.content_with(self._db, edit.after_hash), {edit.after_hash} - {""})
        return _Version(edit.page_path, edits.contents(self._db, edit)[0])

    def _left_by(self, edit: Edit) -> _Version:
        """The page as an edit left it, or as it was when the edit deleted it."""
        before, after = edits.contents(self._db, edit)
        if edit.moved_from:
            after = edits.content_with(self._db, edit.after_hash)
        data = before if edit.action == "delete" else after
        return _Version(edit.page_path, data, edits.hashes_left(self._db, edit))


def _emptied(edit: Edit, path: str) -> bool:
    return edit.action == "delete" or edit.moved_from == path
