"""What each analysis leaves in the data folder, in blackboard-agent's files."""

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

RUNNING, COMPLETED = "running", "completed"


@dataclass
class Record:
    folder: str
    target: str
    provider: str
    model: str
    commit: str = ""
    uncommitted: dict[str, str] = field(default_factory=dict)
    """The hash of each file that differed from that commit."""
    refreshing: list[str] | None = None
    """The changed files that this run is about."""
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
        values = {key: value for key, value in vars(self).items() if key not in ("conversation", "summary")}
        return values | {"format": 1, "success": self.stop_reason == COMPLETED, "tool_calls": len(self.tool_calls)}

    def save(self, board: Board) -> None:
        held = {
            "conversation.json": {"target": self.target, "messages": self.conversation},
            "tool-calls.json": self.tool_calls,
            "blackboard.json": asdict(board),
            "blackboard.md": board.markdown(),
            **({"summary.md": self.summary} if self.summary else {}),
            "metadata.json": self.metadata() | {"ended_at": clock.now(), "blackboard_tokens": board.total_tokens},
        }
        for name, value in held.items():
            text = (
                value
                if isinstance(value, str)
                else json.dumps(value, ensure_ascii=False, indent=1 if "meta" in name else None)
            )
            files.write_atomic(os.path.join(self.folder, name), f"{text}\n".encode(errors="replace"), durable=False)


def project_folder(locations: Locations, project: Scope) -> str:
    return os.path.join(locations.analyses, filenames.slug(project.id or project.name))


def new_folder(locations: Locations, project: Scope) -> str:
    name = clock.for_name(clock.now())
    locations.make(folder := os.path.join(project_folder(locations, project), name))
    return folder


def earlier(locations: Locations, project: Scope, target: str) -> list[dict[str, Any]]:
    """The metadata of this target's runs, latest first."""
    parent, found = project_folder(locations, project), []
    for name in sorted(os.listdir(parent), reverse=True) if os.path.isdir(parent) else ():
        try:
            held = json.loads(files.read_bytes(os.path.join(parent, name, "metadata.json")) or b"")
            if held["target"] == target:
                found.append(held)
        except (ValueError, KeyError, TypeError):
            continue
    return found


def purge(locations: Locations, cutoff: str, *, dry_run: bool) -> list[str]:
    """Delete the runs that started before a time. Returns their folders."""
    projects = os.scandir(locations.analyses) if os.path.isdir(locations.analyses) else ()
    old = [
        run.path for each in projects if each.is_dir() for run in os.scandir(each) if run.name <= clock.for_name(cutoff)
    ]
    for folder in () if dry_run else old:
        shutil.rmtree(folder, ignore_errors=True)
    return sorted(old)
