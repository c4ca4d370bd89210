"""Which view answers each address."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from akw.base.errors import AkwError, Conflict, NotFound, Refused, explain
from akw.web.site import Given, Site
from akw.web.views import decide, home, page, project, review, run, search, work
from akw.workspace import Workspace

View = Callable[[Site, Workspace, Given], Response]

_STATUSES = {NotFound: 404, Refused: 403, Conflict: 409}


def routes(site: Site) -> list[Route]:
    route = partial(_route, site)
    return [
        route("/", home.home),
        route("/search", search.search),
        route("/page/{path:path}", page.show_page),
        route("/file/{path:path}", page.file),
        route("/edit/{id}", page.edit),
        route("/review", review.review),
        route("/review", decide.decide, "POST"),
        route("/review/undo", review.undo_bar),
        route("/review/pages", review.pages),
        route("/work", work.work),
        route("/work/{project}/{plan}", work.plan),
        route("/runs", run.runs),
        route("/run/{id}", run.run),
        route("/projects", project.projects),
        route("/project", project.project),
        route("/briefing", project.briefing),
        route("/version", _version),
    ]


def _route(site: Site, path: str, view: View, method: str = "GET") -> Route:
    """Serve a view, with a workspace of its own for each request. This is the one error boundary."""

    async def endpoint(request: Request) -> Response:
        sent: Given = request.query_params
        if method == "POST":
            body = await request.body()
            sent = dict(parse_qsl(body.decode(errors="replace")))
        with site.workspace() as space:
            version = ""  # With one, an error page follows the vault, and gives way once the fault is mended.
            try:
                version = site.version() if method == "GET" else ""
                return view(site, space, {**sent, **request.path_params})
            except Exception as error:
                status = _STATUSES.get(type(error), 400) if isinstance(error, AkwError) else 500
                return site.render("error.html", space, status, error=explain(error), version=version)

    return Route(path, endpoint, methods=[method])


def _version(site: Site, _space: Workspace, _: Given) -> Response:
    """Tell an open page whether it is out of date."""
    return PlainTextResponse(site.version())
