"""Turning agent-knowledge's rows of start, turn and end into segments, and tying its drafts to them."""

import json
from dataclasses import dataclass, field
from typing import Any

from akw.base import clock
from akw.capture import privacy
from akw.capture.group_rows import NO_PROMPT
from akw.hosts.event import FILE, PROMPT, REPLY, SUMMARY, Entry
from akw.journal import append, drafts, projects, sessions
from akw.journal.database import Database
from akw.pages.archive import draft_name
from akw.vault.scan import scan
from akw.vault.store import Vault

Rows = list[dict[str, Any]]

_EPOCH = "1970-01-01T00:00:00.000000Z"
_LEFTOVERS_GROUP = "agent-knowledge-leftovers"


@dataclass
class _Segment:
    id: int
    group_id: str
    started_at: str
    latest_at: str
    is_open: bool = True
    turn_ids: list[int] = field(default_factory=list)
    draft_paths: list[str] = field(default_factory=list)


def time_of(value: object) -> str:
    """An old row's time in akw's form. One that cannot be read counts as the earliest of all."""
    return clock.normalise(_bare(value)) or _EPOCH


def from_json(text: object, kind: type) -> Any:
    """The list or dict that a column holds as JSON, or an empty one if it holds anything else."""
    try:
        value = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, kind) else kind()


class Carrier:
    """Carries old sessions into the journal, in the caller's transaction. Call `finish` after adding the rows."""

    def __init__(self, db: Database, vault: Vault, draft_rows: Rows, edit_rows: Rows) -> None:
        self._db = db
        self._vault = vault
        self._draft_rows = draft_rows
        self._draft_creations = [
            row for row in edit_rows if row["action"] == "create" and "/sessions/" in row["page_path"]
        ]
        self._groups: dict[str, list[_Segment]] = {}
        self._details: dict[str, dict[str, Any]] = {}

    def add_turns(self, rows: Rows) -> int:
        """Add the rows of the `turns` table, which also mark starts and ends. Returns the number of real turns."""
        for row in sorted(rows, key=lambda row: time_of(row["created_at"])):  # A tie keeps the order of the rows.
            group_id = privacy.scrub_id(_bare(row["group_id"]))
            at = time_of(row["created_at"])
            last = self._groups[group_id][-1] if group_id in self._groups else None
            if row["kind"] == "start":
                if last and last.is_open:
                    self._close(last, last.latest_at, "")
                self._open(group_id, at, from_json(row.get("metadata"), dict))
            elif row["kind"] == "turn":
                # A buffer could be flushed after the end, or into a group that never started.
                segment = last or self._open(group_id, at, {})
                self._add_turn(segment, str(row["id"]), row["request"], row["response"], at)
            elif last and last.is_open:
                self._close(last, at, "idle_close" if row["kind"] == "idle_close" else "")
        return sum(row["kind"] == "turn" for row in rows)

    def add_summaries(self, rows: Rows) -> int:
        """Add a segment for each row of `session_summaries`, and return how many had a summary.

        Their metadata is left behind, since it quotes the start of each secret that was redacted.
        """
        for row in rows:
            segment = self._open(privacy.scrub_id(_bare(row["id"])), time_of(row["started_at"]), row)
            if summary := privacy.scrub_text(SUMMARY, row["summary"] or ""):
                append.set_summary(self._db, segment.id, summary)
                append.set_title(self._db, segment.id, privacy.scrub_id(row["title"] or ""))
            if row["ended_at"]:
                self._close(segment, time_of(row["ended_at"]), "")
            if row["draft_path"]:
                segment.draft_paths.append(row["draft_path"])
        return sum(bool(row["summary"]) for row in rows)

    def add_leftovers(self, buffer: str, prompt: str) -> int:
        """Add the buffered turns and the pending prompt that never reached the database. Returns their number."""
        lines = [line for line in buffer.split("\n") if line.strip()]
        turns = [from_json(line, dict) or {"response": line} for line in lines]
        if prompt.strip():
            turns.append({"request": prompt})
        if not turns:
            return 0
        owner = self._owner_of_leftovers()
        for turn in turns:
            self._add_turn(owner, "", turn.get("request"), turn.get("response"), owner.latest_at)
        return len(turns)

    def finish(self) -> int:
        """Tie the old drafts to their segments, and return the number of groups.

        A segment that had a draft is not written up again, even if that draft is gone.
        """
        for row in self._draft_rows:
            self._tie(_bare(row["group_id"]), time_of(row["segment_start_at"]), row["draft_path"])
            if row["archived_at"]:
                drafts.set_archive_time(self._db, row["draft_path"], time_of(row["archived_at"]))
        for row in self._draft_creations:
            self._tie(_bare(row.get("group_id")), time_of(row["created_at"]), row["page_path"])
        paths_by_name = {draft_name(path): path for path in scan(self._vault.root).stamps if path.isprintable()}
        for segment in self._every_segment():
            self._record_drafts(segment, _present_paths(segment, paths_by_name))
        return len(self._groups)

    def _every_segment(self) -> list[_Segment]:
        return [segment for segments in self._groups.values() for segment in segments]

    def _owner_of_leftovers(self) -> _Segment:
        """Leftovers name no session. agent-knowledge would have given them to the open one with the newest row."""
        segments = self._every_segment()
        candidates = [segment for segment in segments if segment.is_open and not segment.draft_paths]
        if candidates:
            return max(candidates, key=lambda segment: segment.latest_at)
        at = max((segment.latest_at for segment in segments), default=clock.now())
        owner = self._open(_LEFTOVERS_GROUP, at, {})
        self._close(owner, at, "")
        return owner

    def _tie(self, group_id: str, at: str, path: str) -> None:
        """Give a draft to the segment that was running at that time, unless one of the group has it already."""
        segments = self._groups.get(privacy.scrub_id(group_id), [])
        tied = {draft_name(other) for segment in segments for other in segment.draft_paths}
        if not segments or draft_name(path) in tied:
            return
        started = [segment for segment in segments if segment.started_at <= at]
        owner = started[-1] if started else segments[0]
        owner.draft_paths.append(path)

    def _record_drafts(self, segment: _Segment, paths: list[str]) -> None:
        """Note these as the segment's drafts, which akw did not write and so never rewrites."""
        for path in paths:
            draft_id = drafts.begin_write(
                self._db, None, segment.id, path, held=drafts.NOT_OURS, coming=drafts.NOT_OURS
            )
            drafts.assign(self._db, draft_id, segment.turn_ids)
        if paths and not segment.is_open:
            drafts.finish_writes(self._db, segment.id, sessions.get(self._db, segment.id).revision, [])

    def _open(self, group_id: str, at: str, given: dict[str, Any]) -> _Segment:
        """Start a segment. A group's later start often gives no details, and means those that it gave before."""
        details = self._details.setdefault(group_id, {})
        details.update({key: value for key, value in given.items() if value})
        project = projects.named(self._db, _bare(details.get("project_id")))
        folder = details.get("working_dir", project.path if project else "")
        segment_id = append.open_segment(
            self._db,
            group_id,
            project_id=project.id if project else None,
            agent=privacy.scrub_id(str(details.get("agent", "claude"))),
            folder=privacy.scrub_text(FILE, str(folder)),
            at=at,
            origin="agent-knowledge",
        )
        segment = _Segment(segment_id, group_id, started_at=at, latest_at=at)
        self._groups.setdefault(group_id, []).append(segment)
        return segment

    def _close(self, segment: _Segment, at: str, recovery_kind: str) -> None:
        append.close_segment(self._db, segment.id, at, recovery_kind)
        segment.is_open = False

    def _add_turn(self, segment: _Segment, old_id: str, request: object, response: object, at: str) -> None:
        entries = []
        if request and request != NO_PROMPT:
            entries.append(Entry(PROMPT, str(request)))
        if response:
            entries.append(Entry(REPLY, str(response)))
        entries = privacy.scrub_entries(entries)
        if not entries:
            return
        turn_id = append.add_turn(self._db, segment.id, old_id, at)
        append.add_entries(self._db, segment.id, turn_id, entries, at)
        segment.turn_ids.append(turn_id)
        segment.latest_at = at


def _present_paths(segment: _Segment, paths_by_name: dict[str, str]) -> list[str]:
    """Where a segment's drafts are now, since they may have been moved. One that is gone keeps its old path."""
    known = list(segment.draft_paths)
    usual_name = _usual_draft_name(segment)
    if segment.turn_ids and usual_name in paths_by_name:
        known.append(usual_name)
    return list(dict.fromkeys(paths_by_name.get(draft_name(path), path) for path in known))


def _usual_draft_name(segment: _Segment) -> str:
    """The name that agent-knowledge gave a segment's draft, such as `1a2b3c4d-20260504-0930.md`."""
    day, _, time = segment.started_at.replace("-", "").replace(":", "").partition("T")
    return f"{segment.group_id[:8]}-{day}-{time[:4]}.md"


def _bare(value: object) -> str:
    """An id or a time without the quotes that a reindex in agent-knowledge's last version wrapped it in."""
    return str(value or "").strip().strip('"')
