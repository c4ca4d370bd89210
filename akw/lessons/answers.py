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


class Answers:
    """`stamps` has those pages, of all projects. Only a hash of each question is stored."""

    def __init__(self, cache: sqlite3.Connection, root: str, stamps: dict[str, int]) -> None:
        self._cache = cache
        self._stamps = stamps
        known = {path: (stamp, project_id) for path, stamp, project_id in cache.execute("SELECT * FROM reach")}
        self._gone = [(path,) for path in known if path not in stamps]
        changed = [path for path, stamp in stamps.items() if path not in known or known[path][0] != stamp]
        self._changed = [(path, stamps[path], _project_id_on(root, path)) for path in changed]
        self._project_ids = {path: project_id for path, (_, project_id) in known.items()}
        self._project_ids |= {path: project_id for path, _, project_id in self._changed}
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

    def save(self) -> None:
        """If the cache is busy, they are worked out again."""
        if not (self._new or self._changed or self._gone):
            return
        with contextlib.suppress(sqlite3.OperationalError), transaction(self._cache):
            self._cache.executemany("DELETE FROM reach WHERE path = ?", self._gone)
            self._cache.executemany("INSERT OR REPLACE INTO reach VALUES (?, ?, ?)", self._changed)
            self._cache.executemany("DELETE FROM answers WHERE project = ? AND mark != ?", self._marks.items())
            self._cache.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?)", self._new)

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
