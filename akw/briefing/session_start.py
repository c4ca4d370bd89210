"""The briefing for the session or the folder that a workspace stands in."""

import sqlite3
import time

from akw.base import clock, installation
from akw.base.errors import AkwError
from akw.briefing import contents, open_work
from akw.briefing.text import Briefing, write
from akw.capture import echoes
from akw.capture.catch_up import catch_up
from akw.current_project import project_here
from akw.journal import database, hook_errors, notes, shown
from akw.review import obsidian
from akw.workspace import Workspace

# Seconds from the start of the work. With start-up and wording, the whole stays under two.
_DRAFTING_TIME, _READING_TIME = 0.5, 1.3
_APPLYING_TIME = 3
_FIXED_BYTES, _WORK_SHARE = 800, 0.45


def brief(space: Workspace, *, in_session: bool = False, opening: bool = False) -> Briefing:
    """`in_session` is for a hook, whose briefing is remembered; `opening`, for the start of an attended session."""
    started = time.monotonic()
    try:
        if in_session:
            obsidian.apply(space, unseen=True, deadline=started + _APPLYING_TIME)
    except (sqlite3.Error, OSError, AkwError):
        pass  # They stay on their pages, for the next time.
    started = time.monotonic()
    unsaved = catch_up(space, deadline=started + _DRAFTING_TIME)
    material = contents.gather(space, project_here(space), unsaved=unsaved, deadline=started + _READING_TIME)
    material.failures = hook_errors.recent(space.locations, after=notes.note(space.reader, "failures_told"))
    command, limit = installation.shortest_command(), space.settings.briefing_bytes
    material.work = open_work.lines(space, int((limit - _FIXED_BYTES) * _WORK_SHARE), command)
    material.applied = obsidian.untold(space)
    is_due = notes.note(space.reader, "pending_mentioned") != clock.today()
    mention = opening and is_due and any(vars(material.pending).values())
    briefing = write(material, limit=limit, command=command, ask_to_mention=mention)
    if in_session:
        whole = {echoes.mark(page.path) for page in briefing.guidance if not page.content.endswith("…")}
        try:
            with database.transaction(db := space.journal):
                shown.add_injected(db, space.actor.group_id or "", echoes.fingerprints(briefing.text) | whole)
                if opening and material.applied:
                    obsidian.mark_told(space)
                if mention:
                    notes.set_note(db, "pending_mentioned", clock.today())
                if opening and material.failures:
                    notes.set_note(db, "failures_told", material.failures[-1].at)
        except (sqlite3.Error, OSError, AkwError):
            pass  # The briefing matters more than the note that it was given.
    return briefing
