"""A page, the files that it embeds, and its changes."""

import os

from starlette.responses import Response

from akw.base.errors import Refused
from akw.base.source import is_in_source
from akw.pages import attachment, backlinks, history, source_note
from akw.pages.view import Viewer
from akw.search.resumable import how_to_resume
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
    viewer = Viewer(space)
    view = viewer.view(given["path"])
    page = view.page
    sought = match.pattern_of(given.get("find", ""))
    body = Body(view, viewer.view).render(sought)
    edits = [] if view.source_label else history.listed(space, page.path, _EDITS)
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
        resume=how_to_resume(space, page.get("session_id"), from_anywhere=True),
        edits=edits,
        replacement="" if edits else history.replacement(space, page.path),
        obsidian=source_note.obsidian_address(space, page.path),
    )


def _line(given: Given) -> int:
    try:
        return int(given.get("line", ""))
    except ValueError:
        return 1


def _show_attachment(site: Site, space: Workspace, path: str) -> Response:
    found = _attachment(space, path)
    is_media = bool(attachments.kind_of(found.path))
    return site.render(
        "attachment.html",
        space,
        found=found,
        media=attachments.shown(found.path) if is_media else "",
        text="" if is_media else found.text(),
        download=attachments.file_address(found.path),
        obsidian=filenames.obsidian_address(*os.path.split(found.file)),
    )


def _attachment(space: Workspace, path: str) -> attachment.Attachment:
    """Find an attachment. Outside the vault any file may lie, such as one of keys, so only media are given."""
    found = attachment.find(space, path)
    if not attachment.is_attachment(found.path):
        raise Refused("Only attachments are served as files.", hint="Open it as a page.")
    if (is_in_source(path) or path.startswith(attachment.AROUND)) and not attachments.kind_of(found.path):
        raise Refused("Outside the vault, only media and a source's notes are shown.", hint="Open it from its folder.")
    return found


def file(_site: Site, space: Workspace, given: Given) -> Response:
    """Serve an attachment."""
    return attachments.response(_attachment(space, given["path"]).file)


def edit(site: Site, space: Workspace, given: Given) -> Response:
    """Show one change from the history."""
    return site.render("edit.html", space, shown=history.diff(space, given["id"]))
