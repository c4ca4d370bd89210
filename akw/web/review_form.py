"""The fields in which a curator changes a proposal: its wording, reach and rule, and the reason for rejecting it."""

from collections.abc import Mapping

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.current_project import likely_slip
from akw.review import inbox_rules, rule_request
from akw.review.decision import Placement
from akw.review.inbox_item import Detail, Item
from akw.rules import rule_page
from akw.rules.triggers import NOTE, Triggers
from akw.web.review_tabs import Typed
from akw.workspace import Workspace

_RULE_ACTION = "rule_action"
_PROJECT_CHOSEN = "project_chosen"
"""The answer to "Did you mean …?", which settles the project's name."""
_RULE_FIELDS = (*rule_page.KINDS, _RULE_ACTION)
_FIELDS = ("wording", "reach", "project", "personal", "reason", *_RULE_FIELDS)


def defaults(shown: Detail) -> dict[str, str]:
    """What each field holds until the curator changes it."""
    item = shown.item
    values = dict.fromkeys(_FIELDS, "")
    if item.is_a_draft:
        values |= {"wording": shown.text, "personal": "yes" if item.personal else ""}
    if inbox_rules.takes_a_rule(item):
        start = item.offer or item.rule
        rule = start.triggers if start else Triggers([], [], [], NOTE)
        lines = map("\n".join, (rule.commands, rule.paths, rule.texts))
        values |= dict(zip(rule_page.KINDS, lines, strict=True))
        values[_RULE_ACTION] = rule.action
    return values


def typed_in(given: Mapping[str, str], earlier: Typed) -> Typed:
    """What the curator has typed for an item, once this form is sent. `earlier` is what they had typed before.

    A form that has every field says so, and gives what each held as `was_NAME`. A field that was left alone is not
    kept, since it would hide a change to the item.
    """
    sent = _FIELDS if "every_field" in given else [name for name in _FIELDS if name in given]
    values = {name: clean(given.get(name, "")) for name in sent}
    changed = {name for name in sent if values[name] != clean(given.get(f"was_{name}", ""))}
    if changed.intersection(_RULE_FIELDS):  # A rule is kept whole.
        changed.update(_RULE_FIELDS)
    kept = {name: value for name, value in earlier.items() if name not in sent}
    typed = kept | {name: value for name, value in values.items() if name in changed}
    if chosen := clean(given.get(_PROJECT_CHOSEN, "")):
        typed |= {"reach": "project", "project": chosen, _PROJECT_CHOSEN: chosen}
    return typed


def question_on_project(space: Workspace, typed: Typed) -> str:
    """What to ask before a write, if the project's name may be a slip and the curator has not stood by it."""
    project = placement(typed).project
    return likely_slip(space, project) if project and project != typed.get(_PROJECT_CHOSEN) else ""


def typed_rule(space: Workspace, item: Item, typed: Typed) -> Triggers | None:
    """The rule that the curator has written or changed. It goes with every way of accepting."""
    rule = rule_in(space, typed)
    if not rule and _RULE_ACTION in typed and inbox_rules.with_rule(space, item).rule:
        raise Invalid("Its own rule cannot be left empty here.", hint="Remove the triggers on its page.")
    return rule


def placement(typed: Typed, supersedes: str = "", rule: Triggers | None = None) -> Placement:
    """Where the curator wants a draft. A project that is typed counts even if its button was not chosen."""
    is_global = typed.get("reach") == "everywhere"
    project = "" if is_global else typed.get("project", "").strip()
    if typed.get("reach") == "project" and not project:
        raise Invalid("No project is named.", hint="Type the project in which it is to hold.")
    return Placement(
        project=project,
        is_global=is_global,
        supersedes=supersedes,
        personal=bool(typed.get("personal")),
        shared=typed.get("personal") == "",
        rule=rule,
    )


def rule_in(space: Workspace, fields: Mapping[str, str]) -> Triggers | None:
    """The rule in a form, whose fields have one value to a line."""
    values = (fields.get(kind, "").splitlines() for kind in rule_page.KINDS)
    commands, paths, texts = ([line for line in lines if line.strip()] for lines in values)
    if not (commands or paths or texts):
        return None
    action = fields.get(_RULE_ACTION)
    request = rule_request.RuleRequest(when_command=commands, when_path=paths, when_text=texts, action=action)
    return rule_request.checked(space, request)
