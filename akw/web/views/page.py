"""A page, the files that it embeds, and its changes."""

import os

from starlette.responses import Response

from akw.base.errors import Refused
from akw.markdown import syntax
from akw.markdown.page import Page, flatten
from akw.pages import backlinks, history
from akw.pages.view import PageView, view_page
from akw.vault import filenames
from akw.web import html
from akw.web.site import Given, Site
from akw.work import task_links
from akw.workspace import Workspace

_EDITS = 10


def show_page(site: Site, space: Workspace, given: Given) -> Response:
    """Show a page with its properties, backlinks and history."""
    view = view_page(space, given["path"])
    page = view.page
    return site.render(
        "page.html",
        space,
        view=view,
        in_plan=task_links.of_page(space, page.path),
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
