"""Forgetting a session, or every session of a project."""

import re

from akw.base import clock
from akw.base.errors import Invalid, NotFound
from akw.current_project import project_named
from akw.forget import traces
from akw.forget.wipe import Plan, prepared, wipe
from akw.journal import database, drafts, erase, sessions
from akw.markdown import frontmatter, links
from akw.markdown.page import Page, load_pages, parse_page
from akw.pages import archive
from akw.projects import registry
from akw.review import proposal_page
from akw.vault import tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import Change
from akw.workspace import Workspace


def plan_sessions(space: Workspace, *, session: str = "", project: str = "") -> Plan:
    space.actor.require_curator("forget")
    held = [
        each
        for each in load_pages(space.locations.vault, scan(space.locations.vault).stamps)
        if tiers.is_session(each.path)
    ]
    owners = {each.path: each.get("session_id", "group_id") for each in held}
    segments = sessions.every(space.reader)
    if session:
        ids = [_session_meant(session, {segment.group_id for segment in segments}, owners)]
        paths = set[str]()
    else:
        scope = project_named(space, project)
        paths = {each.path for each in held if scope.holds(each.get("project", "project_name"), each.get("project_id"))}
        scope = scope if paths else project_named(space, registry.required(space, project).id)
        ids = sorted(
            {each.group_id for each in segments if each.project_id == scope.id}
            | {owners[path] for path in paths} - {""}
        )
    doomed = [segment for segment in segments if segment.group_id in ids]
    recorded = {
        archive.draft_name(record.path) for each in doomed for record in drafts.of_segment(space.reader, each.id)
    }
    paths |= {path for path, owner in owners.items() if owner in ids or archive.draft_name(path) in recorded}
    marks = [
        *(each for each in ids if len(each) >= 8),
        *(archive.draft_name(path)[:-3] for path in paths),
        *(name[:-3] for name in recorded),
    ]
    plan = Plan(ids, sum(segment.turn_count for segment in doomed), sorted(paths))
    plan.records = traces.of_project(space, project)
    supported = affected(space, set(ids))
    plan.proposals = [each.path for each in supported]
    plan.deleted_proposals = [each.path for each in supported if {*each.get_list("sessions")} <= {*ids}]
    plan.remaining = traces.find(
        space, re.compile("|".join(map(re.escape, marks)) or "(?!)"), except_for=paths | set(plan.proposals)
    )
    return plan


def _session_meant(given: str, recorded: set[str], owners: dict[str, str]) -> str:
    """By its id or the start of that, or by one of its pages: the path, or the end of it."""
    known, ending = {*recorded, *owners.values()}, given.removesuffix(".md") + ".md"
    by_id = {given} & known or {each for each in known if each.startswith(given.removesuffix("..."))}
    by_page = {owner for path, owner in owners.items() if owner and len(ending) > 8 and path.endswith(ending)}
    if len(matching := by_id or by_page) != 1:
        found = f"Several sessions match {given!r}." if matching else f"There is no session {given!r}."
        raise (Invalid if matching else NotFound)(
            found, hint="Give a page's path from a search, or an id from `akw groups`."
        )
    return matching.pop()


def forget_sessions(space: Workspace, plan: Plan, *, project: str = "") -> None:
    """The tombstone comes first and the pages last, so that an interrupted run can be repeated."""
    # A page from a machine whose clock is ahead may have started later than now.
    starts = (each.get("segment_start_at") for each in load_pages(space.locations.vault, plan.pages))
    until = max([clock.now(), *filter(None, map(clock.normalise, starts))])
    projects = [f"{tombstones.key(project_named(space, project).id)} {until}"] if project else []
    tombstones.add(space.vault, sessions=list(map(tombstones.key, plan.sessions)), projects=projects, until=until)
    traces.remove(plan.records)
    erase_sessions(space, dict.fromkeys(plan.sessions, tombstones.FOR_EVER), set(plan.pages), keep=set())


def erase_sessions(space: Workspace, session_ids: dict[str, str], pages: set[str], *, keep: set[str]) -> None:
    """Once they have their tombstone, each until the time that it is given. The pages in `keep` stay."""
    db = prepared(space)
    with space.vault.change("Forgot") as change:
        with database.transaction(db):
            paths = {*pages, *(path for each in session_ids.items() for path in erase.erase_group(db, *each))}
            for path in paths:
                erase.erase_history(db, path, rows_too=True)
        withdraw(space, change, set(session_ids), paths)
        for path in paths - keep:
            if space.vault.exists(path) and tiers.is_session(path):
                change.erase(path)
    wipe(space)


_FOLDERS = (tiers.PROPOSALS, tiers.REJECTIONS, tiers.MERGED)


def affected(space: Workspace, session_ids: set[str]) -> list[Page]:
    paths = sorted(path for folder in _FOLDERS for path in scan(space.vault.root, folder).stamps)
    return [page for page in load_pages(space.vault.root, paths) if session_ids & {*page.get_list("sessions")}]


def withdraw(space: Workspace, change: Change, session_ids: set[str], session_pages: set[str]) -> None:
    """A proposal that no other session stands behind goes altogether."""
    names = {
        links.name_of(prefix + archive.draft_name(path)) for path in session_pages for prefix in ("", archive.PREFIX)
    }
    for page in affected(space, session_ids):
        path = page.path
        erase.erase_history(space.journal, path, rows_too=True)
        if not (others := [each for each in page.get_list("sessions") if each not in session_ids]):
            change.erase(path)
            continue
        if not page.is_utf8:
            space.remarks.append(f"{path} is not UTF-8, so it still holds its quotations. Remove them by hand.")
            continue
        decoded = space.vault.read_to_edit(path)
        text = proposal_page.without_quotations(decoded.text, names)
        left = proposal_page.quotations(parse_page(path, text))
        strongest = max([proposal_page.NONE, *(each.speaker for each in left)], key=proposal_page.STRENGTH.__getitem__)
        changes = {
            "sessions": others,
            "seen": len(others),
            "evidence": strongest,
            "sources": [each.link for each in left] or None,
        }
        change.write_derived(path, decoded.encode(frontmatter.set_properties(text, changes, decoded.newline)))
