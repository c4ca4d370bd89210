"""Choosing what a briefing could hold. `text.py` then fits it to the budget."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial

from akw.briefing import merged_claims, recent_sessions
from akw.briefing.contradictions import Contradiction, Contradictions
from akw.briefing.merged_claims import MergedClaims
from akw.briefing.own_session import OwnSession
from akw.briefing.session_record import SessionRecord
from akw.current_project import Scope
from akw.index import unindexed
from akw.index.entry import PROJECT_PAGES, Entry, entry_of, is_promoted_session
from akw.index.filter import PageFilter
from akw.journal import drafts, projects
from akw.journal.hook_errors import Failure
from akw.markdown.page import Page, load_page, load_pages, parse_page
from akw.review import inbox_contents
from akw.search import trust
from akw.vault import filenames, tiers
from akw.vault.scan import Scan
from akw.workspace import Workspace

MAX_SESSIONS = 5

_GUIDANCE = (PageFilter(pinned=True), PageFilter(tiers=tiers.CURATED, names_a_project=True), trust.SUCCESSIONS)
_WANTED = PageFilter(any_of=(PageFilter(tiers=["session_draft"]), *_GUIDANCE))
# Words in the frontmatter of any curated page that `_WANTED` takes.
_TELLING_KEYS = ("pinned", "project", "scope", "supersede")


@dataclass
class Unqueued:
    """The drafts that are searched, and that wait on nobody."""

    session_drafts: int = 0
    other_drafts: int = 0


@dataclass
class Pending(Unqueued, inbox_contents.Counts):
    """What waits for the curator, beside the drafts that do not."""

    total: int = 0
    """How many items `akw review` lists."""
    is_complete: bool = True
    """False if there was no time to look for every lesson and pitfall, so that `akw review` may list more."""


@dataclass
class Material:
    """All that a briefing could hold, before it is fitted to the budget."""

    project: str
    guidance: list[Entry]
    """The curated pages that hold in the project, the most important first."""
    sessions: list[SessionRecord]
    older_sessions: int
    merged: dict[str, MergedClaims]
    pending: inbox_contents.Counts
    unqueued: Unqueued
    unread: int
    """How many pages are not indexed, and could not be read in the time allowed."""
    read: Callable[[str], Page]
    changed_files: Callable[[Entry], list[str]]
    contradictions: Callable[[Entry], list[Contradiction]]
    disputed: set[str]
    """The pages that a sync found changed on two machines."""
    is_pending_complete: bool = True
    work: list[str] = field(default_factory=list)
    """Lines on unfinished work, already fitted to their share."""
    errors: list[str] = field(default_factory=list)
    """Lines on the project's checks and costly errors, already fitted to their share."""
    unconfirmed: list[str] = field(default_factory=list)
    """Lines on what the user said that nobody has confirmed, already fitted to their share."""
    applied: list[str] = field(default_factory=list)
    """Decisions that were carried out unseen."""
    failures: list[Failure] = field(default_factory=list)
    own_session: OwnSession | None = None
    """It is given only after a compaction."""


class _Membership:
    """Tells which pages belong to one project."""

    def __init__(self, space: Workspace, project: Scope) -> None:
        self._project = project
        self._inherited = drafts.inherited(space.reader)
        self._other_ids = {other.id for other in projects.every(space.reader)} - {project.id}

    def has_session(self, entry: Entry) -> bool:
        return self._project.holds(*self._names_on(entry))

    def has_guidance(self, entry: Entry) -> bool:
        """A page that names a project is for that project alone, even if it is pinned."""
        names = self._names_on(entry)
        return self._project.holds(*names) if names else entry.pinned

    def _names_on(self, entry: Entry) -> list[str]:
        """The names and ids of the projects that a page is about."""
        if entry.project_id in self._other_ids and len(entry.projects) < 2:
            return [entry.project_id]  # Another's project may have this one's name.
        names = [*entry.projects, entry.project_id]
        if entry.path in self._inherited:
            project_name, project_id, _ = self._inherited[entry.path]
            names += [project_name, project_id]
        return [name for name in names if name]


def gather(
    space: Workspace,
    project: Scope,
    *,
    unsaved: Mapping[str, str],
    deadline: float,
    except_session: str = "",
    scanned: Scan | None = None,
) -> Material:
    """Choose a project's guidance and latest sessions, and count what waits for review.

    `unsaved` holds the text, by path, of drafts that are not on disk. Pages that the index lacks are read until the
    deadline. No page of `except_session` is told of.
    """

    def read(path: str) -> Page:
        return parse_page(path, unsaved[path]) if path in unsaved else load_page(space.locations.vault, path)

    scanned = scanned or space.stores.scan()
    listed = unindexed.gather(space.locations, scanned, _WANTED, _is_worth_parsing, deadline)
    entries = [entry for entry in listed.entries if entry.path not in unsaved]
    entries = [entry for entry in entries if not filenames.is_conflict_copy(entry.path)]
    entries += [entry_of(read(path), time.time()) for path in unsaved]
    membership = _Membership(space, project)

    own_drafts = space.own_drafts()
    sessions = [entry for entry in entries if _is_a_session(entry) and entry.path not in own_drafts]
    others = [entry for entry in sessions if not except_session or entry.session_id != except_session]
    latest = recent_sessions.latest(list(filter(membership.has_session, others)), read, MAX_SESSIONS)

    drafted = [path for path in scanned.stamps if path.startswith("1_drafts/") and not path.startswith(tiers.SESSIONS)]
    disputed = _disputed(drafted)
    guidance, merged = _guidance(space.locations.vault, entries, membership, scanned.stamps)
    return Material(
        project=project.name,
        guidance=guidance,
        merged=merged,
        contradictions=Contradictions(space.locations.vault, guidance, merged).of,
        sessions=latest.records,
        older_sessions=latest.passed_over,
        pending=inbox_contents.count(space),
        unqueued=_unqueued(sessions, drafted),
        unread=listed.unread,
        read=read,
        changed_files=partial(trust.changed_files, space),
        disputed=disputed,
    )


def gather_guidance(space: Workspace, project: Scope, *, deadline: float) -> Material:
    """Choose a project's guidance alone. No session's page is parsed."""

    def is_worth_parsing(path: str, text: str) -> bool:
        return not path.startswith(tiers.SESSIONS) and _is_worth_parsing(path, text)

    scanned = space.stores.scan()
    listed = unindexed.gather(space.locations, scanned, PageFilter(any_of=_GUIDANCE), is_worth_parsing, deadline)
    entries = [entry for entry in listed.entries if not filenames.is_conflict_copy(entry.path)]
    guidance, merged = _guidance(space.locations.vault, entries, _Membership(space, project), scanned.stamps)
    return Material(
        project=project.name,
        guidance=guidance,
        merged=merged,
        contradictions=Contradictions(space.locations.vault, guidance, merged).of,
        sessions=[],
        older_sessions=0,
        pending=inbox_contents.Counts(),
        unqueued=Unqueued(),
        unread=listed.unread,
        read=partial(load_page, space.locations.vault),
        changed_files=partial(trust.changed_files, space),
        disputed=_disputed(scanned.stamps),
    )


def _disputed(paths: Collection[str]) -> set[str]:
    return {filenames.original_of(path) for path in paths if path.startswith(tiers.CONFLICTS)}


def _is_a_session(entry: Entry) -> bool:
    return entry.tier == "session_draft" or is_promoted_session(entry.path)


def _guidance(
    root: str, entries: list[Entry], membership: _Membership, all_paths: Collection[str]
) -> tuple[list[Entry], dict[str, MergedClaims]]:
    """The project's curated pages that are still in force, the most important first, and the claims merged in them."""
    merged = {
        path: drafts
        for path, every in merged_claims.by_page(root, all_paths).items()
        if (drafts := list(filter(membership.has_guidance, every)))
    }
    unlisted = merged.keys() - {entry.path for entry in entries}
    entries = entries + [entry_of(page, time.time()) for page in load_pages(root, unlisted)]
    superseded = trust.successors(entries, all_paths)
    guidance = []
    claims = {}
    for entry in entries:
        if trust.level_of(entry) != trust.CURATED or entry.path in superseded or trust.is_expired(entry):
            continue
        is_ours = membership.has_guidance(entry)
        if entry.path in merged and (is_ours or not (entry.project or entry.project_id)):
            claims[entry.path] = MergedClaims([draft.title for draft in merged[entry.path]], alone=not is_ours)
        if is_ours or entry.path in claims:
            guidance.append(entry)
    guidance.sort(key=lambda entry: entry.path)  # This settles the ties in the next sort.
    guidance.sort(key=lambda entry: max(map(_importance, [entry, *merged.get(entry.path, [])])), reverse=True)
    return guidance, claims


def _importance(entry: Entry) -> tuple[bool, bool, bool, str]:
    return entry.pinned, bool(entry.project), entry.said_by_user, entry.date


def _unqueued(sessions: list[Entry], drafted: list[str]) -> Unqueued:
    """`drafted` has the paths of the drafts that are not sessions."""
    originals = [path for path in drafted if not filenames.is_conflict_copy(path)]
    searched = [tier for tier in map(tiers.tier_of, originals) if tier in tiers.SEARCHED_BY_DEFAULT]
    return Unqueued(
        session_drafts=sum(entry.tier == "session_draft" and not entry.imported for entry in sessions),
        other_drafts=sum(tier not in tiers.REVIEWED for tier in searched),
    )


def _is_worth_parsing(path: str, text: str) -> bool:
    """A quick test of whether a page that the index lacks could be in a briefing."""
    if path.startswith((tiers.SESSIONS, PROJECT_PAGES)):
        return True
    has_frontmatter = "---" in text[:20]
    if not has_frontmatter:
        return False
    head = text[: text.find("\n---", 8)].lower()
    return any(key in head for key in _TELLING_KEYS)
