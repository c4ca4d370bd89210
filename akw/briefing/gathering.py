"""Choosing what a briefing could hold. `wording` then fits it to the budget."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from akw.base.locations import Locations
from akw.briefing import records
from akw.briefing.records import SessionRecord
from akw.journal.failures import Failure
from akw.search import catalog, entries
from akw.search.entries import Entry
from akw.vault import page as pages
from akw.vault import tiers
from akw.vault.page import Page
from akw.vault.scan import scan

MAX_SESSIONS = 5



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


def gather(
    locations: Locations,
    project: str,
    project_id: str,
    *,
    without: list[str],
    unsaved: Mapping[str, str],
    deadline: float,
) -> Material:
    """`without` holds the paths of the reader's own live segment, and `unsaved` the drafts that are not on disk."""

    def read(path: str) -> Page:
        return pages.parse(path, unsaved[path]) if path in unsaved else pages.load(locations.vault, path)

    def worth(path: str, text: str) -> bool:
        head = text[: text.find("\n---", 8)].lower() if "---" in text[:20] else ""
        return path.startswith((tiers.SESSIONS, entries.PROJECT_PAGES)) or "pinned" in head or "project" in head

    found = scan(locations.vault)
    condition = "tier = 'session_draft' OR pinned OR (tier = 'knowledge' AND (project <> '' OR project_id <> ''))"
    listed = catalog.gather(locations, found, condition, worth, deadline)
    known = [entry for entry in listed.entries if entry.path not in unsaved]
    known += [entries.describe(read(path), time.time()) for path in unsaved]
    drafts = [entry for entry in known if entry.tier == "session_draft" and entry.path not in without]
    ours = {entry.path for entry in known if entry.belongs_to(project, project_id)}
    guidance = [entry for entry in known if entry.pinned or (entry.tier == "knowledge" and entry.path in ours)]
    # A pinned page that names a project is pinned for that project alone.
    guidance = [entry for entry in guidance if entry.path in ours or not (entry.project or entry.project_id)]
    guidance.sort(key=lambda entry: entry.path)
    guidance.sort(key=lambda entry: (entry.pinned, entry.path in ours, entry.date), reverse=True)
    sessions, older = records.latest([entry for entry in drafts if entry.path in ours], read, MAX_SESSIONS)
    other_drafts = sum(
        path.startswith("1_drafts/") and tiers.tier_of(path) not in (None, *tiers.SESSION_TIERS)
        for path in found.stamps
    )
    pending = Pending(sum(not entry.imported for entry in drafts), other_drafts)
    return Material(project, guidance, sessions, older, pending, listed.unread, read)
