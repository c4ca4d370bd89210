"""Choosing what a briefing could hold. `text.py` then fits it to the budget."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial

from akw.briefing import exported, recent_sessions, source_notes
from akw.briefing.contradictions import Contradiction, Contradictions
from akw.briefing.exported import Exported
from akw.briefing.own_session import OwnSession
from akw.briefing.session_record import SessionRecord
from akw.current_project import Scope
from akw.guidance.choice import FILTERS, Membership, candidates, choose, is_worth_parsing
from akw.guidance.merged_claims import MergedClaims
from akw.index import unindexed
from akw.index.entry import Entry, entry_of, is_promoted_session
from akw.index.filter import PageFilter
from akw.journal.hook_errors import Failure
from akw.markdown.page import Page, load_page, parse_page
from akw.review import inbox_contents
from akw.search import trust
from akw.vault import filenames, tiers
from akw.vault.exclusions import Exclusions
from akw.vault.scan import Scan
from akw.workspace import Workspace

MAX_SESSIONS = 5

_WANTED = PageFilter(any_of=(PageFilter(tiers=["session_draft"]), *FILTERS))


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
    exported: Exported = field(default_factory=Exported)
    """What the host has loaded from an export."""
    is_pending_complete: bool = True
    work: list[str] = field(default_factory=list)
    """Lines on unfinished work, already fitted to their share."""
    errors: list[str] = field(default_factory=list)
    """Lines on the project's checks and costly errors, already fitted to their share."""
    unconfirmed: list[str] = field(default_factory=list)
    """Lines on what the user said that nobody has confirmed, already fitted to their share."""
    sources: list[str] = field(default_factory=list)
    """Lines on the project's trusted sources."""
    applied: list[str] = field(default_factory=list)
    """Decisions that were carried out unseen."""
    failures: list[Failure] = field(default_factory=list)
    own_session: OwnSession | None = None
    """It is given only after a compaction."""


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
    listed = unindexed.gather(space.locations, scanned, _WANTED, is_worth_parsing, deadline)
    entries = [entry for entry in listed.entries if entry.path not in unsaved]
    entries = [entry for entry in entries if not filenames.is_conflict_copy(entry.path)]
    entries += [entry_of(read(path), time.time()) for path in unsaved]
    membership = Membership(space, project)

    own_drafts = space.own_drafts()
    sessions = [entry for entry in entries if _is_a_session(entry) and entry.path not in own_drafts]
    others = [entry for entry in sessions if not except_session or entry.session_id != except_session]
    excluded = scanned.excluded | Exclusions(space.locations.vault).among(unsaved)
    others = [entry for entry in others if entry.path not in excluded]
    latest = recent_sessions.latest(list(filter(membership.has_session, others)), read, MAX_SESSIONS)

    drafted = [path for path in scanned.stamps if path.startswith("1_drafts/") and not path.startswith(tiers.SESSIONS)]
    disputed = _disputed(drafted)
    guidance, merged = choose(space.locations.vault, entries, membership, scanned)
    return Material(
        project=project.name,
        guidance=guidance,
        merged=merged,
        contradictions=Contradictions(space.locations, guidance, merged, scanned).of,
        sessions=latest.records,
        older_sessions=latest.passed_over,
        pending=inbox_contents.count(space),
        unqueued=_unqueued(sessions, drafted),
        unread=listed.unread,
        read=read,
        changed_files=partial(trust.changed_files, space),
        disputed=disputed,
        sources=source_notes.lines(space, project),
        exported=exported.find(space, guidance, merged),
    )


def gather_guidance(space: Workspace, project: Scope, *, deadline: float, agent_type: str = "") -> Material:
    """Choose a project's guidance alone, for a subagent of this type. No session's page is parsed."""
    scanned = space.stores.scan()
    listed = candidates(space, scanned, deadline)
    guidance, merged = choose(space.locations.vault, listed.entries, Membership(space, project), scanned)
    return Material(
        project=project.name,
        guidance=guidance,
        merged=merged,
        contradictions=Contradictions(space.locations, guidance, merged, scanned).of,
        sessions=[],
        older_sessions=0,
        pending=inbox_contents.Counts(),
        unqueued=Unqueued(),
        unread=listed.unread,
        read=partial(load_page, space.locations.vault),
        changed_files=partial(trust.changed_files, space),
        disputed=_disputed(scanned.stamps),
        sources=source_notes.lines(space, project),
        exported=exported.find(space, guidance, merged, agent_type),
    )


def _disputed(paths: Collection[str]) -> set[str]:
    return {filenames.original_of(path) for path in paths if path.startswith(tiers.CONFLICTS)}


def _is_a_session(entry: Entry) -> bool:
    return entry.tier == "session_draft" or is_promoted_session(entry.path)


def _unqueued(sessions: list[Entry], drafted: list[str]) -> Unqueued:
    """`drafted` has the paths of the drafts that are not sessions."""
    originals = [path for path in drafted if not filenames.is_conflict_copy(path)]
    searched = [tier for tier in map(tiers.tier_of, originals) if tier in tiers.SEARCHED_BY_DEFAULT]
    return Unqueued(
        session_drafts=sum(entry.tier == "session_draft" and not entry.imported for entry in sessions),
        other_drafts=sum(tier not in tiers.REVIEWED for tier in searched),
    )
