"""A page, the files that it embeds, and its changes."""

from functools import cache, partial

from starlette.responses import Response

from akw.base.errors import Refused
from akw.pages import attachment, backlinks, history
from akw.pages.view import view_page
from akw.vault import filenames, session_page
from akw.web import attachments, match
from akw.web.obsidian import properties
from akw.web.obsidian.body import Body
from akw.web.site import Given, Site
from akw.work import task_links
from akw.workspace import Workspace

_EDITS = 10


def show_page(site: Site, space: Workspace, given: Given) -> Response:
    """Show a page with its properties, backlinks and history. `find` and `line` name a search's match in it."""
    if attachment.is_attachment(given["path"]):
        return _show_attachment(site, space, given["path"])
    view = view_page(space, given["path"])
    page = view.page
    sought = match.pattern_of(given.get("find", ""))
    body = Body(view, cache(partial(view_page, space))).render(sought)
    return site.render(
        "page.html",
        space,
        view=view,
        in_plan=task_links.of_page(space, page.path),
        is_conversation=session_page.is_captured(page),
        title=match.highlighted(view.title, sought),
        body=match.highlighted(body, sought, _line(given)),
        properties=match.highlighted(properties.render(view), sought),
        around=backlinks.around(space, page.path),
        edits=history.listed(space, page.path, _EDITS),
        obsidian=filenames.obsidian_address(space.locations.vault, page.path),
    )


def _line(given: Given) -> int:
    try:
        return int(given.get("line", ""))
    except ValueError:
        return 1


def _show_attachment(site: Site, space: Workspace, path: str) -> Response:
    found = attachment.find(space, path)
    is_media = bool(attachments.kind_of(found.path))
    return site.render(
        "attachment.html",
        space,
        found=found,
        media=attachments.shown(found.path) if is_media else "",
        text="" if is_media else found.text(),
        download=attachments.file_address(found.path),
        obsidian=filenames.obsidian_address(space.locations.vault, found.path),
    )


def file(_site: Site, space: Workspace, given: Given) -> Response:
    """Serve an attachment."""
    found = attachment.find(space, given["path"])
    if not attachment.is_attachment(found.path):
        raise Refused("Only attachments are served as files.", hint="Open it as a page.")
    return attachments.response(found.file)


def edit(site: Site, space: Workspace, given: Given) -> Response:
    """Show one change from the history."""
    return site.render("edit.html", space, shown=history.diff(space, given["id"]))
