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
from akw.doctor import hook_failures
from akw.markdown import syntax
from akw.markdown.page import Page, flatten
from akw.pages import backlinks, history
from akw.pages.list import activity, projects_and_agents, tasks_by_plan
from akw.pages.view import PageView, view_page
from akw.review import inbox, inbox_rules, inbox_stale, reach, rule_request
from akw.rules import rule_page
from akw.rules.triggers import ACTIONS, Triggers
from akw.runbook import run_state
from akw.search.search import SearchFilter, search_pages
from akw.vault import filenames, tiers
from akw.web import html
from akw.web.site import Site
from akw.work import ledger_page, plan_page, task_page
from akw.workspace import Workspace

Given = Mapping[str, str]
"""A request's values: those in its path, and those in its query or form."""
View = Callable[[Site, Workspace, Given], Response]

_CHART_DAYS = 30
_CHART_HEIGHT = 120
_LATEST_SESSIONS = 5
_HITS = 20
_EDITS = 10
_RUNS = 20
_ANY_DATE = "0001"  # A search with no words lists pages only if it has some limit.
_STUCK = (task_page.BLOCKED, task_page.NEEDS_GUIDANCE)
_STATUSES = {NotFound: 404, Refused: 403, Conflict: 409}


def routes(site: Site) -> list[Route]:
    route = partial(_route, site)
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
        route("/version", version),
    ]


def _route(site: Site, path: str, view: View, method: str = "GET") -> Route:
    """Serve a view, with a workspace of its own for each request. This is the one error boundary."""

    async def endpoint(request: Request) -> Response:
        sent: Given = request.query_params
        if method == "POST":
            body = await request.body()
            sent = dict(parse_qsl(body.decode(errors="replace")))
        with site.workspace() as space:
            try:
                return view(site, space, {**sent, **request.path_params})
            except Exception as error:
                status = _STATUSES.get(type(error), 400) if isinstance(error, AkwError) else 500
                return site.render("error.html", space, status, error=explain(error))

    return Route(path, endpoint, methods=[method])


def home(site: Site, space: Workspace, _: Given) -> Response:
    """Show what needs a person, and the recent sessions."""
    catch_up(space)
    current_version = site.version(exactly=True)
    days = activity(space, _CHART_DAYS)
    by_plan = tasks_by_plan(space)
    stuck = {folder: [task for task in tasks if task.status in _STUCK] for folder, tasks in by_plan.items()}
    live_folders = set()
    if any(stuck.values()):
        live_folders = {each.folder for each in site.plans(space) if each.is_live}
    agents = sum(days.values(), Counter[str]())
    return site.render(
        "home.html",
        space,
        version=current_version,
        waiting=site.waiting(space),
        stuck=[task for folder in sorted(live_folders) for task in stuck.get(folder, [])],
        failures=hook_failures.recent(space)[::-1],
        days=days,
        agents=dict(agents.most_common()),
        height=_CHART_HEIGHT,
        peak=max(1, *(each.total() for each in days.values())),
        latest=search_pages(space, "", SearchFilter(["session_draft"], since=_ANY_DATE), limit=_LATEST_SESSIONS),
    )


def search(site: Site, space: Workspace, given: Given) -> Response:
    only = SearchFilter(
        tiers.searched(given.get("tier")),
        project=given.get("project", ""),
        agent=given.get("agent", ""),
        since=dates.parse_option(given.get("since", "")) or "",
    )
    hits = search_pages(space, given.get("q", ""), only, limit=_HITS)
    projects, agents = projects_and_agents(space)
    return site.render("search.html", space, given=given, hits=hits, projects=projects, agents=agents)


def show_page(site: Site, space: Workspace, given: Given) -> Response:
    """Show a page with its properties, backlinks and history."""
    view = view_page(space, given["path"])
    page = view.page
    return site.render(
        "page.html",
        space,
        view=view,
        body=html.render(_body_under_title(page), page.path, view.resolver),
        properties={key: _property_values(view, value) for key, value in page.properties.items()},
        around=backlinks.around(space, page.path),
        edits=history.listed(space, page.path, _EDITS),
        obsidian=filenames.obsidian_address(space.locations.vault, page.path),
    )


def _body_under_title(page: Page) -> str:
    """The page's body, less a first heading that only repeats the title."""
    body = page.body.lstrip("\n")
    heading = syntax.HEADING.match(body)
    if heading and syntax.readable(heading[2]) == page.title:
        return body.partition("\n")[2]
    return body


def _property_values(view: PageView, value: object) -> list[str]:
    """A property's values as text, with each wikilink made a link."""
    texts = flatten(value) or [str(value)]
    return [
        html.render(text, view.page.path, view.resolver, inline=True) if text.startswith("[[") else text
        for text in texts
    ]


def image(_site: Site, space: Workspace, given: Given) -> Response:
    """Serve an image from the vault."""
    suffix = os.path.splitext(given["path"])[1].lower()
    if suffix not in html.IMAGES:
        raise Refused("Only images are served as files.", hint="Open it in Obsidian.")
    return Response(space.vault.read_bytes(given["path"]), media_type=html.IMAGES[suffix])


def edit(site: Site, space: Workspace, given: Given) -> Response:
    """Show one change from the history."""
    return site.render("edit.html", space, shown=history.diff(space, given["id"]))


def review(site: Site, space: Workspace, given: Given) -> Response:
    """Show the inbox, open at the item that is named, or else at the first."""
    waiting = [*site.waiting(space), *inbox_stale.items(space)]
    paths = [item.path for item in waiting]
    at = paths.index(given["path"]) if given.get("path") in paths else 0
    chosen = _typed_rule(space, given) if given.get("path") in paths else None
    shown = inbox.detail(space, waiting[at], chosen) if waiting else None
    return site.render(
        "review.html",
        space,
        given=given,
        waiting=waiting,
        at=at,
        shown=shown,
        takes_a_rule=shown and inbox_rules.takes_a_rule(shown.item),
        actions=ACTIONS,
        sessions=inbox.count_session_drafts(space),
    )


def decide(site: Site, space: Workspace, given: Given) -> Response:
    """Carry out a decision, or undo the last one, and go back to the inbox."""
    try:
        if given.get("action") == "undo" and site.earlier_edits:
            undone = history.undo(space, site.earlier_edits[-1])
            site.earlier_edits.pop()  # Only now, or a refused undo would make the next one take an earlier decision.
            site.notice = f"Undid: {undone.summary}"
            return RedirectResponse("/review", 303)
        site.notice, edit_id = inbox.decide(space, _decision(space, given))
    except reach.Narrowed as narrowed:
        site.notice = narrowed.message
        asked = {"path": given.get("path", ""), "supersedes": given.get("supersedes", ""), "ask": "everywhere"}
        return RedirectResponse(f"/review?{urlencode(asked)}", 303)
    except Conflict as error:
        site.notice = f"{error.message} {error.hint}"
        return _back_to_review(given.get("path", ""))
    site.notice = ". ".join([site.notice, *dict.fromkeys(space.remarks)])
    if edit_id:
        site.earlier_edits.append(edit_id)
    else:  # Undo cannot go back past a decision that left no edit.
        site.earlier_edits.clear()
    return _back_to_review(given.get("next", ""))


def _decision(space: Workspace, given: Given) -> Callable[[], str]:
    """The act that the form asks for."""
    item = inbox.find(space, given.get("path", ""))
    action = given.get("action")
    into = given.get("into", "")
    supersedes = given.get("supersedes", "")
    if action == "reject":
        return partial(inbox.reject, space, item, given.get("reason", ""))
    if action in ("accept", "accept_rule", "accept_personal") or into or supersedes:
        accept = partial(inbox.accept, space, item, given.get("version", ""), wording=given.get("wording", ""))
        rule = _typed_rule(space, given) if action == "accept_rule" else None
        if action == "accept_rule" and not (rule and inbox_rules.takes_a_rule(item)):
            raise Refused("There is no rule to accept it with.", hint="Give a command, a path or a text.")
        accept = partial(accept, rule=rule, is_personal=action == "accept_personal")
        return partial(accept, into=into, supersedes=supersedes, everywhere=bool(given.get("everywhere")))
    raise Refused("That is no decision.", hint="Accept or reject it.")


def _typed_rule(space: Workspace, given: Given) -> Triggers | None:
    """The rule in a form, whose fields have one value to a line."""
    fields = (given.get(kind, "").splitlines() for kind in rule_page.KINDS)
    commands, paths, texts = ([line for line in lines if line.strip()] for lines in fields)
    if not (commands or paths or texts):
        return None
    action = given.get("rule_action")
    request = rule_request.RuleRequest(when_command=commands, when_path=paths, when_text=texts, action=action)
    return rule_request.checked(space, request)


def _back_to_review(path: str) -> Response:
    return RedirectResponse(f"/review?{urlencode({'path': path})}", 303)


def work(site: Site, space: Workspace, _: Given) -> Response:
    """List the plans, live ones first, and the runs of runbooks."""
    current_version = site.version(exactly=True)
    by_plan = tasks_by_plan(space)
    plans = [each for each in site.plans(space) if each.status != plan_page.ARCHIVED]
    plans.sort(key=lambda each: not each.is_live)
    counts = {each.folder: Counter(task.status for task in by_plan.get(each.folder, [])) for each in plans}
    runs = run_state.every(space, everywhere=True)[:_RUNS]
    return site.render("work.html", space, version=current_version, plans=plans, counts=counts, runs=runs)


def plan(site: Site, space: Workspace, given: Given) -> Response:
    """Show one plan's task board and ledger."""
    current_version = site.version(exactly=True)
    folder = f"{tiers.WORK}/{given['project']}/{given['plan']}"
    if folder not in plan_page.folders(space, everywhere=True):
        raise NotFound("There is no such plan.", hint="It may have been moved.")
    found = plan_page.load(space.locations.vault, folder)
    tasks = task_page.of_plan(found)
    by_priority = sorted(tasks, key=lambda task: task.priority)
    return site.render(
        "plan.html",
        space,
        version=current_version,
        plan=found,
        columns={status: [task for task in by_priority if task.status == status] for status in task_page.NEXT},
        by_id={task.id: task for task in tasks},
        ready={task.id for task in task_page.ready(found, tasks)},
        ledger=ledger_page.load(found),
        types=ledger_page.TYPES,
    )


def version(site: Site, _space: Workspace, _: Given) -> Response:
    """Tell an open page whether it is out of date."""
    return PlainTextResponse(site.version())
