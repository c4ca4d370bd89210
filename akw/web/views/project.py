"""The projects, and all that akw holds for one of them."""

from starlette.responses import Response

from akw import hosts
from akw.base.errors import NotFound
from akw.briefing.session_start import preview
from akw.capture.catch_up import catch_up
from akw.current_project import Scope, project_given
from akw.guidance import choice
from akw.known_errors.list import list_errors
from akw.pages.list import latest_sessions
from akw.projects.list import list_projects
from akw.rules.list import list_rules
from akw.web.site import Given, Site
from akw.web.views.work import progress
from akw.work import plan_page
from akw.workspace import Workspace

_SESSIONS = 8


def projects(site: Site, space: Workspace, _: Given) -> Response:
    """List the projects, latest session first."""
    catch_up(space)
    return site.render("projects.html", space, version=site.version(exactly=True), projects=list_projects(space))


def project(site: Site, space: Workspace, given: Given) -> Response:
    """Show a project. Its name is in the query, since it may be any text, such as `..` or `a/b`."""
    catch_up(space)
    current_version = site.version(exactly=True)
    scope = _scope(space, given)
    sessions = latest_sessions(space, _SESSIONS, scope)
    plans = [plan for plan in site.plans(space) if scope.holds(plan_page.folder_name(plan.folder.rpartition("/")[0]))]
    return site.render(
        "project.html",
        space,
        version=current_version,
        name=scope.name,
        listed=next((each for each in list_projects(space) if scope.holds(each.name)), None),
        guidance=choice.of_project(space, scope),
        sources=[source for source in space.sources() if scope.holds(source.project)],
        host=_host(given.get("agent", ""), *(entry.agent for entry in sessions.latest)),
        hosts=hosts.names_with(hosts.HOOKS),
        rules=list_rules(space, project=scope.id or scope.name, indexed=True),
        errors=list_errors(space, project=scope.id or scope.name, limit=0) if sessions.total else [],
        plans=progress(space, plans),
        sessions=sessions,
    )


def briefing(site: Site, space: Workspace, given: Given) -> Response:
    """Show a project's next briefing. It is slow to compose, so the project's page fetches it afterwards."""
    scope = _scope(space, given)
    site.finder.look(space)  # As the hook would, so that the briefing counts what waits.
    text = preview(space, scope, _host(given.get("agent", ""))).text
    return site.render("briefing.html", space, name=scope.name, text=text)


def _scope(space: Workspace, given: Given) -> Scope:
    if not given.get("name", "").strip():
        raise NotFound("No project is named.", hint="Choose one under Projects.")
    return project_given(space, given["name"])


def _host(*likely: str) -> str:
    """The first of these agents that akw can brief, or else the first that it can brief at all."""
    briefed = hosts.names_with(hosts.HOOKS)
    return next((name for name in likely if name in briefed), briefed[0])
