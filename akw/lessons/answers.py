"""What was worked out from a project's proposals and knowledge pages. It is kept until one of those changes."""

import contextlib
import re
import sqlite3
from collections import Counter
from collections.abc import Callable

from akw.current_project import Scope
from akw.journal.database import transaction
from akw.markdown.page import Unreadable, read_page_bytes
from akw.vault.store import digest

_HEAD_BYTES = 2_000
_EDITIONS_KEPT = 1_000


class Answers:
    """`stamps` has those pages, of all projects. Only a hash of each question is stored."""

    def __init__(self, cache: sqlite3.Connection, root: str, stamps: dict[str, int]) -> None:
        self._cache = cache
        self._stamps = stamps
        self._edition = self._latest_edition()
        rows = cache.execute("SELECT * FROM reach").fetchall()
        known = {path: (stamp, project_id) for path, stamp, project_id, _ in rows}
        self._gone = [(path,) for path in known if path not in stamps]
        changed = [path for path, stamp in stamps.items() if path not in known or known[path][0] != stamp]
        self._changed = [(path, stamps[path], _project_id_on(root, path)) for path in changed]
        self._project_ids = {path: project_id for path, (_, project_id) in known.items()}
        self._project_ids |= {path: project_id for path, _, project_id in self._changed}
        self._editions = {path: edition for path, _, _, edition in rows if path in stamps}
        self._editions |= dict.fromkeys(changed, self._edition + 1)
        self._changed_after: dict[int, frozenset[str]] = {}
        self._found: list[tuple[str, str, str]] = []
        self._sums: Counter[str] = Counter()
        for path, stamp in stamps.items():
            self._sums[self._project_ids[path]] += stamp
        self._marks: dict[str, str] = {}
        self._new: list[tuple[str, str, str, str]] = []

    def project_ids_among(self, is_wanted: Callable[[str], bool]) -> set[str]:
        """The project ids that the pages at some of the paths name."""
        return {self._project_ids[path] for path in self._stamps if is_wanted(path)} - {""}

    def may_hold(self, project: Scope, path: str) -> bool:
        """Whether a page is not known to be another project's."""
        return _may_be_of(project, self._project_ids[path])

    def recalled(self, project: Scope, question: object) -> str | None:
        query = "SELECT answer FROM answers WHERE project = ? AND question = ? AND mark = ?"
        row = self._cache.execute(query, (_name(project), _hashed(question), self._mark(project))).fetchone()
        return row[0] if row else None

    def note(self, project: Scope, question: object, answer: str) -> None:
        self._new.append((_name(project), _hashed(question), answer, self._mark(project)))

    def page_for(self, project: Scope, question: object, find: Callable[[frozenset[str], str], str]) -> str:
        """The path of a page, or "", that `find` gives for a question.

        `find` is given the paths to look through, and its earlier answer. While that page stays as it was, they are
        only those that have changed since.
        """
        key = (_name(project), _hashed((question, sorted(project.spellings))))
        row = self._cache.execute("SELECT page, edition FROM pages_found WHERE (project, question) = (?, ?)", key)
        page, edition = row.fetchone() or ("", 0)
        if page and (page not in self._stamps or self._editions[page] > edition):
            page, edition = "", 0
        if edition not in self._changed_after:
            self._changed_after[edition] = frozenset(path for path, at in self._editions.items() if at > edition)
        if self._changed_after[edition] or not edition:
            page = find(self._changed_after[edition], page)
            self._found.append((*key, page))
        return page

    def save(self) -> None:
        """If the cache is busy, they are worked out again."""
        if not (self._new or self._found or self._changed or self._gone):
            return
        with contextlib.suppress(sqlite3.OperationalError), transaction(self._cache):
            latest = self._latest_edition()
            # Another process may have saved pages meanwhile that were not looked through here.
            looked_at = latest + 1 if self._changed and latest == self._edition else self._edition
            self._cache.executemany("DELETE FROM reach WHERE path = ?", self._gone)
            changed = [(*row, latest + 1) for row in self._changed]
            self._cache.executemany("INSERT OR REPLACE INTO reach VALUES (?, ?, ?, ?)", changed)
            found = [(*row, looked_at) for row in self._found]
            self._cache.executemany("INSERT OR REPLACE INTO pages_found VALUES (?, ?, ?, ?)", found)
            self._cache.execute("DELETE FROM pages_found WHERE edition < ?", (latest - _EDITIONS_KEPT,))
            self._cache.executemany("DELETE FROM answers WHERE project = ? AND mark != ?", self._marks.items())
            self._cache.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", self._new)

    def _latest_edition(self) -> int:
        query = "SELECT max(edition) FROM (SELECT edition FROM reach UNION ALL SELECT edition FROM pages_found)"
        return self._cache.execute(query).fetchone()[0] or 0

    def _mark(self, project: Scope) -> str:
        """It changes with any page but those that are known to be another project's."""
        if _name(project) not in self._marks:
            sums = self._sums.items()
            own = sum(total for named, total in sums if _may_be_of(project, named))
            self._marks[_name(project)] = _hashed((own, sorted(project.spellings)))
        return self._marks[_name(project)]


def _may_be_of(project: Scope, named_id: str) -> bool:
    return not project.id or not named_id or project.holds(named_id)


def _project_id_on(root: str, path: str) -> str:
    try:
        named = re.search(rb"\nproject_id: \W?(\w+)", read_page_bytes(root, path)[:_HEAD_BYTES])
    except (Unreadable, FileNotFoundError):
        return ""
    return named[1].decode() if named else ""


def _name(project: Scope) -> str:
    return project.id or project.name


def _hashed(value: object) -> str:
    return digest(repr(value).encode())
