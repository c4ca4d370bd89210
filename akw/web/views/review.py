"""The inbox, and deciding on its items."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from akw.base.errors import Conflict, Refused
from akw.pages import history
from akw.review import inbox, inbox_rules, inbox_stale, reach, rule_request
from akw.rules import rule_page
from akw.rules.triggers import ACTIONS, Triggers
from akw.web.site import Given, Site
from akw.workspace import Workspace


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
