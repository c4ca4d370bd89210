"""The runs of runbooks."""

from starlette.responses import Response

from akw.base.errors import NotFound
from akw.current_project import project_named
from akw.runbook import run_state
from akw.runbook.run import outline
from akw.runbook.run_state import Run
from akw.web import long_lists
from akw.web.site import Given, Site
from akw.workspace import Workspace


def runs(site: Site, space: Workspace, given: Given) -> Response:
    """List every run, latest first."""
    current_version = site.version(exactly=True)
    every = run_state.every(space, everywhere=True)
    pages = long_lists.Pages(given, min(long_lists.start_of(given), long_lists.last_start(len(every))), len(every))
    shown = every[pages.start : pages.end]
    projects = project_names(space, shown)
    return site.render("runs.html", space, version=current_version, runs=shown, projects=projects, pages=pages)


def run(site: Site, space: Workspace, given: Given) -> Response:
    """Show a run's steps, and what was said of each that failed."""
    current_version = site.version(exactly=True)
    if given["id"] not in run_state.ids(space):
        raise NotFound("There is no such run.", hint="Its folder may have been deleted.")
    found = run_state.load(space, given["id"])
    return site.render(
        "run.html",
        space,
        version=current_version,
        run=found,
        project=project_named(space, found.project).name,
        outline=outline(space, found),
    )


def project_names(space: Workspace, shown: list[Run]) -> dict[str, str]:
    """The name of each of these runs' projects, which a run knows by id."""
    return {project: project_named(space, project).name for project in {each.project for each in shown}}
