"""What a session of one project may be told of an error. A hook loads this, so it stays light."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Container

from akw.base import clock
from akw.journal import projects
from akw.journal.database import Database
from akw.known_errors.advice import Advice
from akw.known_errors.cache import Meeting
from akw.shell import signature

_PAGES_CHECKED = 30


class Finding:
    """What there is to say of one line of an error: an approved page, what earlier sessions did, or both."""

    def __init__(self, line: str, page: sqlite3.Row | None, meetings: list[Meeting], *, is_own: bool) -> None:
        self.line = line
        self.page = page
        self.advice = Advice(meetings) if meetings else None
        self.is_own = is_own
        named = [page["path"]] if page else []
        named += [self.advice.source.path] if self.advice else []
        self.paths: list[str] = named + [meeting.path for meeting in meetings[:_PAGES_CHECKED]]
        """The pages that it chiefly rests on. The first is the one to read."""
        self.worth = (page is not None, self.advice is not None and self.advice.is_repeatable)


class Ownership:
    """Tells a project's own pages and sessions from those of others. `spellings` are its names and ids."""

    def __init__(self, db: Database, spellings: Container[str]) -> None:
        self._db = db
        self._spellings = spellings

    def is_in_force(self, page: sqlite3.Row) -> bool:
        is_for_all = not page["project_id"] and page["projects"] == "[]"
        has_expired = page["expires"] and page["expires"] < clock.today()
        return not has_expired and (is_for_all or self.is_own(page["project_id"], page["projects"]))

    def is_own(self, project_id: str, names_as_json: str) -> bool:
        if project_id in self._spellings:
            return True
        names = json.loads(names_as_json)
        if len(names) < 2 and project_id and projects.named(self._db, project_id):
            return False  # Another project may have this one's name.
        return any(name.lower() in self._spellings for name in names)


class Reach:
    """Chooses what holds in one project."""

    def __init__(self, db: Database, project_id: str, ignore: list[str]) -> None:
        self._db = db
        self._ignore = ignore
        own = projects.named(db, project_id)
        self._ownership = Ownership(db, projects.spellings(db, own) if own else set())

    def finding(
        self, line: str, pages: list[sqlite3.Row], meetings: list[Meeting], rejections: list[sqlite3.Row]
    ) -> Finding | None:
        """What holds here, of all that is known of a line. A fault of the machine may take another project's fix."""
        page = next(filter(self._ownership.is_in_force, pages), None)
        if any(map(self._ownership.is_in_force, rejections)):
            meetings = []
        owners = {(meeting.project_id, meeting.projects_as_json) for meeting in meetings}
        own = {owner for owner in owners if self._ownership.is_own(*owner)}
        here = Finding(line, page, _of(own, meetings), is_own=True) if page or own else None
        if (here and any(here.worth)) or not signature.is_of_the_machine(line):
            return here
        shared = {owner for owner in owners - own if self._is_shared(owner[0])}
        elsewhere = Finding(line, None, _of(shared, meetings), is_own=False) if shared else None
        return elsewhere if elsewhere and (here is None or any(elsewhere.worth)) else here

    def _is_shared(self, project_id: str) -> bool:
        """Whether another project was worked on here, and is not ignored."""
        project = projects.named(self._db, project_id)
        if project is None or not self._ignore:
            return project is not None
        from akw.capture import ignore

        return not ignore.covers_project(self._ignore, self._db, project)


def _of(owners: set[tuple[str, str]], meetings: list[Meeting]) -> list[Meeting]:
    return [meeting for meeting in meetings if (meeting.project_id, meeting.projects_as_json) in owners]
