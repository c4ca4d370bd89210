"""Groups and their turns, as agent-knowledge's commands report them: rows of start, turn and end."""

from dataclasses import dataclass, field

from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.capture import draft_text
from akw.hosts.event import COMMAND, FAILED_COMMAND, FILE, PROMPT, REPLY
from akw.journal import drafts, projects, sessions
from akw.journal.sessions import Segment
from akw.workspace import Workspace

NO_PROMPT = "(no prompt captured)"


@dataclass(frozen=True)
class Group:
    group_id: str
    kind: str
    """Of its last row: start, turn, end or idle_close."""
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
    id: str
    group_id: str
    kind: str
    request: str | None
    response: str | None
    created_at: str
    segment_start_at: str
    metadata: dict[str, object] = field(default_factory=dict)


def groups(space: Workspace, *, project: str | None = None, last: int = 0) -> list[Group]:
    """Oldest first."""
    db = space.reader
    wanted = projects.named(db, project) if project else None
    if project and wanted is None:
        raise NotFound(f"Project not found: {project}", hint="`akw project ls` lists them.")
    by_group: dict[str, list[Segment]] = {}
    for segment in sessions.every(db):
        by_group.setdefault(segment.group_id, []).append(segment)
    kept = [each for each in by_group.values() if wanted is None or any(s.project_id == wanted.id for s in each)]
    if last:
        recent = {each[0].group_id for each in sorted(kept, key=_latest_at)[-last:]}
        kept = [each for each in kept if each[0].group_id in recent]
    return [_group(space, segments) for segments in kept]


def rows(space: Workspace, group: str, segment_start: str | None = None) -> list[Row]:
    segments = sessions.of_group(space.reader, sessions.group_id_from(space.reader, group))
    if segment_start is not None:
        if (start := clock.normalise(segment_start)) is None:
            raise Invalid(f"{segment_start!r} is not a time.", hint="Give one such as 2026-05-04T09:00:00Z.")
        exact = [segment for segment in segments if segment.started_at == start]
        segments = exact or [segment for segment in segments if segment.started_at[:19] == start[:19]]
    found = []
    for segment in segments:
        details = {"agent": segment.agent, "project_id": segment.project_id, "working_dir": segment.folder}
        found.append(marker(segment, "start", segment.started_at, details))
        for turn in sessions.turns(space.reader, segment.id):
            found.append(
                Row(
                    turn.host_id or _row_id(segment, str(turn.number)),
                    segment.group_id,
                    "turn",
                    "\n\n".join(turn.texts(PROMPT)) or NO_PROMPT,
                    "\n\n".join(turn.texts(REPLY)) or None,
                    turn.created_at,
                    segment.started_at,
                    {"files": turn.texts(FILE), "commands": turn.texts(COMMAND, FAILED_COMMAND)},
                )
            )
        if segment.ended_at:
            found.append(marker(segment, _kind(segment), segment.ended_at, {}))
    return found


def marker(segment: Segment, kind: str, at: str, metadata: dict[str, object] | dict[str, str | None]) -> Row:
    return Row(_row_id(segment, kind), segment.group_id, kind, None, None, at, segment.started_at, dict(metadata))


def _group(space: Workspace, segments: list[Segment]) -> Group:
    first = segments[0]
    topics = (each.title or sessions.first_prompt(space.reader, each.id) or each.summary for each in segments)
    return Group(
        first.group_id,
        _kind(segments[-1]),
        first.started_at,
        _latest_at(segments),
        first.agent,
        first.project,
        first.project_id,
        draft_text.topic(next(filter(None, topics), "")),
        sum(segment.turn_count for segment in segments),
        [record.path for segment in segments for record in drafts.of_segment(space.reader, segment.id)],
    )


def _latest_at(segments: list[Segment]) -> str:
    return max(segment.ended_at or segment.latest_at for segment in segments)


def _kind(segment: Segment) -> str:
    if segment.ended_at:
        return "idle_close" if segment.recovery_kind == "idle_close" else "end"
    return "turn" if segment.turn_count else "start"


def _row_id(segment: Segment, what: str) -> str:
    import hashlib

    return hashlib.sha256(f"{segment.group_id} {segment.started_at} {what}".encode()).hexdigest()[:32]
