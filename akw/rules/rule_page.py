"""The properties that make a page a rule."""

from akw.markdown.page import Page
from akw.rules.triggers import ACTIONS, NOTE, Triggers

COMMAND = "when_command"
PATH = "when_path"
TEXT = "when_text"
ACTION = "action"
KINDS = (COMMAND, PATH, TEXT)

NO_REACH = "It names no project. Give it `project`, or `scope: global`."


def triggers_of(page: Page) -> Triggers:
    """The triggers as they are written, which are empty for a page that is no rule. They may have `faults`."""
    action = page.get(ACTION).lower() or NOTE
    return Triggers(page.get_list(COMMAND), page.get_list(PATH), page.get_list(TEXT), action)


def properties(triggers: Triggers) -> dict[str, object]:
    """The properties that give a page these triggers. None removes one that it has."""
    values = dict(zip(KINDS, (triggers.commands, triggers.paths, triggers.texts), strict=True))
    written: dict[str, object] = {key: each[0] if len(each) == 1 else each or None for key, each in values.items()}
    return written | {ACTION: triggers.action if triggers else None}


def faults(page: Page) -> list[str]:
    """Why a page's rule cannot act, as sentences. Half a rule might refuse more than its writer meant."""
    found = []
    for key, value in page.properties.items():
        items = value if isinstance(value, list) else [value]
        if str(key).lower() in KINDS and any(isinstance(item, dict) for item in items):
            found.append(f"A value of {key} is not text. Put it in quotes.")
    triggers = triggers_of(page)
    if triggers and len(page.get_list(ACTION)) > 1:
        found.append("It has more than one action.")
    return found + faults_in(triggers)


def faults_in(triggers: Triggers) -> list[str]:
    """Why these triggers cannot act, as sentences."""
    if triggers and triggers.action not in ACTIONS:
        return [f"Its action is {triggers.action!r}, and not one of {', '.join(ACTIONS)}."]
    return []
