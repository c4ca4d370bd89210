"""What the inbox's forms ask for: a decision, an undo or another look. Each leads back to the inbox."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

from starlette.responses import RedirectResponse, Response

from akw.base.errors import AkwError, Invalid, NotFound, Refused
from akw.base.text import shorten
from akw.current_project import likely_slip
from akw.pages import history
from akw.review import inbox, inbox_conflicts, inbox_rules, inbox_stale, inbox_work, reach
from akw.review.inbox_item import Item
from akw.web import review_form
from akw.web.review_tabs import Decision, Tab, Typed
from akw.web.site import Given, Site
from akw.web.views import review
from akw.workspace import Workspace

_NO_TAB = "none"
"""The tab of every form that names none, as those of release 0.3.0."""
_ACCEPTING = ("accept", "accept_rule", "accept_personal")
_LABEL_CHARS = 100
_VERBS = {  # By kind, the words for accepting and for rejecting.
    inbox_work.SPEC: ("approved", "sent back"),
    inbox_work.LEDGER_ITEM: ("locked", "rejected"),
    inbox_stale.STALE: ("confirmed", "deprecated"),
    inbox_conflicts.CONFLICT: ("used the other version for", "kept the page for"),
}


def decide(site: Site, space: Workspace, given: Given) -> Response:
    """Carry out a form. One that is sent twice has the same answer twice, and acts once."""
    tab = site.tabs.sending(given.get("tab", _NO_TAB))
    path = given.get("path", "")
    if given.get("action") == "undo":
        return _undo(space, tab, given)
    if repeated := _repeated(tab, given):
        return _after(tab, repeated)
    earlier = {} if tab.id == _NO_TAB else tab.typed.get(path, {})
    typed = tab.typed[path] = review_form.typed_in(given, earlier)
    if (wanted := _wanted_view(given)) is not None:
        return _back(tab, path, **wanted)
    if "action" not in given:  # A button that answers a question goes on with what was asked for.
        given = {**given, "action": given.get("asked_action", "")}
    try:
        item = _waiting_item(site, space, path)
        if given["action"] != "reject" and (question := review_form.question_on_project(space, typed)):
            tab.tell(f"{question} Nothing was decided.", is_refusal=True)
            return _back(tab, path, **_target(given), ask="project", action=given["action"])
        made = _carry_out(space, item, given, typed)
    except AkwError as error:
        if isinstance(error, Refused | NotFound) and tab.id == _NO_TAB:
            raise
        if isinstance(error, reach.Narrowed):
            tab.tell(error.message, is_refusal=True)
            return _back(tab, path, **_target(given), ask="everywhere", action=given.get("action", ""))
        tab.tell(f"{error.message} {error.hint}", is_refusal=True)
        return _back(tab, path, **_target(given))
    tab.decisions.append(made)
    del tab.typed[path]
    return _after(tab, made)


def _undo(space: Workspace, tab: Tab, given: Given) -> Response:
    """Take back the decision that the form names, and show its item as it was typed."""
    decision = tab.decision(given["decision"]) if "decision" in given else tab.to_undo
    if not decision or not decision.edit_id:
        tab.tell("This tab has no such decision to undo. `akw memory history` lists every change.", is_refusal=True)
        return _back(tab, given.get("path", ""))
    if not decision.is_undone:
        try:
            history.undo(space, decision.edit_id)
        except AkwError as error:
            tab.tell(f"Nothing was undone. {error.message}", is_refusal=True)
            return _back(tab, given.get("path", ""))
        decision.is_undone = True
        tab.typed[decision.path] = decision.typed
    return _after(tab, decision)


def _decision_id(given: Given) -> str:
    """A form that has no id of its own is known by its fields."""
    return given.get("decision") or urlencode(sorted(given.items()))


def _repeated(tab: Tab, given: Given) -> Decision | None:
    """The decision that this form has made already. A form with no id may make it anew after an undo."""
    earlier = tab.decision(_decision_id(given))
    return None if earlier and earlier.is_undone and "decision" not in given else earlier


def _wanted_view(given: Given) -> dict[str, str] | None:
    """What a form asks to see, or None if it asks for a decision."""
    words = {"find": given.get("find", "")}
    for way in ("into", "supersedes"):
        if path := given.get(f"preview_{way}"):
            return words | {way: path}
    return {"look": words | _target(given), "back": words}.get(given.get("action", ""))


def _target(given: Given) -> dict[str, str]:
    return {way: given.get(way, "") for way in ("into", "supersedes")}


def _waiting_item(site: Site, space: Workspace, path: str) -> Item:
    listed = next((item for item in review.queue(site, space) if item.path == path), None)
    return listed or inbox.find(space, path)


def _carry_out(space: Workspace, item: Item, given: Given, typed: Typed) -> Decision:
    act: Callable[[], str]
    if given.get("action") == "reject":
        act = partial(inbox.reject, space, item, given.get("reason", ""), given.get("version", ""))
    else:
        act = _acceptance(space, item, given, typed)
    label = _label(space, item, given, typed)
    sentence, edit_id = inbox.decide(space, act)
    answered = likely_slip(space, typed["project"]) if typed.get("project") else ""
    remarks = [remark for remark in dict.fromkeys(space.remarks) if remark != answered]
    notice = " ".join([f"{sentence}.", *remarks])
    return Decision(_decision_id(given), item.path, given.get("next", ""), label, notice, edit_id, typed)


def _acceptance(space: Workspace, item: Item, given: Given, typed: Typed) -> Callable[[], str]:
    action = given.get("action")
    if action not in _ACCEPTING and not any(_target(given).values()):
        raise Refused("That is no decision.", hint="Accept or reject it.")
    rule = review_form.rule_in(space, given) if action == "accept_rule" else review_form.typed_rule(space, item, typed)
    if action == "accept_rule" and not (rule and inbox_rules.takes_a_rule(item)):
        raise Invalid("There is no rule to accept it with.", hint="Give a command, a path or a text.")
    placement = review_form.placement(typed, given.get("supersedes", ""), rule)
    if action == "accept_personal":
        placement = replace(placement, personal=True)
    return partial(
        inbox.accept,
        space,
        item,
        given.get("version", ""),
        placement,
        into=given.get("into", ""),
        page_version=given.get("page_version", ""),
        everywhere=bool(given.get("everywhere")),
        wording=typed.get("wording", ""),
        shown_wording=given.get("shown_wording", ""),
    )


def _label(space: Workspace, item: Item, given: Given, typed: Typed) -> str:
    """A decision in a few words."""
    accepted, rejected = _VERBS.get(item.kind, ("accepted", "rejected"))
    name = item.id if item.kind == inbox_conflicts.CONFLICT else f"“{item.title}”"
    if item.kind == inbox_conflicts.CONFLICT and not space.vault.exists(item.id):
        accepted, rejected = "brought back", "kept the deletion of"
    if given.get("action") == "reject":
        return f"{rejected} {name}"
    if typed.get("wording", "").strip() and item.kind != "skill":  # A skill keeps its name.
        name = f"“{shorten(typed['wording'], _LABEL_CHARS)}”"
    if into := given.get("into"):
        return f"merged {name} into {into}"
    if supersedes := given.get("supersedes"):
        return f"replaced {supersedes} with {name}"
    return f"{accepted} {name}"


def _after(tab: Tab, decision: Decision) -> Response:
    """Go on to the next item, or back to this one if its decision was undone."""
    if decision.is_undone:
        tab.tell(f"Undid: {decision.label}.")
        return _back(tab, decision.path)
    tab.tell(decision.notice)
    return _back(tab, decision.following)


def _back(tab: Tab, path: str, **view: str) -> Response:
    fields = {"path": path, **view, "tab": tab.id}
    return RedirectResponse(f"/review?{urlencode({name: value for name, value in fields.items() if value})}", 303)
