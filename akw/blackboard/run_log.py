"""The record that each analysis leaves in the data folder. Its files are those that blackboard-agent wrote."""

import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from typing import Any

from akw.base import clock, files
from akw.base.locations import Locations
from akw.blackboard.board import Board
from akw.current_project import Scope
from akw.vault import filenames

RUNNING = "running"
COMPLETED = "completed"


@dataclass
class Record:
    """One run of `akw analyze`."""

    folder: str
    """Where the record is kept."""
    target: str
    """The folder that is analysed."""
    provider: str
    model: str
    commit: str = ""
    uncommitted: dict[str, str] = field(default_factory=dict)
    """The hash of each file that differed from that commit."""
    refreshing: list[str] | None = None
    """The changed files that this run is about, or None if it is about the whole target."""
    started_at: str = field(default_factory=clock.now)
    stop_reason: str = RUNNING
    """It stays `running` if the process is killed."""
    error: str | None = None
    iterations: int = 0
    tokens: dict[str, int] = field(default_factory=dict)
    looked_at: list[str] = field(default_factory=list)
    """The folders and files that were opened, in this run and any that it continues."""
    summary: str = ""
    conversation: list[dict[str, Any]] = field(default_factory=list)
    tool_calls: list[dict[str, Any]] = field(default_factory=list)

    def metadata(self) -> dict[str, Any]:
        """The record without its long parts: no conversation or summary, and only the number of tool calls."""
        values = {key: value for key, value in vars(self).items() if key not in ("conversation", "summary")}
        return values | {"format": 1, "success": self.stop_reason == COMPLETED, "tool_calls": len(self.tool_calls)}

    def save(self, board: Board) -> None:
        """Write the record's files, with the board as it now stands."""
        self._write_json("conversation.json", {"target": self.target, "messages": self.conversation})
        self._write_json("tool-calls.json", self.tool_calls)
        self._write_json("blackboard.json", asdict(board))
        self._write("blackboard.md", board.markdown())
        if self.summary:
            self._write("summary.md", self.summary)
        metadata = self.metadata() | {"ended_at": clock.now(), "blackboard_tokens": board.total_tokens}
        self._write_json("metadata.json", metadata, indent=1)

    def _write_json(self, name: str, value: object, *, indent: int | None = None) -> None:
        self._write(name, json.dumps(value, ensure_ascii=False, indent=indent))

    def _write(self, name: str, text: str) -> None:
        files.write_atomic(os.path.join(self.folder, name), f"{text}\n".encode(errors="replace"), durable=False)


def project_folder(locations: Locations, project: Scope) -> str:
    """The folder that holds a project's runs, each in a folder named for its start."""
    return os.path.join(locations.analyses, filenames.slug(project.id or project.name))


def new_folder(locations: Locations, project: Scope) -> str:
    """Make the folder for a run that starts now."""
    folder = os.path.join(project_folder(locations, project), clock.for_name(clock.now()))
    locations.make(folder)
    return folder


def earlier(locations: Locations, project: Scope, target: str) -> list[dict[str, Any]]:
    """The metadata of this target's runs, latest first. A run whose metadata cannot be read is passed over."""
    parent = project_folder(locations, project)
    if not os.path.isdir(parent):
        return []
    found = []
    for name in sorted(os.listdir(parent), reverse=True):
        try:
            metadata = json.loads(files.read_bytes(os.path.join(parent, name, "metadata.json")) or b"")
            if metadata["target"] == target:
                found.append(metadata)
        except (ValueError, KeyError, TypeError):
            continue
    return found


def purge(locations: Locations, cutoff: str, *, dry_run: bool) -> list[str]:
    """Delete the runs that started before a time. Returns their folders."""
    if not os.path.isdir(locations.analyses):
        return []
    latest_name = clock.for_name(cutoff)
    old = []
    for project in os.scandir(locations.analyses):
        if project.is_dir():
            old += [run.path for run in os.scandir(project) if run.name <= latest_name]
    if not dry_run:
        for folder in old:
            shutil.rmtree(folder, ignore_errors=True)
    return sorted(old)
