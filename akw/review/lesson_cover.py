"""Finding the page that already covers a lesson: a curated page, or a proposal, whether waiting or decided.

It does without the search index, which a briefing has no time to open.
"""

import contextlib
import os
import sqlite3
from functools import cached_property

from akw.base.text import clean
from akw.current_project import Scope
from akw.lessons.answers import Answers
from akw.review.cover_search import CoverSearch, is_waiting
from akw.review.said_again import Joined
from akw.vault import tiers
from akw.vault.scan import PAGE_ENDINGS, Scan

_FOLDERS = tuple(f"{folder}/" for folder in (tiers.KNOWLEDGE, tiers.REJECTIONS, tiers.MERGED, tiers.PROPOSALS))
_MANY_PAGES = 500
_MANY_BYTES = 2_000_000
_PAGES_MEASURED = 50


class Covers:
    """The pages that may cover a lesson. Each is looked through once for a lesson, and again when it changes."""

    def __init__(self, root: str, scanned: Scan, cache: sqlite3.Connection) -> None:
        self._root = root
        self._stamps = {path: stamp for path, stamp in scanned.stamps.items() if _may_cover(path)}
        self._cache = cache
        self._searches: dict[frozenset[str], CoverSearch] = {}

    @cached_property
    def answers(self) -> Answers:
        return Answers(self._cache, self._root, self._stamps)

    @cached_property
    def _paths(self) -> list[str]:
        return sorted(self._stamps)

    @property
    def are_many(self) -> bool:
        """Whether looking through them for one project's lessons takes a good part of a second."""
        if len(self._paths) <= _MANY_PAGES:
            return False
        step = len(self._paths) // _PAGES_MEASURED
        measured = 0
        for path in self._paths[::step]:
            with contextlib.suppress(OSError):
                measured += os.path.getsize(os.path.join(self._root, path))
        return measured * step > _MANY_BYTES

    def changed_since(self, earlier: "Covers") -> set[str]:
        """The paths of the pages that were added, changed or removed."""
        return {path for path, _ in self._stamps.items() ^ earlier._stamps.items()}

    def path_for(self, project: Scope, lesson: Joined) -> str:
        """The path of the page that covers a lesson, or "". One that is decided comes before one that waits."""

        def find(paths: frozenset[str], earlier: str) -> str:
            covering = [earlier, *self._search(paths).covering(project, lesson)]
            return min(filter(None, covering), key=is_waiting, default="")

        return self.answers.page_for(project, lesson.keys, find)

    def path_against(self, project: Scope, lesson: Joined) -> str:
        """The path of a curated page that a lesson may take back, or "". What was said before the page does not."""

        def find(paths: frozenset[str], earlier: str) -> str:
            return earlier or self._search(paths).taken_back(project, lesson)

        if not self._has_curated:
            return ""
        return self.answers.page_for(project, ("against", lesson.keys, lesson.sessions), find)

    def _search(self, paths: frozenset[str]) -> CoverSearch:
        if paths not in self._searches:
            self._searches[paths] = CoverSearch(self._root, paths, self._paths, self.answers)
        return self._searches[paths]

    @cached_property
    def _has_curated(self) -> bool:
        return any(map(tiers.is_curated, self._paths))


def _may_cover(path: str) -> bool:
    return path.startswith(_FOLDERS) and path.endswith(PAGE_ENDINGS) and clean(path) == path
