"""The briefing, in its three steps: apply the curator's decisions, build the text, and note what was shown."""

import contextlib
import os
import sqlite3
import time

from akw.base import clock, installation
from akw.base.errors import AkwError
from akw.briefing import contents, costly_errors, found_proposals, open_work, own_session, unconfirmed
from akw.briefing.contents import Material
from akw.briefing.text import Briefing, compose_briefing, compose_for_subagent, without_own_session
from akw.capture import echoes
from akw.capture.catch_up import catch_up
from akw.current_project import Scope, project_here
from akw.journal import database, hook_errors, notes, projects, shown
from akw.known_errors import learn
from akw.review import obsidian
from akw.review.found import Update
from akw.workspace import Workspace, agent_actor

_APPLYING_TIME = 3  # Seconds.
# Seconds from the start of gathering. With start-up and wording, a briefing stays under two.
_DRAFTING_TIME = 0.5
_READING_TIME = 1.3
_LEARNING_TIME = 0.4  # For the errors on new pages, after the rest is read.
_FIXED_BYTES = 800  # About what every briefing spends on saying how to use akw.
_WORK_SHARE = 0.45  # Of the rest, the most that unfinished work may take.
_WORK_SHARE_COMPACTED = 0.25  # Less where the agent's own session needs the room.
_ERRORS_SHARE = 0.14
_ERRORS_SHARE_COMPACTED = 0.07
_MAX_ERRORS_BYTES = 700
_UNCONFIRMED_SHARE = 0.22
_SUBAGENT_BYTES = 2_000
_STORE_ERRORS = (sqlite3.Error, OSError, AkwError)


def brief(space: Workspace) -> Briefing:
    """The briefing for the caller's project. It applies no decision, and nothing remembers that it was given."""
    return _build(space, _gather(space), ask_to_mention=False)


def brief_session(space: Workspace, *, opening: bool, compacted: bool = False) -> Briefing:
    """The briefing that a hook hands to its session. `opening` is for the start of one that a person attends.

    A session that was `compacted` also gets back what it had been told and had done.
    """
    _apply_decisions(space)
    material = _gather(space, compacted=compacted)
    ask_to_mention = opening and _is_mention_due(space, material)
    briefing = _build(space, material, ask_to_mention=ask_to_mention)
    try:
        with database.transaction(space.journal):
            if compacted:
                shown.forget_pages(space.journal, space.actor.group_id or "")
            _note_shown(space, briefing, material)
            if opening:
                _note_told(space, material, mentioned=ask_to_mention)
    except _STORE_ERRORS:
        pass  # The briefing matters more than the note that it was given.
    return briefing


def preview(space: Workspace, project: Scope, host: str) -> Briefing:
    """The briefing that a person's next session with this host would open on, in the project's folder.

    It applies no decision, queues no proposal, and nothing remembers that it was shown.
    """
    known = projects.named(space.reader, project.id or project.name)
    folder = known.path if known and known.path else os.path.join(projects.NO_PLACE, "project")
    newcomer = agent_actor(host, f"preview-{os.urandom(8).hex()}")
    with space.derive(actor=newcomer, folder=folder, project=project.id or project.name) as there:
        material = _gather(there, queueing=False)
        return _build(there, material, ask_to_mention=_is_mention_due(there, material))


def brief_subagent(space: Workspace, agent_type: str = "") -> str:
    """The guidance in short, or "" if there is none. It applies no decision, and leaves no note that it was given."""
    deadline = time.monotonic() + _READING_TIME
    material = contents.gather_guidance(space, project_here(space), deadline=deadline, agent_type=agent_type)
    return compose_for_subagent(material, limit=_SUBAGENT_BYTES, command=installation.shortest_command())


def _apply_decisions(space: Workspace) -> None:
    try:
        obsidian.apply(space, unseen=True, deadline=time.monotonic() + _APPLYING_TIME)
    except _STORE_ERRORS:
        pass  # They stay on their pages, for the next time.


def _gather(space: Workspace, *, compacted: bool = False, queueing: bool = True) -> Material:
    """All that the briefing could hold. Like every reader, this first writes the drafts that are due.

    With `queueing`, the lessons and pitfalls in the inbox are brought up to date as well.
    """
    started = time.monotonic()
    unsaved = catch_up(space, deadline=started + _DRAFTING_TIME).unsaved
    is_drafted = time.monotonic() < started + _DRAFTING_TIME
    own_id = (space.actor.group_id or "") if compacted else ""
    deadline = started + _READING_TIME
    project = project_here(space)
    scanned = space.stores.scan()
    material = contents.gather(
        space, project, unsaved=unsaved, deadline=deadline, except_session=own_id, scanned=scanned
    )
    shared = space.settings.briefing_bytes - _FIXED_BYTES
    errors_room = min(int(shared * (_ERRORS_SHARE_COMPACTED if compacted else _ERRORS_SHARE)), _MAX_ERRORS_BYTES)
    said_room = int(shared * _UNCONFIRMED_SHARE)
    work_room = int(shared * (_WORK_SHARE_COMPACTED if compacted else _WORK_SHARE))
    if space.is_initialised:
        deadline = time.monotonic() + _LEARNING_TIME
        material.is_pending_complete = False
        # The rest of the briefing is worth giving even if the cache fails.
        with contextlib.suppress(sqlite3.Error, OSError), learn.fresh(space, scanned, deadline=deadline) as opened:
            queued = Update(is_complete=True)
            if queueing:
                queued = found_proposals.queue(space, project, scanned, opened, deadline=deadline)
            material.pending.proposals += queued.grown
            material.is_pending_complete = is_drafted and queued.is_complete
            material.unconfirmed = unconfirmed.lines(space, project, scanned, opened, material.guidance, room=said_room)
            material.errors = costly_errors.lines(space, project, opened, scanned.excluded, room=errors_room)
    if compacted:
        material.own_session = own_session.read(space.reader, own_id)
    material.failures = hook_errors.recent(space.locations, after=notes.get(space.reader, notes.FAILURES_TOLD))
    material.work = open_work.lines(space, work_room, installation.shortest_command())
    material.applied = obsidian.untold(space)
    return material


def _is_mention_due(space: Workspace, material: Material) -> bool:
    """Whether the agent should tell the person what waits for review. It is asked to once a day."""
    anything_waits = any(vars(material.pending).values())
    return anything_waits and notes.get(space.reader, notes.PENDING_MENTIONED) != clock.today()


def _build(space: Workspace, material: Material, *, ask_to_mention: bool) -> Briefing:
    command = installation.shortest_command()
    limit = space.settings.briefing_bytes
    return compose_briefing(material, limit=limit, command=command, ask_to_mention=ask_to_mention)


def _note_shown(space: Workspace, briefing: Briefing, material: Material) -> None:
    """Keep the agent's repeats of the briefing out of capture, and its sessions and whole pages out of recall."""
    whole_pages = [page.path for page in briefing.guidance if not page.content.endswith("…")]
    pages = [*whole_pages, *material.exported.held, *(record.path for record in briefing.sessions)]
    # What the session itself said and did is no echo when it comes up there again.
    fingerprints = echoes.fingerprints(without_own_session(briefing.text))
    shown.add(space.journal, space.actor.group_id or "", line_fingerprints=fingerprints, pages=pages)


def _note_told(space: Workspace, material: Material, *, mentioned: bool) -> None:
    """Note the news that a person has now had, so that the next briefing leaves it out."""
    if material.applied:
        obsidian.mark_told(space)
    if mentioned:
        notes.put(space.journal, notes.PENDING_MENTIONED, clock.today())
    if material.failures:
        notes.put(space.journal, notes.FAILURES_TOLD, material.failures[-1].at)
