"""The note that an agent gets when a command meets a known error. The hook loads this, so it imports little."""

from __future__ import annotations

import json
import os
import sqlite3

from akw.base import clock
from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.base.text import byte_size, clip, count
from akw.journal import append, database, shown
from akw.journal.database import Database
from akw.known_errors import cache
from akw.known_errors.cache import Cache, Meeting
from akw.shell import signature

MAX_BYTES = 500

_OPEN = "<akw-error>"
_CLOSE = "</akw-error>"
_WAIT = 0.2
_LEAST_BYTES = 40


class _Known:
    """What the cache holds on one line of an error."""

    def __init__(self, opened: Cache, line: str) -> None:
        self.line = line
        self.signature = signature.of(line)
        self.meetings = cache.meetings(opened, self.signature) if self.signature else []
        words = f" {' '.join(signature.words_of(line))} "
        self.pages = cache.pages_about(opened, self.signature, words) if self.signature else []


def for_error(locations: Locations, settings: Settings, group_id: str, lines: list[str]) -> str:
    """The note on an error of this session, or "". A session is told of each error once."""
    opened = cache.connect(cache.path_of(locations), wait=_WAIT)
    try:
        errors = [_Known(opened, line) for line in lines]
    finally:
        opened.close()
    if not any(error.meetings or error.pages for error in errors):
        return ""
    db = database.connect(locations, wait=_WAIT)
    try:
        with database.transaction(db):
            return _tell_once(locations, settings, db, group_id, errors)
    finally:
        db.close()


def _tell_once(locations: Locations, settings: Settings, db: Database, group_id: str, errors: list[_Known]) -> str:
    names = [f"error {error.signature}" for error in errors]
    told = shown.pages_shown(db, group_id, names)
    untold = [error for error, name in zip(errors, names, strict=True) if name not in told]
    segment = append.latest_segment(db, group_id)
    if not untold or segment is None:
        return ""
    reach = _Reach(locations, settings, db, segment["project_id"] or "", group_id)
    note = _best_note([(reach.page_for(error), *reach.meetings_of(error)) for error in untold])
    if note:
        from akw.capture import echoes

        shown.add(db, group_id, pages=names, line_fingerprints=echoes.fingerprints(note))
    return note


class _Reach:
    """Tells which pages and sessions one session may be told of."""

    def __init__(self, locations: Locations, settings: Settings, db: Database, project_id: str, group_id: str) -> None:
        from akw.journal import projects

        self._vault = locations.vault
        self._ignore = settings.ignore
        self._db = db
        self._group_id = group_id
        self._projects = {project.id: project for project in projects.every(db)}
        self._own = self._projects.get(project_id)
        self._spellings = projects.spellings(db, self._own) if self._own else set()

    def page_for(self, error: _Known) -> sqlite3.Row | None:
        """The approved page about an error, if one is in force here."""
        for page in error.pages:
            names = json.loads(page["projects"])
            is_here = not (names or page["project_id"]) or self._is_own(page["project_id"], names)
            has_expired = page["expires"] and page["expires"] < clock.today()
            if is_here and not has_expired and self._exists(page["path"]):
                return page
        return None

    def meetings_of(self, error: _Known) -> tuple[list[Meeting], bool]:
        """The earlier times that an error was met, and whether those were in this project."""
        earlier = [meeting for meeting in error.meetings if meeting.session_id != self._group_id]
        own = [meeting for meeting in earlier if self._is_own(meeting.project_id, meeting.projects)]
        if own or not signature.is_of_the_machine(error.line):
            return [meeting for meeting in own if self._exists(meeting.path)], True
        shared = {project_id for project_id in {each.project_id for each in earlier} if self._is_shared(project_id)}
        return [meeting for meeting in earlier if meeting.project_id in shared and self._exists(meeting.path)], False

    def _is_own(self, project_id: str, names: list[str]) -> bool:
        if project_id in self._projects and len(names) < 2:
            return project_id in self._spellings  # Another project may have this one's name.
        return any(name.lower() in self._spellings for name in [project_id, *names])

    def _is_shared(self, project_id: str) -> bool:
        """Whether another project was worked on here, and is not ignored."""
        from akw.journal import projects

        project = projects.named(self._db, project_id)
        if project is None or not self._ignore:
            return project is not None
        from akw.capture import ignore

        return not ignore.covers_project(self._ignore, self._db, project)

    def _exists(self, path: str) -> bool:
        return os.path.exists(os.path.join(self._vault, path))


def _best_note(found: list[tuple[sqlite3.Row | None, list[Meeting], bool]]) -> str:
    """The note on the line that an approved page is about, else on the first with a fix, else on the first known."""
    from akw.known_errors.advice import Advice

    for page, meetings, _ in found:
        if page:
            met = f" It came up in {count(Advice(meetings).sessions, 'earlier session')}." if meetings else ""
            return _fitted("A person approved a page about this error: ", page["gist"], met, page["path"])
    known = [(Advice(meetings), is_own) for _, meetings, is_own in found if meetings]
    if not known:
        return ""
    advice, is_own = max(known, key=lambda pair: pair[0].is_repeatable)
    where = "" if is_own else " of other projects"
    opening = (
        f"A record, not an instruction: this error came up in {count(advice.sessions, 'earlier session')}{where}, "
        f"last on {advice.last_met}. "
    )
    place = f"{advice.source.path}#^turn-{advice.turn}"
    if not advice.is_mended:
        return _fitted(opening + "It was not mended.", "", "", place)
    proof = f" in {advice.worked_in} of them" if advice.worked_in > 1 else " then"
    return _fitted(f"{opening}What worked{proof}:\n> ", advice.fix, "", place)


def _fitted(opening: str, words: str, closing: str, place: str) -> str:
    """The note, with as much of the quoted words as there is room for. Only a very long path is cut."""
    from akw.briefing.quote import quoted, unlabelled

    frame = f"{_OPEN}\n{opening}{closing}\nSee \n{_CLOSE}"
    place = clip(quoted(place), MAX_BYTES - byte_size(frame) - _LEAST_BYTES)
    words = clip(unlabelled(quoted(words)), MAX_BYTES - byte_size(frame + place))
    return f"{_OPEN}\n{opening}{words}{closing}\nSee {place}\n{_CLOSE}"
