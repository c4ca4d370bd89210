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

_EPOCH = "1970-01-01T00:00:00.000000Z"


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
    return clock.normalise(_bare(value)) or _EPOCH


def from_json(text: object, kind: type) -> Any:
    try:
        value = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        value = None
    return value if isinstance(value, kind) else kind()


class Carrier:
    """Collects segments in the caller's transaction. `finish` ties the drafts to them."""

    def __init__(
        self, db: Database, vault: Vault, draft_rows: list[dict[str, Any]], edit_rows: list[dict[str, Any]]
    ) -> None:
        self._db = db
        self._vault = vault
        self._draft_rows = draft_rows
        self._created = [row for row in edit_rows if row["action"] == "create" and "/sessions/" in row["page_path"]]
        self._groups: dict[str, list[_Segment]] = {}
        self._details: dict[str, dict[str, Any]] = {}

    def add_turns(self, rows: list[dict[str, Any]]) -> int:
        for row in sorted(rows, key=lambda row: time_of(row["created_at"])):  # A tie keeps the order of the rows.
            group_id, at = privacy.scrub_id(_bare(row["group_id"])), time_of(row["created_at"])
            last = self._groups[group_id][-1] if group_id in self._groups else None
            if row["kind"] == "start":
                if last and last.is_open:
                    self._close(last, last.latest_at, "")
                self._open(group_id, at, from_json(row.get("metadata"), dict))
            elif row["kind"] == "turn":
                # A buffer could be flushed after the end, or into a group that never started.
                self._add_turn(
                    last or self._open(group_id, at, {}), str(row["id"]), row["request"], row["response"], at
                )
            elif last and last.is_open:
                self._close(last, at, "idle_close" if row["kind"] == "idle_close" else "")
        return sum(row["kind"] == "turn" for row in rows)

    def add_summaries(self, rows: list[dict[str, Any]]) -> int:
        """Their metadata is left behind: it quotes the start of each secret that was redacted."""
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
        """They name no owner. agent-knowledge would have given them to the open group with the newest row."""
        lines = [line for line in buffer.split("\n") if line.strip()]
        turns = [from_json(line, dict) or {"response": line} for line in lines] + (
            [{"request": prompt}] if prompt.strip() else []
        )
        if not turns:
            return 0
        every = [segment for segments in self._groups.values() for segment in segments]
        owner = max(
            (each for each in every if each.is_open and not each.draft_paths),
            key=lambda each: each.latest_at,
            default=None,
        )
        if owner is None:
            owner = self._open(
                "agent-knowledge-leftovers", max((each.latest_at for each in every), default=clock.now()), {}
            )
            self._close(owner, owner.latest_at, "")
        for turn in turns:
            self._add_turn(owner, "", turn.get("request"), turn.get("response"), owner.latest_at)
        return len(turns)

    def finish(self) -> int:
        """Returns the number of groups. A segment that had a draft is not written up again, even if that is gone."""
        for row in self._draft_rows:
            self._tie(_bare(row["group_id"]), time_of(row["segment_start_at"]), row["draft_path"])
            if row["archived_at"]:
                drafts.set_archive_time(self._db, row["draft_path"], time_of(row["archived_at"]))
        for row in self._created:
            self._tie(_bare(row.get("group_id")), time_of(row["created_at"]), row["page_path"])
        present = {draft_name(path): path for path in scan(self._vault.root).stamps if path.isprintable()}
        for segment in (segment for segments in self._groups.values() for segment in segments):
            started = segment.started_at.replace("-", "").replace(":", "")
            canonical = f"{segment.group_id[:8]}-{started[:8]}-{started[9:13]}.md"
            named = segment.draft_paths + ([canonical] if canonical in present and bool(segment.turn_ids) else [])
            paths = list(dict.fromkeys(present.get(draft_name(path), path) for path in named))
            for path in paths:
                draft_id = drafts.begin_write(
                    self._db, None, segment.id, path, held=drafts.NOT_OURS, coming=drafts.NOT_OURS
                )
                drafts.assign(self._db, draft_id, segment.turn_ids)
            if paths and not segment.is_open:
                drafts.finish_writes(self._db, segment.id, sessions.get(self._db, segment.id).revision, [])
        return len(self._groups)

    def _tie(self, group_id: str, at: str, path: str) -> None:
        segments = self._groups.get(privacy.scrub_id(group_id), [])
        tied = {draft_name(other) for segment in segments for other in segment.draft_paths}
        if segments and draft_name(path) not in tied:
            ([each for each in segments if each.started_at <= at] or segments[:1])[-1].draft_paths.append(path)

    def _open(self, group_id: str, at: str, given: dict[str, Any]) -> _Segment:
        """A later start often says nothing, and means what the first one said."""
        details = self._details[group_id] = self._details.get(group_id, {}) | {k: v for k, v in given.items() if v}
        project = projects.named(self._db, _bare(details.get("project_id")))
        segment_id = append.open_segment(
            self._db,
            group_id,
            project_id=project.id if project else None,
            agent=privacy.scrub_id(str(details.get("agent", "claude"))),
            folder=privacy.scrub_text(FILE, str(details.get("working_dir", project.path if project else ""))),
            at=at,
            origin="agent-knowledge",
        )
        self._groups.setdefault(group_id, []).append(segment := _Segment(segment_id, group_id, at, at))
        return segment

    def _close(self, segment: _Segment, at: str, recovery_kind: str) -> None:
        append.close_segment(self._db, segment.id, at, recovery_kind)
        segment.is_open = False

    def _add_turn(self, segment: _Segment, turn_id: str, request: object, response: object, at: str) -> None:
        said = [(PROMPT, request if request != NO_PROMPT else None), (REPLY, response)]
        if entries := privacy.scrub_entries([Entry(kind, str(text)) for kind, text in said if text]):
            segment.turn_ids.append(append.add_turn(self._db, segment.id, turn_id, at))
            append.add_entries(self._db, segment.id, segment.turn_ids[-1], entries, at)
            segment.latest_at = at


def _bare(value: object) -> str:
    """A reindex in its last version wrapped ids and times in quotes."""
    return str(value or "").strip().strip('"')
