"""Bringing over agent-knowledge's data, once. Its database and pages are only read."""

import json
import os
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from akw.agent_knowledge.sessions import Carrier, Rows, from_json, time_of
from akw.base import clock, files, foreign_sqlite
from akw.base.errors import Invalid
from akw.base.text import count
from akw.capture import privacy
from akw.hosts.event import SUMMARY
from akw.journal import database, edits, notes, projects
from akw.journal.database import Database
from akw.markdown.page import load_pages
from akw.redaction.redact import find_secrets
from akw.vault.scan import scan
from akw.workspace import Workspace

_TURN_BUFFER = "turn_buffer.jsonl"
_PENDING_PROMPT = "pending_prompt.txt"
_OLD_FILES = ("db/sessions.db", "db/sessions.db-wal", _TURN_BUFFER, _PENDING_PROMPT)
_TABLES = ("projects", "turns", "draft_state", "memory_edits", "_memory_edits_v2", "session_summaries")


@dataclass
class Switched:
    """What was brought over."""

    version: int
    """The format of agent-knowledge's database."""
    projects: int = 0
    groups: int = 0
    turns: int = 0
    buffered_turns: int = 0
    summaries: int = 0
    edits: int = 0
    unredacted_files: list[str] = field(default_factory=list)

    def report(self) -> list[str]:
        counts = [
            count(self.projects, "project"),
            count(self.groups, "group"),
            count(self.turns, "turn"),
            count(self.buffered_turns, "buffered turn"),
            count(self.summaries, "summary", "summaries"),
            count(self.edits, "history row"),
        ]
        listed = ", ".join(each for each in counts if not each.startswith("0"))
        return [
            f"Brought over agent-knowledge's data (format {self.version}): {listed or 'nothing was stored'}.",
            "Its files were left as they are. These may still hold unredacted text; remove them when you are ready:",
            *(f"  {path}" for path in self.unredacted_files),
        ]


def switch(space: Workspace) -> Switched | None:
    """Copy agent-knowledge's data into the journal. Returns None if that has been done already.

    It is one transaction, so an interrupted run leaves nothing, and two runs at once do it once.
    """
    data = space.locations.data
    version, tables = _read_tables(space.locations.old_database)
    done = Switched(version)
    db = space.journal
    with database.transaction(db):
        if notes.get(db, notes.AGENT_KNOWLEDGE_MIGRATED):
            return None
        done.projects = _add_projects(db, tables["projects"])
        carrier = Carrier(db, space.vault, tables["draft_state"], tables["memory_edits"])
        done.turns = carrier.add_turns(tables["turns"])
        done.summaries = carrier.add_summaries(tables["session_summaries"])
        done.buffered_turns = carrier.add_leftovers(
            buffer=files.read_text(os.path.join(data, _TURN_BUFFER)),
            prompt=files.read_text(os.path.join(data, _PENDING_PROMPT)),
        )
        done.groups = carrier.finish()
        done.edits = _add_edits(db, tables["memory_edits"] + tables["_memory_edits_v2"])
        notes.put(db, notes.AGENT_KNOWLEDGE_MIGRATED, clock.now())
    old_paths = [os.path.join(data, name) for name in _OLD_FILES]
    done.unredacted_files = [path for path in old_paths if os.path.isfile(path) and os.path.getsize(path)]
    done.unredacted_files += _pages_with_secrets(space.vault.root)
    return done


def redirect_notice(folder: str) -> str | None:
    """A notice for a repository whose pyproject.toml names a data folder, or None for any other.

    agent-knowledge followed that setting. akw does not, as it would let a stranger's repository move the vault.
    """
    import tomllib

    pyproject = _nearest_pyproject(Path(folder))
    if pyproject is None:
        return None
    try:
        settings = tomllib.loads(files.decode(pyproject.read_bytes()).text)
        data_dir = settings["tool"]["agent-knowledge"]["data_dir"]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    if not data_dir:
        return None
    return f"{pyproject} sets data_dir to {data_dir!r} under [tool.agent-knowledge], which akw does not follow."


def _nearest_pyproject(folder: Path) -> Path | None:
    for parent in (folder, *folder.parents):
        path = parent / "pyproject.toml"
        if path.is_file():
            return path
    return None


def _read_tables(path: str) -> tuple[int, dict[str, Rows]]:
    """The old database's version, and its rows by table. A table that this version lacks has no rows."""
    tables: dict[str, Rows] = {name: [] for name in _TABLES}
    try:
        with foreign_sqlite.opened(path) as old:
            present = {row["name"] for row in old.execute("SELECT name FROM sqlite_master")}
            for name in _TABLES:
                if name in present:
                    tables[name] = [dict(row) for row in old.execute(f"SELECT * FROM {name} ORDER BY rowid")]
            (version,) = old.execute("PRAGMA user_version").fetchone()
            return version, tables
    except sqlite3.DatabaseError as error:
        hint = "Repair it or move it away. Its pages are used either way."
        raise Invalid(f"agent-knowledge's database, {path}, cannot be read: {error}.", hint=hint) from None


def _add_projects(db: Database, rows: Rows) -> int:
    """Register the old projects, and return their number.

    The newest goes first: of two with one name, agent-knowledge used the newer, so that one keeps the name.
    """
    ours = {project.name.lower(): project for project in projects.every(db)}
    for row in sorted(rows, key=_created_at, reverse=True):
        name = privacy.scrub_id(str(row["name"]))
        path = os.path.expanduser(str(row["path"]).strip())
        registered = ours.pop(name.lower(), None)  # A hook that ran before this may have registered it.
        project = projects.add(db, name, path, seed="", project_id=str(row["id"]), created_at=_created_at(row))
        tags = from_json(row.get("tags"), list)
        metadata = _without_secrets(from_json(row.get("metadata"), dict))
        projects.set_details(db, project, [privacy.scrub_id(str(tag)) for tag in tags], metadata)
        if os.path.isabs(path):
            projects.add_mark(db, project, f"path:{os.path.realpath(path)}")
        if registered:
            projects.merge(db, registered, project)
            projects.rename(db, project, name)
    return len(rows)


def _without_secrets(metadata: dict[str, Any]) -> dict[str, object]:
    return {key: value for key, value in metadata.items() if not find_secrets(json.dumps({key: value}))}


def _add_edits(db: Database, rows: Rows) -> int:
    """Add the old history of pages, and return its length. Of two rows with one id, the first counts."""
    unique = {str(row["id"]): row for row in reversed(rows)}
    for row in sorted(unique.values(), key=_created_at):
        summary = privacy.scrub_text(SUMMARY, str(row["summary"] or ""))
        moved_from = summary.removeprefix("Archived from ") if summary.startswith("Archived from 1_drafts/") else ""
        edit = edits.Edit(
            id=str(row["id"]),
            group_id=privacy.scrub_id(row["group_id"]) if row.get("group_id") else None,
            page_path=str(row["page_path"]),
            tier=str(row["tier"]),
            action="archive" if moved_from else str(row["action"]),
            summary=summary,
            created_at=_created_at(row),
            actor="agent-knowledge",
            moved_from=moved_from,
        )
        edits.add(db, edit)
    return len(unique)


def _pages_with_secrets(root: str) -> list[str]:
    pages = load_pages(root, sorted(scan(root).stamps))
    return [os.path.join(root, page.path) for page in pages if find_secrets(page.text)]


def _created_at(row: dict[str, Any]) -> str:
    return time_of(row["created_at"])
