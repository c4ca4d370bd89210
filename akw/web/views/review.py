"""The inbox, open at one item."""

import secrets
from typing import Any

from starlette.responses import Response

from akw.base.errors import Invalid, NotFound, Refused
from akw.current_project import project_meant
from akw.projects import registry
from akw.review import inbox, inbox_preview, inbox_rules, inbox_stale, rewording
from akw.review.inbox_item import Item
from akw.rules.triggers import ACTIONS, Triggers
from akw.web import review_form
from akw.web.review_tabs import Typed
from akw.web.site import Given, Site
from akw.workspace import Workspace


def review(site: Site, space: Workspace, given: Given) -> Response:
    """Show the inbox, open at the item that is named, or else at the first."""
    tab = site.tabs.looking(given.get("tab") or secrets.token_hex(8))
    waiting = queue(site, space)
    paths = [item.path for item in waiting]
    is_named = given.get("path") in paths
    at = paths.index(given["path"]) if is_named else 0
    values = _item(space, waiting[at], given if is_named else {}, tab.typed.get(paths[at], {})) if waiting else {}
    response = site.render("review.html", space, tab=tab, waiting=waiting, at=at, **values)
    tab.tell("")
    return response


def undo_bar(site: Site, space: Workspace, given: Given) -> Response:
    """The bar alone, for a tab that has come back to the inbox by a link that does not name it."""
    tab = site.tabs.looking(given.get("tab", ""))
    return site.render("review/bar.html", space, tab=tab, path=given.get("path", ""))


def pages(site: Site, space: Workspace, given: Given) -> Response:
    """The curated pages that match what has been typed so far."""
    words = given.get("find", "")
    return site.render("review/pages.html", space, words=words, found=inbox_preview.candidates(space, words))


def queue(site: Site, space: Workspace) -> list[Item]:
    """What waits, and then the stale pages."""
    return [*site.waiting(space), *inbox_stale.items(space, is_index_open=True)]


def _item(space: Workspace, item: Item, given: Given, typed: Typed) -> dict[str, Any]:
    """The values with which the templates show an item."""
    wording = _usable_wording(space, item, typed)
    shown = inbox.detail(space, item, wording=wording)
    defaults = review_form.defaults(shown)
    if chosen := _chosen_rule(space, {**typed, **given}):
        shown = inbox.detail(space, item, chosen, wording)
    words = given.get("find", "") if item.is_a_draft else ""
    rule = review_form.defaults(shown) if chosen else {}
    return {
        "shown": shown,
        "given": given,
        "decision": secrets.token_hex(8),
        "defaults": defaults,
        "shown_wording": wording,
        "project_meant": project_meant(space, typed.get("project", "").strip())
        if given.get("ask") == "project"
        else "",
        "typed": typed,
        "fields": defaults | rule | typed,
        "preview": _preview(space, item, given, typed),
        "words": words,
        "found": inbox_preview.candidates(space, words) if words else shown.related,
        "projects": sorted({project.name for project in registry.every(space)}),
        "takes_a_rule": inbox_rules.takes_a_rule(item),
        "actions": ACTIONS,
        "sessions": inbox.count_session_drafts(space),
    }


def _usable_wording(space: Workspace, item: Item, typed: Typed) -> str:
    """The wording that was typed, unless accepting would refuse it. That refusal says why."""
    wording = typed.get("wording", "") if item.is_a_draft else ""
    try:
        if wording:
            rewording.reworded(space, space.vault.read(item.path), wording)
    except (Invalid, Refused):
        return ""
    return wording


def _chosen_rule(space: Workspace, fields: Given) -> Triggers | None:
    try:
        return review_form.rule_in(space, fields)
    except Invalid as error:
        space.remarks.append(f"{error.message} {error.hint}")
        return None


def _preview(space: Workspace, item: Item, given: Given, typed: Typed) -> inbox_preview.Preview | None:
    """What the merge or the replacement that was asked for would do."""
    into = given.get("into", "")
    supersedes = given.get("supersedes", "")
    if not (item.is_a_draft and (into or supersedes)):
        return None
    try:
        placement = review_form.placement(typed, supersedes, review_form.typed_rule(space, item, typed))
        return inbox_preview.preview(space, item, placement, into=into, wording=typed.get("wording", ""))
    except (Invalid, NotFound, Refused) as error:
        space.remarks.append(f"{error.message} {error.hint}")
        return None
