"""Groups and their turns, as agent-knowledge's commands report them: rows of start, turn and end."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.capture import draft_text, excerpts, outline
from akw.hosts.event import APPROVED_PLAN, BY_USER, COMMANDS, FILE, REPLY
from akw.journal import drafts, projects, sessions
from akw.journal.sessions import Segment, Turn
from akw.workspace import Workspace

NO_PROMPT = "(no prompt captured)"


@dataclass(frozen=True)
class Group:
    """One host session, with the totals of its segments."""

    group_id: str
    kind: str
    """The kind of its last row: start, turn, end or idle_close."""
    started_at: str
    latest_at: str
    agent: str
    project: str | None
    project_id: str | None
    topic: str
    turn_count: int
    drafts: list[str]


@dataclass(frozen=True)
class Row:
    """A turn, or a marker of the start or the end of a segment."""

    id: str
    group_id: str
    kind: str
    request: str | None
    response: str | None
    created_at: str
    segment_start_at: str
    metadata: dict[str, object] = field(default_factory=dict)


def groups(space: Workspace, *, project: str | None = None, last: int = 0) -> list[Group]:
    """The recorded groups, oldest first. `last` keeps only that many, the most recently active."""
    kept = _segments_by_group(space, project)
    if last:
        recent = {segments[0].group_id for segments in sorted(kept, key=_latest_at)[-last:]}
        kept = [segments for segments in kept if segments[0].group_id in recent]
    return [_group(space, segments) for segments in kept]


def last_worked_in(space: Workspace, project: str | None, limit: int) -> list[Group]:
    """The groups with the latest turns, the newest first. To open a session or to close it is no work in it."""
    with_turns = [segments for segments in _segments_by_group(space, project) if _worked_at(segments)]
    newest = sorted(with_turns, key=_worked_at, reverse=True)[:limit]
    return [replace(_group(space, segments), latest_at=_worked_at(segments)) for segments in newest]


def rows(space: Workspace, group: str, segment_start: str | None = None) -> list[Row]:
    """A group's rows in order, or only those of the segment that started at `segment_start`."""
    group_id = sessions.group_id_from(space.reader, group)
    segments = sessions.of_group(space.reader, group_id)
    if segment_start is not None:
        segments = _started_at(segments, segment_start)
    found = []
    for segment in segments:
        details = {"agent": segment.agent, "project_id": segment.project_id, "working_dir": segment.folder}
        found.append(marker(segment, "start", segment.started_at, details))
        found += [_turn_row(segment, turn) for turn in sessions.turns(space.reader, segment.id)]
        if segment.ended_at:
            found.append(marker(segment, _last_kind(segment), segment.ended_at, {}))
    return found


def marker(segment: Segment, kind: str, at: str, metadata: Mapping[str, object]) -> Row:
    """The row that marks a segment's start or end."""
    return Row(
        id=_row_id(segment, kind),
        group_id=segment.group_id,
        kind=kind,
        request=None,
        response=None,
        created_at=at,
        segment_start_at=segment.started_at,
        metadata=dict(metadata),
    )


def _segments_by_group(space: Workspace, project: str | None) -> list[list[Segment]]:
    db = space.reader
    wanted = projects.named(db, project) if project else None
    if project and wanted is None:
        raise NotFound(f"Project not found: {project}", hint="`akw project ls` lists them.")
    by_group: dict[str, list[Segment]] = {}
    for segment in sessions.every(db):
        by_group.setdefault(segment.group_id, []).append(segment)
    kept = list(by_group.values())
    if wanted is not None:
        kept = [segments for segments in kept if any(segment.project_id == wanted.id for segment in segments)]
    return kept


def _turn_row(segment: Segment, turn: Turn) -> Row:
    return Row(
        id=turn.host_id or _row_id(segment, str(turn.number)),
        group_id=segment.group_id,
        kind="turn",
        request="\n\n".join(turn.texts(*BY_USER) or turn.texts(APPROVED_PLAN)) or NO_PROMPT,
        response="\n\n".join(turn.texts(REPLY)) or None,
        created_at=turn.created_at,
        segment_start_at=segment.started_at,
        metadata={"files": turn.texts(FILE), "commands": turn.texts(*COMMANDS)},
    )


def _started_at(segments: list[Segment], given: str) -> list[Segment]:
    """The segments that started at exactly this time, or else within the same second."""
    start = clock.normalise(given)
    if start is None:
        raise Invalid(f"{given!r} is not a time.", hint="Give one such as 2026-05-04T09:00:00Z.")
    if exact := [segment for segment in segments if segment.started_at == start]:
        return exact
    second = len("2026-05-04T09:00:00")
    return [segment for segment in segments if segment.started_at[:second] == start[:second]]


def _group(space: Workspace, segments: list[Segment]) -> Group:
    first = segments[0]
    return Group(
        group_id=first.group_id,
        kind=_last_kind(segments[-1]),
        started_at=first.started_at,
        latest_at=_latest_at(segments),
        agent=first.agent,
        project=first.project,
        project_id=first.project_id,
        topic=_topic(space, segments),
        turn_count=sum(segment.turn_count for segment in segments),
        drafts=[record.path for segment in segments for record in drafts.of_segment(space.reader, segment.id)],
    )


def _topic(space: Workspace, segments: list[Segment]) -> str:
    """The topic of the first segment that has a title, a prompt or a summary.

    As in its draft, an opening that names no task gives way to one that does. Only then are its turns read.
    """
    for segment in segments:
        prompt = "" if segment.title else sessions.first_prompt(space.reader, segment.id)
        if prompt and not outline.names_a_task(prompt):
            return draft_text.title_of(segment, sessions.turns(space.reader, segment.id))
        if text := segment.title or prompt or segment.summary:
            return excerpts.topic(text)
    return ""


def _latest_at(segments: list[Segment]) -> str:
    return max(segment.ended_at or segment.latest_at for segment in segments)


def _worked_at(segments: list[Segment]) -> str:
    return max((segment.latest_at for segment in segments if segment.turn_count), default="")


def _last_kind(segment: Segment) -> str:
    """The kind of a segment's last row."""
    if segment.ended_at:
        return "idle_close" if segment.recovery_kind == "idle_close" else "end"
    return "turn" if segment.turn_count else "start"


def _row_id(segment: Segment, what: str) -> str:
    return hashlib.sha256(f"{segment.group_id} {segment.started_at} {what}".encode()).hexdigest()[:32]
