"""The line that asks the agent to propose a lesson that the user has just stated. The hook loads it only then."""

import sqlite3

from akw.base.errors import AkwError
from akw.base.locations import Locations
from akw.briefing import decided_lesson
from akw.capture import echoes
from akw.journal import append, database, shown
from akw.journal.database import Database

MAX_PER_SESSION = 3

_WAIT = 0.2
_LINE = (
    "<akw-hint>This prompt may state a rule, preference, fact or decision. If it is meant to outlast this task, run "
    '`{command} propose "the claim, in one sentence" --quote "the user\'s exact words"` and carry on. '
    "If not, ignore this.</akw-hint>"
)


def for_lesson(locations: Locations, group_id: str, lesson: str) -> str:
    """The line for a sentence of a session's prompt, or "" if the session is not to be asked about it."""
    try:
        db = database.connect(locations, wait=_WAIT)
        try:
            return _ask_once(locations, db, group_id, lesson)
        finally:
            db.close()
    except (sqlite3.Error, OSError, AkwError):
        return ""  # It could not be counted. The lesson is still found on the session's page.


def _ask_once(locations: Locations, db: Database, group_id: str, lesson: str) -> str:
    segment = append.latest_segment(db, group_id)
    if segment is None or append.is_scripted(db, segment["id"]) or shown.count_nudges(db, group_id) >= MAX_PER_SESSION:
        return ""
    if decided_lesson.is_decided(locations.vault, db, segment["project_id"] or "", lesson):
        return ""
    from akw.base import installation

    line = _LINE.format(command=installation.shortest_command())
    with database.transaction(db):
        if not shown.add_nudge(db, group_id, lesson, limit=MAX_PER_SESSION):
            return ""
        shown.add(db, group_id, line_fingerprints=echoes.fingerprints(line))
    return line
