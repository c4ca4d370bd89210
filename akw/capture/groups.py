"""Acting on a group from outside its hooks."""

from akw.base.errors import Invalid, NotFound
from akw.base.locations import is_inside
from akw.capture import drafting, privacy, recorder
from akw.hosts import event as kinds
from akw.hosts.event import Event
from akw.journal import sessions
from akw.workspace import Workspace


def default_group(space: Workspace) -> str | None:
    """The calling agent's own group, else the newest open one started from this folder, else this project's."""
    if space.actor.group_id:
        return privacy.scrub_id(space.actor.group_id)
    running = sorted(sessions.still_open(space.reader), key=lambda segment: segment.started_at, reverse=True)
    here = [
        segment
        for segment in running
        if is_inside(space.folder, segment.folder) and is_inside(segment.folder, space.folder)
    ]
    if running and not here:
        project_id = space.project_here()[1]
        here = [segment for segment in running if segment.project_id == project_id]
    return here[0].group_id if here else None


def summarise(space: Workspace, content: str, group: str | None = None) -> str | None:
    """Keep a summary with the group's latest segment. Returns the group's id, or None if it is not being recorded."""
    if not content.strip():
        raise Invalid("The summary is empty.", hint="Say what was done, and why.")
    opted_out = privacy.is_opted_out(space.locations, space.settings, space.reader, space.folder)
    if privacy.is_disabled() or (opted_out and group is None):
        return None
    recorder.drain(space.journal, space.locations, space.settings)
    group_id = sessions.group_id_from(space.reader, group) if group else default_group(space)
    if group_id is None:
        raise NotFound("No group is open here.", hint="Name one with -g.")
    segments = sessions.of_group(space.reader, group_id)
    folder = segments[-1].folder if segments else space.folder
    event = Event(kinds.RECORD, space.actor.name, group_id, folder=folder, entries=[(kinds.SUMMARY, content, "")])
    if not recorder.capture(space.locations, space.settings, event, wait=space.wait):
        return None
    ended = [segment.id for segment in sessions.of_group(space.journal, group_id) if segment.ended_at]
    drafting.write(space.journal, space.vault, ended[-1:])
    return group_id
