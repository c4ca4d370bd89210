"""A project's errors as a whole: which recur, which cost the most, and which lines are one error."""

import itertools
import json
import sqlite3
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from akw.current_project import Scope, project_named
from akw.journal import projects
from akw.known_errors import cache
from akw.known_errors.advice import Advice
from akw.known_errors.cache import Cache, Meeting
from akw.known_errors.reach import Ownership
from akw.shell import signature
from akw.workspace import Workspace

OWN_PAGES = """project_id || projects IN (SELECT value FROM json_each(:owners))
    AND path NOT IN (SELECT value FROM json_each(:excluded))"""
"""The SQL condition for a project's pages. `ProjectErrors.own_pages` has its values."""

_WEIGHED_AT_ONCE = 10
_TOGETHER = 0.75  # A line that never comes without another, and with it this often, is the same error.


@dataclass
class Error:
    """One error of a project. Its lines come together, and the first is the most telling."""

    signatures: list[str]
    meetings: list[Meeting]
    """The latest first."""

    @cached_property
    def advice(self) -> Advice:
        return Advice(self.meetings)

    @cached_property
    def sessions(self) -> int:
        return len({meeting.session_id for meeting in self.meetings})

    @cached_property
    def occasions(self) -> set[tuple[str, str]]:
        """A mark of each time that it was met, which is the same for all the lines of one output."""
        return {(meeting.path, json.dumps(meeting.episode())) for meeting in self.meetings}

    @property
    def lines(self) -> list[str]:
        """Its lines, as the session that gives the fix met them."""
        written = self.advice.source.episode()["lines"]
        others = [line for line in written if signature.of(line) in self.signatures[1:]]
        return list(dict.fromkeys([self.advice.line, *others]))

    @property
    def cost(self) -> float:
        """How much there is to save by knowing of it. That is most where one command mends it time after time."""
        fix = self.advice.source.episode()["fix"] or {}
        if self.advice.is_mended and (fix.get("ran") or fix.get("changed")):
            return self.sessions + 2 * self.advice.worked_in
        return self.sessions / 2


class ProjectErrors:
    """What the cache holds on one project, apart from the pages that are `excluded`."""

    def __init__(self, space: Workspace, opened: Cache, project: Scope, excluded: Collection[str] = ()) -> None:
        self.project = project
        self.cache = opened
        self._read: dict[str, Error] = {}
        self._ownership = Ownership(space.reader, project.spellings)
        named = opened.execute("SELECT DISTINCT project_id, projects FROM pages WHERE session_id != ''")
        self._owners = [own_id + names for own_id, names in named if self._ownership.is_own(own_id, names)]
        self._excluded = excluded
        self.own_pages = {"owners": json.dumps(self._owners), "excluded": json.dumps(list(excluded))}

    @property
    def has_sessions(self) -> bool:
        return bool(self._owners)

    def has(self, owner: str) -> bool:
        """Whether a key of `marks` is this project's."""
        return owner in self._owners

    def met_in(self, least_sessions: int) -> Iterator[Error]:
        """The errors of at least this many sessions, the most first. Each is read only when it is asked for."""
        query = f"""
            SELECT signature, count(DISTINCT session_id) AS sessions FROM pages JOIN met ON pages.id = page_id
            WHERE {OWN_PAGES} GROUP BY signature HAVING sessions >= :least
            ORDER BY sessions DESC, max(time) DESC, avg(place), signature
        """
        values = {**self.own_pages, "least": least_sessions}
        earlier: dict[tuple[str, str], list[Error]] = {}
        held: list[Error] = []  # Those that a later line may yet join.
        for known_as, sessions in self.cache.execute(query, values).fetchall():
            while held and sessions < _TOGETHER * held[0].sessions:
                yield held.pop(0)
            error = self._read.get(known_as) or Error([known_as], self._meetings(known_as))
            self._read[known_as] = error
            beside = earlier.get(min(error.occasions), [])
            same = next((other for other in beside if _is_a_line_of(error, other)), None)
            if same:
                same.signatures = list(dict.fromkeys([*same.signatures, known_as]))
                continue
            held.append(error)
            for occasion in error.occasions:
                earlier.setdefault(occasion, []).append(error)
        yield from held

    def costliest(self, least_sessions: int) -> Iterator[Error]:
        """As `met_in`, with each few in order of cost. Of two that mostly come together, only the first is given."""
        distinct = self._distinct(least_sessions)
        while batch := list(itertools.islice(distinct, _WEIGHED_AT_ONCE)):
            yield from sorted(batch, key=lambda error: -error.cost)

    def _distinct(self, least_sessions: int) -> Iterator[Error]:
        told: set[tuple[str, str]] = set()
        for error in self.met_in(least_sessions):
            if 2 * len(error.occasions & told) <= len(error.occasions):
                told |= error.occasions
                yield error

    def start_of_latest(self, pages: int) -> str:
        """The time of the earliest of the project's latest session pages that ran a command."""
        query = f"SELECT min(time) FROM (SELECT time FROM pages WHERE {OWN_PAGES} ORDER BY time DESC LIMIT :pages)"
        return self.cache.execute(query, {**self.own_pages, "pages": pages}).fetchone()[0] or ""

    def approved_page(self, error: Error) -> sqlite3.Row | None:
        """The curated page that quotes the error and is in force in this project, if there is one."""
        for line in error.lines:
            words = f" {' '.join(signature.words_of(line))} "
            for page in cache.pages_about(self.cache, signature.of(line), words):
                if self._ownership.is_in_force(page) and page["path"] not in self._excluded:
                    return page
        return None

    def is_rejected(self, error: Error) -> bool:
        """Whether a person rejected this project's pitfall about the error."""
        pages = [page for known_as in error.signatures for page in cache.rejections(self.cache, known_as)]
        return any(map(self._ownership.is_in_force, pages))

    def _meetings(self, known_as: str) -> list[Meeting]:
        every = [each for each in cache.meetings(self.cache, known_as) if each.path not in self._excluded]
        return [each for each in every if each.session_id and each.project_id + each.projects_as_json in self._owners]


def every_project(space: Workspace, opened: Cache, excluded: Collection[str] = ()) -> list[ProjectErrors]:
    """Each project in which a session met an error."""
    query = "SELECT DISTINCT project_id, projects FROM pages WHERE id IN (SELECT page_id FROM met)"
    found = {}
    for project_id, names in opened.execute(query).fetchall():
        is_known = project_id and projects.named(space.reader, project_id)
        for name in [project_id] if is_known else json.loads(names):
            project = project_named(space, name)
            found[project.id or project.name.lower()] = project
    return [ProjectErrors(space, opened, project, excluded) for _, project in sorted(found.items())]


def marks(opened: Cache) -> dict[str, int]:
    """For each way in which pages with errors name their project, a number that changes when those pages do."""
    query = """
        SELECT project_id || projects AS owner, sum(stamp % 1000000007) FROM pages
        WHERE id IN (SELECT page_id FROM met) GROUP BY owner
    """
    return dict(opened.execute(query).fetchall())


def _is_a_line_of(line: Error, error: Error) -> bool:
    return line.occasions <= error.occasions and len(line.occasions) >= _TOGETHER * len(error.occasions)
