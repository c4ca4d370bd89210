"""The routes. Each calls the operations that the command line calls, and fills a template."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import parse_qsl, urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from akw.base import dates
from akw.base.errors import AkwError, Conflict, NotFound, Refused, explain
from akw.capture.catch_up import catch_up
from akw.index.entry import entry_of
from akw.journal import hook_errors
from akw.markdown import syntax
from akw.markdown.page import flatten
from akw.pages import backlinks, history
from akw.pages.list import activity, projects_and_agents, tasks_by_plan
from akw.review import inbox
from akw.runbook import run_state
from akw.search import trust
from akw.search.search import SearchFilter, search_pages
from akw.vault import filenames, tiers
from akw.web import html
from akw.web.site import Site
from akw.work import ledger_page, plan_page, task_page
from akw.workspace import Workspace

Given = Mapping[str, str]
View = Callable[[Site, Workspace, Given], Response]

_DAYS, _CHART_HEIGHT = 30, 120
_STATUSES = {NotFound: 404, Refused: 403, Conflict: 409}


def routes(site: Site) -> list[Route]:
    def route(path: str, view: View, method: str = "GET") -> Route:
        async def endpoint(request: Request) -> Response:
            sent = (
                dict(parse_qsl((await request.body()).decode(errors="replace")))
                if method == "POST"
                else request.query_params
            )
            with site.workspace() as space:
                try:
                    return view(site, space, {**sent, **request.path_params})
                except Exception as error:
                    status = _STATUSES.get(type(error), 400) if isinstance(error, AkwError) else 500
                    return site.render("error.html", space, status, error=explain(error))

        return Route(path, endpoint, methods=[method])

    return [
        route("/", home),
        route("/search", search),
        route("/page/{path:path}", show_page),
        route("/file/{path:path}", image),
        route("/edit/{id}", edit),
        route("/review", review),
        route("/review", decide, "POST"),
        route("/work", work),
        route("/work/{project}/{plan}", plan),
        route("/version", lambda site, _space, _given: PlainTextResponse(site.version())),
    ]


def home(site: Site, space: Workspace, _: Given) -> Response:
    catch_up(space)
    version = site.version(exactly=True)
    days, by_plan = activity(space, _DAYS), tasks_by_plan(space)
    stuck = {
        folder: [x for x in listed if x.status in (task_page.BLOCKED, task_page.NEEDS_GUIDANCE)]
        for folder, listed in by_plan.items()
    }
    live = {each.folder for each in _plans(site, space) if each.is_live} if any(stuck.values()) else set()
    agents = sum(days.values(), Counter[str]())
    return site.render(
        "home.html",
        space,
        version=version,
        waiting=site.waiting(space),
        stuck=[task for folder in sorted(live) for task in stuck.get(folder, [])],
        failures=hook_errors.recent(space.locations)[::-1],
        days=days,
        agents=dict(agents.most_common()),
        height=_CHART_HEIGHT,
        peak=max(1, *(each.total() for each in days.values())),
        latest=search_pages(space, "", SearchFilter(["session_draft"], since="0001"), limit=5),
    )


def search(site: Site, space: Workspace, given: Given) -> Response:
    since = dates.parse_option(given.get("since", "")) or ""
    only = SearchFilter(
        tiers.searched(given.get("tier")), project=given.get("project", ""), agent=given.get("agent", ""), since=since
    )
    hits = search_pages(space, given.get("q", ""), only, limit=20)
    projects, agents = projects_and_agents(space)
    return site.render("search.html", space, given=given, hits=hits, projects=projects, agents=agents)


def show_page(site: Site, space: Workspace, given: Given) -> Response:
    held = space.vault.read(given["path"])
    entry, named = (
        entry_of(held, os.path.getmtime(os.path.join(space.vault.root, held.path))),
        set(html.names_linked(held.text)),
    )
    resolver, successors = site.indexed(
        space, lambda index: (backlinks.resolver_for(index, named), trust.successors_in(index))
    )
    body = held.body.lstrip("\n")
    body = (
        body.partition("\n")[2]
        if (first := syntax.HEADING.match(body)) and syntax.readable(first[2]) == held.title
        else body
    )

    def shown(value: str) -> object:
        return html.html(value, held.path, resolver, inline=True) if value.startswith("[[") else value

    return site.render(
        "page.html",
        space,
        entry=entry,
        trust=trust.trust(entry),
        successor=successors.get(held.path),
        warnings=trust.caveats(None, trust.is_expired(entry), trust.changed_files(space, entry)),
        body=html.html(body, held.path, resolver),
        properties={key: [*map(shown, flatten(value) or [str(value)])] for key, value in held.properties.items()},
        around=backlinks.around(space, held.path),
        edits=history.listed(space, held.path, 10),
        obsidian=filenames.obsidian_address(space.locations.vault, held.path),
    )


def image(_site: Site, space: Workspace, given: Given) -> Response:
    if not (kind := html.IMAGES.get(os.path.splitext(given["path"])[1].lower())):
        raise Refused("Only images are served as files.", hint="Open it in Obsidian.")
    return Response(space.vault.read_bytes(given["path"]), media_type=kind)


def edit(site: Site, space: Workspace, given: Given) -> Response:
    return site.render("edit.html", space, shown=history.diff(space, given["id"]))


def review(site: Site, space: Workspace, given: Given) -> Response:
    waiting = site.waiting(space)
    at = next((at for at, item in enumerate(waiting) if item.path == given.get("path")), 0)
    shown = inbox.detail(space, waiting[at]) if waiting else None
    return site.render("review.html", space, waiting=waiting, at=at, shown=shown, sessions=inbox.session_drafts(space))


def decide(site: Site, space: Workspace, given: Given) -> Response:
    try:
        if given.get("action") == "undo" and site.earlier_edits:
            site.notice = f"Undid: {history.undo(space, site.earlier_edits.pop()).summary}"
            return RedirectResponse("/review", 303)
        item = inbox.find(space, given.get("path", ""))
        if given.get("action") == "reject":
            act = partial(inbox.reject, space, item, given.get("reason", ""))
        elif given.get("action") == "accept" or given.get("into") or given.get("supersedes"):
            how = {key: given.get(key, "") for key in ("into", "supersedes")}
            act = partial(inbox.accept, space, item, given.get("version", ""), **how)
        else:
            raise Refused("That is no decision.", hint="Accept or reject it.")
        site.notice, edit_id = inbox.decide(space, act)
    except Conflict as error:
        site.notice = f"{error.message} {error.hint}"
        return RedirectResponse(f"/review?{urlencode({'path': given.get('path', '')})}", 303)
    site.earlier_edits = [*site.earlier_edits, edit_id] if edit_id else []
    return RedirectResponse(f"/review?{urlencode({'path': given.get('next', '')})}", 303)


def work(site: Site, space: Workspace, _: Given) -> Response:
    version, by_plan = site.version(exactly=True), tasks_by_plan(space)
    shown = sorted(
        (each for each in _plans(site, space) if each.status != plan_page.ARCHIVED), key=lambda each: not each.is_live
    )
    counts = {each.folder: Counter(task.status for task in by_plan.get(each.folder, [])) for each in shown}
    return site.render(
        "work.html",
        space,
        version=version,
        plans=shown,
        counts=counts,
        runs=run_state.every(space, everywhere=True)[:20],
    )


def plan(site: Site, space: Workspace, given: Given) -> Response:
    version = site.version(exactly=True)
    folder = f"{tiers.WORK}/{given['project']}/{given['plan']}"
    if folder not in plan_page.folders(space, everywhere=True):
        raise NotFound("There is no such plan.", hint="It may have been moved.")
    listed = task_page.of_plan(found := plan_page.load(space.locations.vault, folder))
    return site.render(
        "plan.html",
        space,
        version=version,
        plan=found,
        columns={
            status: sorted((x for x in listed if x.status == status), key=lambda x: x.priority)
            for status in task_page.NEXT
        },
        by_id={task.id: task for task in listed},
        ready={task.id for task in task_page.ready(found, listed)},
        ledger=ledger_page.load(found),
        types=ledger_page.TYPES,
    )


def _plans(site: Site, space: Workspace) -> list[plan_page.Plan]:
    return site.kept("plans", lambda: plan_page.every(space, everywhere=True))
