"""Bringing over agent-knowledge's data, once. Its database and pages are only read."""

import json
import os
import sqlite3
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from akw.agent_knowledge import sessions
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

OLD_FILES = ("db/sessions.db", "db/sessions.db-wal", "turn_buffer.jsonl", "pending_prompt.txt")

Rows = list[dict[str, Any]]


@dataclass
class Switched:
    version: int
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
    """It is one transaction, so an interrupted run leaves nothing, and two at once do it once."""
    data = space.locations.data
    version, tables = _read_tables(space.locations.old_database)
    done = Switched(version)
    with database.transaction(db := space.journal):
        if notes.get(db, notes.AGENT_KNOWLEDGE_MIGRATED):
            return None
        done.projects = _projects(db, tables["projects"])
        carrier = sessions.Carrier(db, space.vault, tables["draft_state"], tables["memory_edits"])
        done.turns = carrier.add_turns(tables["turns"])
        done.summaries = carrier.add_summaries(tables["session_summaries"])
        done.buffered_turns = carrier.add_leftovers(
            *(files.read_text(os.path.join(data, name)) for name in OLD_FILES[2:])
        )
        done.groups = carrier.finish()
        done.edits = _edits(db, tables["memory_edits"] + tables["_memory_edits_v2"])
        notes.put(db, notes.AGENT_KNOWLEDGE_MIGRATED, clock.now())
    old = [os.path.join(data, name) for name in OLD_FILES]
    done.unredacted_files = [path for path in old if os.path.isfile(path) and os.path.getsize(path)]
    done.unredacted_files += _pages_with_secrets(space.vault.root)
    return done


def redirect_notice(folder: str) -> str | None:
    """agent-knowledge let a repository name the data folder. That would let a stranger's repository move the vault."""
    import tomllib

    found = next(
        (path for parent in (Path(folder), *Path(folder).parents) if (path := parent / "pyproject.toml").is_file()),
        None,
    )
    try:
        named = (
            tomllib.loads(files.decode(found.read_bytes()).text)["tool"]["agent-knowledge"]["data_dir"]
            if found
            else None
        )
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return (
        f"{found} sets data_dir to {named!r} under [tool.agent-knowledge], which akw does not follow."
        if named
        else None
    )


def _read_tables(path: str) -> tuple[int, dict[str, Rows]]:
    names = ("projects", "turns", "draft_state", "memory_edits", "_memory_edits_v2", "session_summaries")
    try:
        with foreign_sqlite.opened(path) as old:
            present = {row[0] for row in old.execute("SELECT name FROM sqlite_master")}
            tables = {
                name: [dict(row) for row in old.execute(f"SELECT * FROM {name} ORDER BY rowid")]
                for name in names
                if name in present
            }
            return old.execute("PRAGMA user_version").fetchone()[0], {name: tables.get(name, []) for name in names}
    except sqlite3.DatabaseError as error:
        hint = "Repair it or move it away. Its pages are used either way."
        raise Invalid(f"agent-knowledge's database, {path}, cannot be read: {error}.", hint=hint) from None


def _projects(db: Database, rows: Rows) -> int:
    """Newest first: of two with one name, agent-knowledge used the newer, so that one keeps it."""
    ours = {project.name.lower(): project for project in projects.every(db)}
    for row in sorted(rows, key=lambda row: sessions.time_of(row["created_at"]), reverse=True):
        name, path = privacy.scrub_id(str(row["name"])), os.path.expanduser(str(row["path"]).strip())
        registered = ours.pop(name.lower(), None)  # By a hook that ran before this did.
        created_at = sessions.time_of(row["created_at"])
        project = projects.add(db, name, path, seed="", project_id=str(row["id"]), created_at=created_at)
        tags = sessions.from_json(row.get("tags"), list)
        metadata = _scrubbed(sessions.from_json(row.get("metadata"), dict))
        projects.set_details(db, project, [privacy.scrub_id(str(tag)) for tag in tags], metadata)
        if os.path.isabs(path):
            projects.add_mark(db, project, f"path:{os.path.realpath(path)}")
        if registered:
            projects.merge(db, registered, project)
            projects.rename(db, project, name)
    return len(rows)


def _scrubbed(metadata: dict[str, Any]) -> dict[str, object]:
    return {key: value for key, value in metadata.items() if not find_secrets(json.dumps({key: value}))}


def _edits(db: Database, rows: Rows) -> int:
    unique = {str(row["id"]): row for row in reversed(rows)}
    for edit_id, row in sorted(unique.items(), key=lambda item: sessions.time_of(item[1]["created_at"])):
        summary = privacy.scrub_text(SUMMARY, str(row["summary"] or ""))
        moved_from = summary.removeprefix("Archived from ") if summary.startswith("Archived from 1_drafts/") else ""
        edit = edits.Edit(
            id=edit_id,
            group_id=privacy.scrub_id(row["group_id"]) if row.get("group_id") else None,
            page_path=str(row["page_path"]),
            tier=str(row["tier"]),
            action="archive" if moved_from else str(row["action"]),
            summary=summary,
            created_at=sessions.time_of(row["created_at"]),
            actor="agent-knowledge",
            moved_from=moved_from,
        )
        edits.add(db, edit)
    return len(unique)


def _pages_with_secrets(root: str) -> list[str]:
    every = load_pages(root, sorted(scan(root).stamps))
    return [os.path.join(root, each.path) for each in every if find_secrets(each.text)]
