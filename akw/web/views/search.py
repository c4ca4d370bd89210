"""Searching the vault."""

from starlette.responses import Response

from akw.base import dates
from akw.pages.list import projects_and_agents
from akw.search.search import SearchFilter, search_pages
from akw.vault import tiers
from akw.web.site import Given, Site
from akw.workspace import Workspace

_HITS = 20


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
