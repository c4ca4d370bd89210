"""Choosing what a briefing could hold. `wording` then fits it to the budget."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from akw.briefing import records
from akw.briefing.records import SessionRecord
from akw.journal import drafts
from akw.journal.failures import Failure
from akw.search import catalog, entries
from akw.search.entries import Entry
from akw.vault import page as pages
from akw.vault import scan_ahead, tiers
from akw.vault.page import Page
from akw.workspace import Scope, Workspace

MAX_SESSIONS = 5

_WANTED = (
    "tier = 'session_draft' OR pinned OR (tier IN ('knowledge', 'skill', 'agent') AND project || project_id <> '')"
)


@dataclass
class Pending:
    """What waits for the curator."""

    session_drafts: int = 0
    other_drafts: int = 0


@dataclass
class Material:
    project: str
    guidance: list[Entry]
    sessions: list[SessionRecord]
    older_sessions: int
    pending: Pending
    unread: int
    read: Callable[[str], Page]
    failures: list[Failure] = field(default_factory=list)


def gather(space: Workspace, project: Scope, *, unsaved: Mapping[str, str], deadline: float) -> Material:
    """`unsaved` holds the drafts that are not on disk."""

    def read(path: str) -> Page:
        return pages.parse(path, unsaved[path]) if path in unsaved else pages.load(space.locations.vault, path)

    found = scan_ahead.take(space.locations)
    listed = catalog.gather(space.locations, found, _WANTED, _is_worth_parsing, deadline)
    known = [entry for entry in listed.entries if entry.path not in unsaved]
    known += [entries.describe(read(path), time.time()) for path in unsaved]
    own, inherited = space.own_drafts(), drafts.inherited(space.reader)
    guidance, recorded, unreviewed = [], [], 0
    for entry in known:
        named = [name for name in (entry.project, entry.project_id, *inherited.get(entry.path, ())[:2]) if name]
        if entry.tier == "session_draft" or entries.is_promoted_session(entry.path):
            if entry.path not in own:
                unreviewed += entry.tier == "session_draft" and not entry.imported
                recorded += [entry] if project.holds(*named) else []
        # A pinned page that names a project is pinned for that project alone.
        elif entry.tier in tiers.CURATED and (project.holds(*named) if named else entry.pinned):
            guidance.append(entry)
    guidance.sort(key=lambda entry: entry.path)
    guidance.sort(key=lambda entry: (entry.pinned, bool(entry.project), entry.date), reverse=True)
    sessions, older = records.latest(recorded, read, MAX_SESSIONS)
    others = [path for path in found.stamps if path.startswith("1_drafts/") and not path.startswith(tiers.SESSIONS)]
    other_drafts = sum(tiers.tier_of(path) not in (None, "session_archived") for path in others)
    return Material(project.name, guidance, sessions, older, Pending(unreviewed, other_drafts), listed.unread, read)


def _is_worth_parsing(path: str, text: str) -> bool:
    head = text[: text.find("\n---", 8)].lower() if "---" in text[:20] else ""
    return path.startswith((tiers.SESSIONS, entries.PROJECT_PAGES)) or "pinned" in head or "project" in head
