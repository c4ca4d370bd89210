"""Choosing what a briefing could hold. `wording` then fits it to the budget."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial

from akw.briefing import recent_sessions
from akw.briefing.recent_sessions import SessionRecord
from akw.current_project import Scope
from akw.index import unindexed
from akw.index.entry import PROJECT_PAGES, Entry, entry_of, is_promoted_session
from akw.index.filter import PageFilter
from akw.journal import drafts, projects
from akw.journal.hook_errors import Failure
from akw.markdown.page import Page, load_page, parse_page
from akw.review import inbox_conflicts
from akw.search import trust
from akw.vault import tiers
from akw.workspace import Workspace

MAX_SESSIONS = 5

_TELLING_KEYS = ("pinned", "project", "scope", "supersede")
_WANTED = PageFilter(
    any_of=(
        PageFilter(tiers=["session_draft"]),
        PageFilter(pinned=True),
        PageFilter(tiers=tiers.CURATED, names_a_project=True),
        trust.SUCCESSIONS,
    )
)


@dataclass
class Pending:
    """What waits for the curator."""

    session_drafts: int = 0
    other_drafts: int = 0
    proposals: int = 0
    conflicts: int = 0


@dataclass
class Material:
    project: str
    guidance: list[Entry]
    sessions: list[SessionRecord]
    older_sessions: int
    pending: Pending
    unread: int
    read: Callable[[str], Page]
    changed_files: Callable[[Entry], list[str]]
    disputed: set[str]
    """The pages that a sync found changed on two machines."""
    work: list[str] = field(default_factory=list)
    """Lines on unfinished work, already fitted to their share."""
    applied: list[str] = field(default_factory=list)
    """Decisions that were carried out unseen."""
    failures: list[Failure] = field(default_factory=list)


def gather(space: Workspace, project: Scope, *, unsaved: Mapping[str, str], deadline: float) -> Material:
    """`unsaved` holds the drafts that are not on disk."""

    def read(path: str) -> Page:
        return parse_page(path, unsaved[path]) if path in unsaved else load_page(space.locations.vault, path)

    found = space.stores.scan()
    listed = unindexed.gather(space.locations, found, _WANTED, _is_worth_parsing, deadline)
    known = [entry for entry in listed.entries if entry.path not in unsaved]
    known += [entry_of(read(path), time.time()) for path in unsaved]
    own, inherited = space.own_drafts(), drafts.inherited(space.reader)
    others = {each.id for each in projects.every(space.reader)} - {project.id}
    guidance, recorded, unreviewed = [], [], 0
    for entry in known:
        named = [name for name in (*entry.projects, entry.project_id, *inherited.get(entry.path, ())[:2]) if name]
        if entry.project_id in others and len(entry.projects) < 2:
            named = [entry.project_id]  # Another's project may have this one's name.
        if entry.tier == "session_draft" or is_promoted_session(entry.path):
            if entry.path not in own:
                unreviewed += entry.tier == "session_draft" and not entry.imported
                if project.holds(*named):
                    recorded.append(entry)
        # A pinned page that names a project is pinned for that project alone.
        elif entry.tier in tiers.CURATED and (project.holds(*named) if named else entry.pinned):
            guidance.append(entry)
    retired = trust.successors(known, found.stamps)
    guidance = [entry for entry in guidance if entry.path not in retired and not trust.is_expired(entry)]
    guidance.sort(key=lambda entry: entry.path)
    guidance.sort(key=lambda entry: (entry.pinned, bool(entry.project), entry.said_by_user, entry.date), reverse=True)
    sessions, older = recent_sessions.latest(recorded, read, MAX_SESSIONS)
    drafted = [path for path in found.stamps if path.startswith("1_drafts/") and not path.startswith(tiers.SESSIONS)]
    waiting = [tier for path in drafted if (tier := tiers.tier_of(path)) in tiers.SEARCHED_BY_DEFAULT]
    proposed = waiting.count("knowledge_draft")
    disputed = {inbox_conflicts.original_of(path) for path in drafted if path.startswith(tiers.CONFLICTS)}
    pending = Pending(unreviewed, len(waiting) - proposed, proposed, len(disputed))
    changed = partial(trust.changed_files, space)
    return Material(project.name, guidance, sessions, older, pending, listed.unread, read, changed, disputed)


def _is_worth_parsing(path: str, text: str) -> bool:
    head = text[: text.find("\n---", 8)].lower() if "---" in text[:20] else ""
    return path.startswith((tiers.SESSIONS, PROJECT_PAGES)) or any(key in head for key in _TELLING_KEYS)
