"""Which sessions can be resumed on this machine, and by what command."""

import os
from dataclasses import dataclass, replace

from akw import hosts
from akw.hosts import known_profiles, profiles, resume
from akw.search.hit import Hit
from akw.workspace import Workspace

# A session that `akw group` or agent-knowledge recorded has an id that no host knows.
_FIRST_SEGMENT = """
    SELECT agent, folder FROM segments WHERE group_id = ? AND origin IN ('live', 'import') ORDER BY started_at LIMIT 1
"""


@dataclass(frozen=True)
class Resuming:
    command: str | None = None
    note: str | None = None
    """Why the command may not work here, or what to do instead."""


def with_resume_commands(space: Workspace, hits: list[Hit], *, from_anywhere: bool = False) -> list[Hit]:
    """The hits, each with the command that resumes its session, if there is one."""
    ways = [how_to_resume(space, hit.session_id, from_anywhere=from_anywhere) for hit in hits]
    return [replace(hit, resume=way.command, resume_note=way.note) for hit, way in zip(hits, ways, strict=True)]


def how_to_resume(space: Workspace, session_id: str | None, *, from_anywhere: bool = False) -> Resuming:
    """The command that resumes a session from the caller's folder, or from any. One that is in doubt has a note.

    It is made from the journal, never from a page, which may have been edited or have come from another machine.
    """
    segment = space.reader.execute(_FIRST_SEGMENT, (session_id,)).fetchone() if session_id else None
    if not session_id or segment is None:
        return Resuming()
    host_name, folder = segment["agent"], segment["folder"]
    profile = known_profiles.with_session(space.locations, host_name, session_id)
    here = "" if from_anywhere else space.folder
    command = resume.command(host_name, session_id, folder, here, profile.command_prefix if profile else "")
    if command is None:
        return Resuming()
    if host_name in hosts.names_with(hosts.CHATS):
        return _beside_an_editor(host_name, session_id, command)
    if profile or os.path.isdir(folder):
        return Resuming(command)
    return Resuming(command, _doubt_without_folder(host_name, session_id))


def _beside_an_editor(host_name: str, session_id: str, command: str) -> Resuming:
    chats = hosts.load_chats(host_name)
    label = hosts.named(host_name).label
    if chats.is_in_command_line(session_id):
        return Resuming(command)
    if chats.is_in_editor(session_id):
        return Resuming(note=f"Open this chat in {label}'s editor.")
    return Resuming(command, f"That works only for a chat of {label}'s command line, on its machine.")


def _doubt_without_folder(host_name: str, session_id: str) -> str | None:
    """A host with profiles can be asked for the transcript. Claude Code resumes one that it has from any folder."""
    if not profiles.variable(host_name):
        return "Its folder is not on this machine, so that may not work here."
    if known_profiles.has_session(profiles.current(host_name), session_id):
        return None
    return "Its transcript was not found on this machine. Run that where it is."
