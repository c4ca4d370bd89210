"""The note that an agent gets when a command meets a known error. The hook loads this, so it imports little."""

from __future__ import annotations

import functools
import os
import sqlite3

from akw.base.locations import Locations
from akw.base.settings import Settings
from akw.journal import append, database, shown
from akw.journal.database import Database
from akw.known_errors import cache
from akw.known_errors.cache import Cache, Meeting
from akw.shell import error_lines, signature
from akw.vault.exclusions import Exclusions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_WAIT = 0.2


class Listener:
    """Whoever ran the command: a session's agent, or one of its subagents, which sees none of the agent's notes."""

    def __init__(self, locations: Locations, settings: Settings, group_id: str, subagent: str = "") -> None:
        self.locations = locations
        self.settings = settings
        self.group_id = group_id
        self.subagent = subagent


class _Behind(Exception):
    """The cache lacks something that the pages or the journal have."""


def for_error(listener: Listener, db: Database, lines: list[str], learn: Callable[[], None]) -> str:
    """The note on an error, or "". A listener is told of each error once.

    `learn` brings the cache up to date. It is slow, so it is called only on a sign that the cache is behind.
    """
    errors = {known_as: line for line in lines if (known_as := signature.of(line))}
    if not errors:
        return ""
    try:
        try:
            return _tell_once(listener, db, errors, may_learn=True)
        except _Behind:
            learn()
            return _tell_once(listener, db, errors, may_learn=False)
    except (sqlite3.DatabaseError, _Behind):
        return ""  # A store is busy or read-only. The error's next time is another chance.


def _tell_once(listener: Listener, db: Database, errors: dict[str, str], *, may_learn: bool) -> str:
    names = {f"error {listener.subagent} {known_as}": known_as for known_as in errors}
    told = shown.pages_shown(db, listener.group_id, names)
    untold = {known_as: errors[known_as] for name, known_as in names.items() if name not in told}
    segment = append.latest_segment(db, listener.group_id)
    if not untold or segment is None:
        return ""
    project_id = segment["project_id"] or ""
    note = _from_cache(listener, db, project_id, untold, may_learn=may_learn)
    if not note and may_learn and _was_met_beside(db, listener.group_id, project_id, untold):
        raise _Behind
    return note if note and _claim(db, listener.group_id, list(names), told, note) else ""


def _from_cache(listener: Listener, db: Database, project_id: str, errors: dict[str, str], *, may_learn: bool) -> str:
    path = cache.path_of(listener.locations)
    if not os.path.exists(path):
        raise _Behind
    opened = cache.connect(path, wait=_WAIT)
    try:
        opened.execute("BEGIN")  # One view of it, under one lock.
        return _best_note(listener, db, project_id, opened, errors, may_learn=may_learn)
    except sqlite3.DatabaseError as error:
        if database.is_busy(error):
            raise
        opened.close()
        cache.remove(listener.locations)  # It is damaged.
        raise _Behind from error
    finally:
        opened.close()


def _best_note(
    listener: Listener, db: Database, project_id: str, opened: Cache, errors: dict[str, str], *, may_learn: bool
) -> str:
    root = listener.locations.vault
    if may_learn and cache.is_behind(opened, root):
        raise _Behind
    known = []
    for known_as, line in errors.items():
        pages = cache.pages_about(opened, known_as, " ".join(signature.words_of(line)))
        meetings = [each for each in cache.meetings(opened, known_as) if each.session_id != listener.group_id]
        if pages or meetings:
            excluded = Exclusions(root).among({*(page["path"] for page in pages), *(each.path for each in meetings)})
            pages = [page for page in pages if page["path"] not in excluded]
            meetings = [each for each in meetings if each.path not in excluded]
        if meetings and error_lines.is_failed_test(line):
            meetings = _for_the_same_reason(meetings, list(errors.values()))
        if pages or meetings:
            known.append((line, pages, meetings, cache.rejections(opened, known_as)))
    if not known:
        return ""
    from akw.briefing import error_text
    from akw.known_errors.reach import Reach

    reach = Reach(db, project_id, listener.settings.ignore)
    findings = [finding for error in known if (finding := reach.finding(*error))]
    if not findings:
        return ""
    best = max(findings, key=lambda finding: finding.worth)
    if cache.has_changed(opened, root, best.paths if may_learn else best.paths[:1]):
        raise _Behind
    return error_text.note(best, is_first_line=best.line == next(iter(errors.values())))


def _for_the_same_reason(meetings: list[Meeting], lines: list[str]) -> list[Meeting]:
    """The times that a test failed, without those for which another reason was stated than these lines state."""
    now = _reasons(tuple(lines))
    if not now:
        return meetings
    return [each for each in meetings if not (then := _reasons(tuple(each.episode()["lines"]))) or then & now]


@functools.cache  # Sessions repeat one another's errors.
def _reasons(lines: tuple[str, ...]) -> set[str]:
    return {signature.of(line) for line in lines if not error_lines.is_failed_test(line)} - {""}


def _was_met_beside(db: Database, group_id: str, project_id: str, errors: dict[str, str]) -> bool:
    """Whether a session that still runs, or was killed, may have mended one of these since its draft was written."""
    texts = append.recent_errors_beside(db, group_id, project_id)
    return any(signature.of(line) in errors for text in set(texts) for line in text.split("\n"))


def _claim(db: Database, group_id: str, names: list[str], told: set[str], note: str) -> bool:
    """Record that a note is given. Returns False if another hook, run for the same command, got there first."""
    from akw.capture import echoes

    with database.transaction(db):
        if shown.pages_shown(db, group_id, names) != told:
            return False
        shown.add(db, group_id, pages=names, line_fingerprints=echoes.fingerprints(note))
    return True
