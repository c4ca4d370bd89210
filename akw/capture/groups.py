"""A session's life, driven by commands instead of a host's hooks."""

import os
import re
from dataclasses import dataclass

from akw import hosts
from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.base.locations import named_project
from akw.capture import drafts, privacy, recorder
from akw.current_project import project_here
from akw.hosts.event import END, FROM_AGENT, PROMPT, RECORD, START, SUMMARY, Entry, Event
from akw.journal import append, database, notes, sessions
from akw.journal.sessions import Segment
from akw.vault.guard import Actor
from akw.workspace import Workspace, agent_actor

IDLE_MINUTES = 30

_ORIGIN = "shell"
_JOURNAL_WAIT = 2
_GENERATED_ID = re.compile("[0-9a-f]{32}")
_ID_PREFIX = re.compile(r"[0-9a-f-]{6,}(?:\.\.\.)?")


@dataclass(frozen=True)
class Started:
    group_id: str
    segment: Segment | None
    """The segment that was opened, or None where the session is not being recorded."""
    idle_closed: Segment | None = None
    """The group's earlier segment, if it was closed for having been idle."""


@dataclass(frozen=True)
class Ended:
    group_id: str
    drafts: list[str]


def start(
    space: Workspace, group: str = "", *, project: str = "", agent: str = hosts.DEFAULT, folder: str = ""
) -> Started:
    """Open a segment, of a new group or of one that is continued. An open one is closed first."""
    folder = os.path.abspath(os.path.expanduser(folder or _folder(space)))
    event = _event(space, START, _id_to_start(space, group), agent=agent, folder=folder, project=project)
    privacy.scrub(event)
    is_unrecorded = hosts.is_disabled() or privacy.is_opted_out(
        space.locations, space.settings, space.reader, folder, event.project
    )
    if is_unrecorded:
        space.remarks.append("This session is not being recorded.")
        return Started(event.group_id, None)
    db = space.journal
    recorder.drain(db, space.locations, space.settings)
    with database.transaction(db):
        earlier = open_segment(space, event.group_id)
        is_idle = earlier is not None and earlier.latest_at < clock.ago(minutes=IDLE_MINUTES)
        if earlier and (is_idle or earlier.turn_count):
            append.close_segment(db, earlier.id, earlier.latest_at, "idle_close" if is_idle else "")
        recorder.apply(db, event)
    _write_drafts(space, event.group_id)
    return Started(event.group_id, open_segment(space, event.group_id), earlier if is_idle else None)


def record(space: Workspace, entries: list[Entry], group: str = "", *, session_id: str = "", turn_id: str = "") -> bool:
    """Store a prompt, a reply or both at once. Returns False if there is no group to take them.

    A prompt that an agent hands in is marked, so that it never counts as the user's evidence.
    """
    if hosts.is_disabled():
        return False
    group_id = chosen(space, group, session_id=session_id, claim=True)
    if group_id is None:
        return False
    event = _event(space, RECORD, group_id)
    event.entries = [_as_from_agent(entry) for entry in entries] if space.actor.is_agent else entries
    event.turn_id = turn_id
    return recorder.capture(space.locations, space.settings, event, wait=min(space.wait, _JOURNAL_WAIT))


def summarise(space: Workspace, content: str, group: str = "") -> str | None:
    """Keep a summary with the group's latest segment. Returns the group's id, or None if it is not being recorded."""
    if not content.strip():
        raise Invalid("The summary is empty.", hint="Say what was done, and why.")
    group_id = chosen(space, group)
    if group_id is None:
        raise NotFound("No group is open here.", hint="Name one with -g; `akw groups` lists them.")
    if not record(space, [Entry(SUMMARY, content)], group):
        return None
    _write_drafts(space, group_id)
    return group_id


def end(space: Workspace, group: str = "") -> Ended:
    """Close the group's open segment and write its draft. A group that is named may have ended already."""
    recorder.drain(space.journal, space.locations, space.settings)
    group_id = chosen(space, group)
    if group_id is None or not (group or open_segment(space, group_id)):
        raise NotFound("No active group.", hint="Start one with `akw group start`.")
    with database.transaction(space.journal):
        recorder.apply(space.journal, _event(space, END, group_id))
    return Ended(group_id, _write_drafts(space, group_id))


def open_segment(space: Workspace, group_id: str | None) -> Segment | None:
    """The group's latest segment, if that is still open."""
    if not group_id:
        return None
    latest = append.latest_segment(space.reader, group_id)
    if latest is None or latest["ended_at"] is not None:
        return None
    return sessions.get(space.reader, latest["id"])


def chosen(space: Workspace, group: str = "", *, session_id: str = "", claim: bool = False) -> str | None:
    """The id of the group that a command acts on.

    That is the group named; else the caller's own; else the newest open one of this folder, or of this project.
    A caller whose own id names no group takes over one that `group start` opened for it, but never another session's.
    With `claim`, that choice is remembered.
    """
    if group:
        return sessions.group_id_from(space.reader, privacy.scrub_id(group))
    given_ids = (session_id or space.actor.host_session, os.environ.get("AKW_GROUP_ID", ""))
    own_ids = [privacy.scrub_id(each) for each in given_ids if each]
    if own_ids:
        return _chosen_by_ids(space, own_ids, claim=claim)
    if segment_id := space.own_segment():
        return sessions.get(space.reader, segment_id).group_id
    nearest = _newest_here(space, sessions.still_open(space.reader))
    return nearest.group_id if nearest else None


def session_actor(space: Workspace, host_name: str, session_id: str) -> Actor:
    """The agent behind a server that outlives sessions, with the session that it is in now.

    An MCP server gets no session id from Codex, and keeps its first one after Claude Code's /clear.
    """
    latest = append.latest_segment(space.reader, session_id)
    has_ended = latest is not None and latest["ended_at"]
    actor = agent_actor(host_name, "" if has_ended else session_id)
    if actor.group_id:
        return actor
    with space.derive(actor=actor) as agents_space:
        segment_id = agents_space.own_segment()
    if not segment_id:
        return actor
    return agent_actor(host_name, sessions.get(space.reader, segment_id).group_id)


def _as_from_agent(entry: Entry) -> Entry:
    return Entry(PROMPT, entry.text, FROM_AGENT) if entry.kind == PROMPT else entry


def _chosen_by_ids(space: Workspace, own_ids: list[str], *, claim: bool) -> str:
    """The group of a caller that has ids of its own. If there is none to take over, its first id names a new one."""
    db = space.reader
    for own_id in own_ids:
        if sessions.exists(db, own_id):
            return own_id
        if claimed := open_segment(space, notes.get(db, notes.group_of(own_id))):
            return claimed.group_id
    unclaimed = [segment for segment in sessions.still_open(db) if _is_unclaimed(space, segment)]
    nearest = _newest_here(space, unclaimed)
    if nearest is None:
        return own_ids[0]
    if claim:
        notes.put(space.journal, notes.group_of(own_ids[0]), nearest.group_id)
        notes.put(space.journal, notes.claimed_by(nearest.group_id), own_ids[0])
    return nearest.group_id


def _newest_here(space: Workspace, segments: list[Segment]) -> Segment | None:
    """The newest of these segments that ran in the caller's folder, or failing that in its project."""
    if not segments:
        return None
    folder = os.path.realpath(_folder(space))
    here = [segment for segment in segments if os.path.realpath(segment.folder) == folder]
    if not here:
        project_id = project_here(space).id
        here = [segment for segment in segments if segment.project_id == project_id]
    return max(here, key=lambda segment: segment.started_at, default=None)


def _is_unclaimed(space: Workspace, segment: Segment) -> bool:
    """Whether `group start` made up this segment's group id, and no session has taken the group over."""
    is_generated = segment.origin == _ORIGIN and _GENERATED_ID.fullmatch(segment.group_id) is not None
    return is_generated and not notes.get(space.reader, notes.claimed_by(segment.group_id))


def _id_to_start(space: Workspace, group: str) -> str:
    """The id of the group that `start` opens. An unknown id makes a new group.

    Only hex digits count as the prefix of a known id, so that `job-1` does not continue `job-10`.
    """
    if not group.strip():
        return space.actor.host_session or os.urandom(16).hex()
    if _ID_PREFIX.fullmatch(group):
        try:
            return sessions.group_id_from(space.reader, group)
        except NotFound:
            pass
    return group


def _event(
    space: Workspace, kind: str, group_id: str, *, agent: str = "", folder: str = "", project: str = ""
) -> Event:
    """An event in this group. Its agent and folder default to the group's, or for a new group to the caller's."""
    if latest := append.latest_segment(space.reader, group_id):
        agent = agent or latest["agent"]
        folder = folder or latest["folder"]
    else:
        callers_agent = space.actor.name if space.actor.is_agent else hosts.DEFAULT
        agent = agent or callers_agent
        folder = folder or _folder(space)
    return Event(kind, agent, group_id, folder=folder, project=project or named_project(), origin=_ORIGIN)


def _folder(space: Workspace) -> str:
    return hosts.project_folder() or space.folder


def _write_drafts(space: Workspace, group_id: str) -> list[str]:
    segments = sessions.of_group(space.journal, group_id)
    due = [segment.id for segment in segments if segment.ended_at and not segment.is_drafted]
    return drafts.write(space.journal, space.vault, due)
