"""Which sessions can be resumed on this machine, and by what command."""

from dataclasses import replace

from akw.hosts import known_profiles, resume
from akw.search.hit import Hit
from akw.workspace import Workspace

# A session that `akw group` or agent-knowledge recorded has an id that no host knows.
_FIRST_SEGMENT = """
    SELECT agent, folder FROM segments WHERE group_id = ? AND origin IN ('live', 'import') ORDER BY started_at LIMIT 1
"""


def with_resume_commands(space: Workspace, hits: list[Hit], *, from_anywhere: bool = False) -> list[Hit]:
    """The hits, each with the command that resumes its session, if there is one."""
    return [replace(hit, resume=resume_command(space, hit.session_id, from_anywhere=from_anywhere)) for hit in hits]


def resume_command(space: Workspace, session_id: str | None, *, from_anywhere: bool = False) -> str | None:
    """The command that resumes a session from the caller's folder, or from any.

    It is made from the journal, never from a page, which may have been edited or have come from another machine.
    """
    segment = space.reader.execute(_FIRST_SEGMENT, (session_id,)).fetchone() if session_id else None
    if not session_id or segment is None:
        return None
    profile = known_profiles.with_session(space.locations, segment["agent"], session_id)
    here = "" if from_anywhere else space.folder
    return resume.command(
        segment["agent"], session_id, segment["folder"], here, profile.command_prefix if profile else ""
    )
