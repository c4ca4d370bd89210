"""The line that asks the agent to propose a lesson that the user has just stated. The hook loads it only then."""

import os
import re
import sqlite3

from akw.base.errors import AkwError
from akw.base.locations import Locations
from akw.capture import echoes
from akw.journal import append, database, projects, shown
from akw.journal.database import Database

MAX_PER_SESSION = 3

_WAIT = 0.2
_KNOWLEDGE = "2_knowledges"
_PAGES_READ = 500
_PAGE_CHARS = 20_000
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
    if _is_curated(locations.vault, db, segment["project_id"] or "", lesson):
        return ""
    from akw.base import installation

    line = _LINE.format(command=installation.shortest_command())
    with database.transaction(db):
        if not shown.add_nudge(db, group_id, lesson, limit=MAX_PER_SESSION):
            return ""
        shown.add(db, group_id, line_fingerprints=echoes.fingerprints(line))
    return line


def _is_curated(root: str, db: Database, project_id: str, lesson: str) -> bool:
    """Whether a page in force here quotes the lesson or makes its claim. The index is too slow to open for this."""
    words = re.findall(r"\w+", lesson.lower())
    telling = sorted(set(words), key=lambda word: (-len(word), word))[:3]
    for path, text in _curated_texts(root):
        lowered = text.lower()
        if sum(word in lowered for word in telling) >= 2 and _covers(db, project_id, path, text, lesson):
            return True
    return False


def _curated_texts(root: str) -> list[tuple[str, str]]:
    walked = os.walk(os.path.join(root, _KNOWLEDGE))
    paths = [os.path.join(folder, name) for folder, _, names in walked for name in names if name.endswith(".md")]
    texts = []
    for path in filter(os.path.isfile, paths[:_PAGES_READ]):
        with open(path, encoding="utf-8", errors="replace") as file:
            texts.append((os.path.relpath(path, root), file.read(_PAGE_CHARS)))
    return texts


def _covers(db: Database, project_id: str, path: str, text: str, lesson: str) -> bool:
    from akw.review import claims

    lines = [line.lstrip(">#-* ") for line in text.split("\n")]
    if not any(lesson.lower() in line.lower() or claims.compare(lesson, line) == claims.SAME for line in lines):
        return False
    from akw.base import clock
    from akw.markdown.page import parse_page

    page = parse_page(path, text)
    if page.get("superseded_by") or "" < page.get("expires") < clock.today():
        return False
    named = page.get("project_id", "project").lower()
    if not named:
        return page.get("scope") == "global" or page.is_true("pinned")
    project = projects.named(db, project_id)
    return project is not None and named in projects.spellings(db, project)
