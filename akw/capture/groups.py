"""A session's life, driven by commands instead of a host's hooks."""

import os
import re
from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.base.locations import named_project
from akw.capture import drafts, privacy, recorder
from akw.current_project import project_here
from akw.hosts.event import END, RECORD, START, SUMMARY, Entry, Event
from akw.journal import append, database, notes, sessions
from akw.journal.sessions import Segment
from akw.vault.guard import Actor
from akw.workspace import Workspace, agent_actor

IDLE_MINUTES = 30


@dataclass(frozen=True)
class Started:
    group_id: str
    segment: Segment | None
    """None where the session is not being recorded."""
    idle_closed: Segment | None = None


@dataclass(frozen=True)
class Ended:
    group_id: str
    drafts: list[str]


def start(space: Workspace, group: str = "", *, project: str = "", agent: str = "claude", folder: str = "") -> Started:
    """Open a segment, of a new group or of one that is continued. An open one is closed first."""
    folder = os.path.abspath(os.path.expanduser(folder or _folder(space)))
    group_id = _continued(space, group) if group.strip() else space.actor.host_session or os.urandom(16).hex()
    event = _event(space, START, group_id, agent=agent, folder=folder, project=project)
    privacy.scrub(event)
    if privacy.is_disabled() or privacy.is_opted_out(
        space.locations, space.settings, space.reader, folder, event.project
    ):
        space.remarks.append("This session is not being recorded.")
        return Started(event.group_id, None)
    recorder.drain(db := space.journal, space.locations, space.settings)
    with database.transaction(db):
        earlier = open_segment(space, event.group_id)
        is_idle = earlier is not None and earlier.latest_at < clock.ago(minutes=IDLE_MINUTES)
        if earlier and (is_idle or earlier.turn_count):
            append.close_segment(db, earlier.id, earlier.latest_at, "idle_close" if is_idle else "")
        recorder.apply(db, event)
    _write_drafts(space, event.group_id)
    return Started(event.group_id, open_segment(space, event.group_id), earlier if is_idle else None)


def record(space: Workspace, entries: list[Entry], group: str = "", *, session_id: str = "", turn_id: str = "") -> bool:
    """Store a prompt, a reply or both at once. Returns False if there is no group to take them."""
    if privacy.is_disabled() or (group_id := chosen(space, group, session_id=session_id, claim=True)) is None:
        return False
    event = _event(space, RECORD, group_id)
    event.entries, event.turn_id = entries, turn_id
    return recorder.capture(space.locations, space.settings, event, wait=min(space.wait, 2))


def summarise(space: Workspace, content: str, group: str = "") -> str | None:
    """Keep a summary with the group's latest segment. Returns the group's id, or None if it is not being recorded."""
    if not content.strip():
        raise Invalid("The summary is empty.", hint="Say what was done, and why.")
    if (group_id := chosen(space, group)) is None:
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
    latest = append.latest_segment(space.reader, group_id) if group_id else None
    return sessions.get(space.reader, latest["id"]) if latest and latest["ended_at"] is None else None


def chosen(space: Workspace, group: str = "", *, session_id: str = "", claim: bool = False) -> str | None:
    """The group named; else the caller's own; else the newest open one of this folder, or of this project.

    A caller whose own id names no group takes over one that `group start` opened for it, but never another session's.
    With `claim`, that choice is remembered.
    """
    db = space.reader
    if group:
        return sessions.group_id_from(db, privacy.scrub_id(group))
    named = (session_id or space.actor.host_session, os.environ.get("AKW_GROUP_ID", ""))
    own = [privacy.scrub_id(each) for each in named if each]
    for candidate in own:
        if sessions.exists(db, candidate):
            return candidate
        if claimed := open_segment(space, notes.get(db, notes.group_of(candidate))):
            return claimed.group_id
    if not own and (segment_id := space.own_segment()):
        return sessions.get(db, segment_id).group_id
    running = sorted(sessions.still_open(db), key=lambda segment: segment.started_at, reverse=True)
    if own:
        running = [segment for segment in running if _is_unclaimed(space, segment)]
    here = [segment for segment in running if os.path.realpath(segment.folder) == os.path.realpath(_folder(space))]
    if running and not here:
        project_id = project_here(space).id
        here = [segment for segment in running if segment.project_id == project_id]
    if here and own and claim:
        notes.put(space.journal, notes.group_of(own[0]), here[0].group_id)
        notes.put(space.journal, notes.claimed_by(here[0].group_id), own[0])
    return here[0].group_id if here else next(iter(own), None)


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
    return agent_actor(host_name, sessions.get(space.reader, segment_id).group_id) if segment_id else actor


def _is_unclaimed(space: Workspace, segment: Segment) -> bool:
    is_generated = segment.origin == "shell" and re.fullmatch("[0-9a-f]{32}", segment.group_id) is not None
    return is_generated and not notes.get(space.reader, notes.claimed_by(segment.group_id))


def _continued(space: Workspace, group: str) -> str:
    """An unknown id makes a new group. Only hex digits count as a prefix, so `job-1` is not `job-10`."""
    if re.fullmatch(r"[0-9a-f-]{6,}(?:\.\.\.)?", group):
        try:
            return sessions.group_id_from(space.reader, group)
        except NotFound:
            pass
    return group


def _event(
    space: Workspace, kind: str, group_id: str, *, agent: str = "", folder: str = "", project: str = ""
) -> Event:
    latest = append.latest_segment(space.reader, group_id)
    agent = agent or (latest["agent"] if latest else space.actor.name if space.actor.is_agent else "claude")
    folder = folder or (latest["folder"] if latest else _folder(space))
    project = project or named_project()
    return Event(kind, agent, group_id, folder=folder, project=project, origin="shell")


def _folder(space: Workspace) -> str:
    return os.environ.get("CLAUDE_PROJECT_DIR") or space.folder


def _write_drafts(space: Workspace, group_id: str) -> list[str]:
    ended = [each.id for each in sessions.of_group(space.journal, group_id) if each.ended_at and not each.is_drafted]
    return drafts.write(space.journal, space.vault, ended)
