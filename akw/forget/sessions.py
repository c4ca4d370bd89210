"""Forgetting a session, or every session of a project."""

import os
import re
import shutil
from collections.abc import Callable
from functools import partial

from akw.base import clock, files
from akw.base.errors import Invalid, NotFound
from akw.capture import rollback
from akw.current_project import Scope, project_named
from akw.forget import kept_copies, kinds, proposals, records, traces, wipe
from akw.forget.plan import Plan
from akw.journal import database, drafts, erase, sessions
from akw.journal.sessions import Segment
from akw.markdown.page import Page, load_pages
from akw.pages import archive
from akw.projects import registry
from akw.vault import lesson_turn, tombstones
from akw.vault.scan import scan
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace

# Anything shorter would match by chance.
_MIN_ID_CHARS = 8
_MIN_PAGE_ENDING_CHARS = 6

_NO_MATCH = "(?!)"


def plan_session(space: Workspace, given: str) -> Plan:
    """Plan to forget one session. `given` is its id or the start of that, or a page's path or the end of that."""
    owners = _owners(_session_pages(space))
    segments = sessions.every(space.reader)
    session_id = _session_meant(given, segments, owners)
    return _plan(space, {session_id}, segments, owners, project_pages=set())


def plan_project(space: Workspace, project: str) -> Plan:
    """Plan to forget a project's sessions: those in the journal, and those that only their pages tell of."""
    pages = _session_pages(space)
    owners = _owners(pages)
    segments = sessions.every(space.reader)
    scope = _project_meant(space, project, pages)
    paths = {page.path for page in _of_project(scope, pages)}
    session_ids = {segment.group_id for segment in segments if segment.project_id == scope.id}
    session_ids |= {owners[path] for path in paths if owners[path]}
    plan = _plan(space, session_ids, segments, owners, project_pages=paths)
    plan.records = records.folders_of_project(space, scope)
    imported = proposals.imported_for(space, scope)
    plan.proposals += imported
    plan.deleted_proposals += imported
    return plan


def forget_sessions(space: Workspace, plan: Plan, *, project: str = "") -> None:
    """Remove the planned sessions. With `project`, its sessions that were never imported are forgotten too.

    The tombstone comes first and the pages last, so that an interrupted run can be repeated.
    """
    until = _forgotten_until(space, plan.pages)
    project_entries = []
    if project:
        pages = _session_pages(space)
        scope = _project_meant(space, project, pages)
        # A project that is not registered here has its id only on its pages.
        project_ids = {scope.id or page.get("project_id") for page in _of_project(scope, pages)} | {scope.id}
        project_entries = [f"{tombstones.key(project_id)} {until}" for project_id in sorted(project_ids - {""})]
    session_keys = [tombstones.key(session_id) for session_id in plan.sessions]
    tombstones.add(space.vault, sessions=session_keys, projects=project_entries, until=until)
    rollback.keep_tombstones(space.journal, space.vault)
    for folder in plan.records:
        shutil.rmtree(folder)
    if project:
        proposals.erase_imported(space, scope)
    erase_sessions(space, dict.fromkeys(plan.sessions, tombstones.FOR_EVER), set(plan.pages), keep=set())


def erase_sessions(space: Workspace, until: dict[str, str], pages: set[str], *, keep: set[str]) -> None:
    """Remove sessions from the journal, proposals and the vault. Write their tombstone first.

    `until` gives, by session id, the time up to which its segments go. `pages` go as well as the drafts that the
    journal knows of, and the pages in `keep` stay.
    """
    wipe.prepare(space)
    db = space.journal
    with space.vault.change("Forgot") as change:
        paths = set(pages)
        in_history = in_history_only(space, lambda session_id: until.get(session_id, ""))
        with database.transaction(db):
            for session_id, time in until.items():
                paths.update(erase.erase_group(db, session_id, time))
            for path in paths.union(in_history):
                erase.erase_history(db, path, rows_too=True)
            erase.erase_from_inbox(db, paths - keep)
            erase.replace_versions(db, partial(_without_turn_from, set(until)))
        lesson_turn.take_off_curated(space.vault.root, change)
        proposals.withdraw(space, change, set(until), paths)
        these = Tombstones(sessions={tombstones.key(session_id): time for session_id, time in until.items()})
        kept_copies.erase_all(db, space.vault, these)
        for path in paths - keep:
            if kinds.is_session_file(path, files.read_bytes(os.path.join(space.vault.root, path))):
                change.erase(path)
    wipe.remove_copies(space)


def _without_turn_from(session_ids: set[str], _path: str, data: bytes) -> bytes:
    """A version from history without its turn, if it is a lesson's that names one of these sessions."""
    cleaned = lesson_turn.bytes_without(data)
    if cleaned == data:
        return data
    text = files.decode(data).text
    return cleaned if any(session_id in text for session_id in session_ids) else data


def in_history_only(space: Workspace, until: Callable[[str], str]) -> dict[str, str]:
    """By path, the session of each page that is gone, is forgotten, and is still kept by history.

    `until` gives the time up to which a session is forgotten.
    """
    found = {}
    for path, data in erase.versions(space.reader):
        if path not in found and not space.vault.exists(path):
            session_id, started = kinds.session_of(path, data)
            if session_id and started <= until(session_id):
                found[path] = session_id
    return found


def _project_meant(space: Workspace, given: str, pages: list[Page]) -> Scope:
    """The project that pages know by this name, or else the registered one that has this name or start of an id."""
    scope = project_named(space, given)
    if _of_project(scope, pages):
        return scope
    return project_named(space, registry.required(space, given).id)


def _of_project(scope: Scope, pages: list[Page]) -> list[Page]:
    return [page for page in pages if scope.holds(page.get("project", "project_name"), page.get("project_id"))]


def _session_pages(space: Workspace) -> list[Page]:
    root = space.locations.vault
    return [page for page in load_pages(root, scan(root).stamps) if kinds.is_session(page)]


def _owners(pages: list[Page]) -> dict[str, str]:
    """By path, the id of each page's session, or "" if the page names none."""
    return {page.path: page.get("session_id", "group_id") for page in pages}


def _session_meant(given: str, segments: list[Segment], owners: dict[str, str]) -> str:
    """The id of the one session that `given` names. An id wins over a page."""
    known = {segment.group_id for segment in segments} | set(owners.values())
    if given in known:
        return given
    id_start = given.removesuffix("...")
    matching = {session_id for session_id in known if session_id.startswith(id_start)}
    ending = given.removesuffix(".md")
    if not matching and len(ending) >= _MIN_PAGE_ENDING_CHARS:
        matching = {owner for path, owner in owners.items() if owner and path.endswith(f"{ending}.md")}

    hint = "Give a page's path from a search, or an id from `akw groups`."
    if not matching:
        raise NotFound(f"There is no session {given!r}.", hint=hint)
    if len(matching) > 1:
        raise Invalid(f"Several sessions match {given!r}.", hint=hint)
    return matching.pop()


def _plan(
    space: Workspace, session_ids: set[str], segments: list[Segment], owners: dict[str, str], *, project_pages: set[str]
) -> Plan:
    """Find what goes with these sessions, and what will still cite them."""
    doomed = [segment for segment in segments if segment.group_id in session_ids]
    draft_names = {
        archive.draft_name(record.path) for segment in doomed for record in drafts.of_segment(space.reader, segment.id)
    }
    paths = set(project_pages)
    for path, owner in owners.items():
        if owner in session_ids or archive.draft_name(path) in draft_names:
            paths.add(path)

    supported = proposals.resting_on(space, session_ids)
    proposal_paths = [page.path for page in supported]
    mention = _mention_pattern(session_ids, draft_names.union(map(archive.draft_name, paths)))
    return Plan(
        sessions=sorted(session_ids),
        turns=sum(segment.turn_count for segment in doomed),
        pages=sorted(paths),
        remaining=traces.find(space, lambda text: bool(mention.search(text)), except_for=paths.union(proposal_paths)),
        proposals=proposal_paths,
        deleted_proposals=[page.path for page in supported if not proposals.other_sessions(page, session_ids)],
    )


def _mention_pattern(session_ids: set[str], file_names: set[str]) -> re.Pattern[str]:
    """A pattern for any mention of these sessions' ids or of their pages' names."""
    words = [session_id for session_id in session_ids if len(session_id) >= _MIN_ID_CHARS]
    words += [name[: -len(".md")] for name in file_names]
    return re.compile("|".join(map(re.escape, words)) or _NO_MATCH)


def _forgotten_until(space: Workspace, paths: list[str]) -> str:
    """The time for the tombstone: now, or later if a page came from a machine whose clock is ahead."""
    until = clock.now()
    for page in load_pages(space.locations.vault, paths):
        if started := clock.normalise(page.get("segment_start_at")):
            until = max(until, started)
    return until
