"""The properties that make a page a rule."""

import re

from akw.markdown.page import Page
from akw.rules import typed
from akw.rules.triggers import ACTIONS, NOTE, Triggers
from akw.shell import line

COMMAND = "when_command"
PATH = "when_path"
TEXT = "when_text"
ACTION = "action"
KINDS = (COMMAND, PATH, TEXT)

NO_REACH = "It names no project. Give it `project`, or `scope: global`."
FROM_THE_ROOT = "Write it from the project's root, as in `gen/**`."

_OUTSIDE = r"~[/\\]|[A-Za-z]:[/\\]|\.\./|/(?:home|Users)/[^/*]+/"
_NEAR_KIND = r"when[-_ ]?(command|cmd|path|file|text)s?"
_KIND_MEANT = {"command": COMMAND, "cmd": COMMAND, "path": PATH, "file": PATH, "text": TEXT}


def triggers_of(page: Page) -> Triggers:
    """The triggers as they are written, which are empty for a page that is no rule. They may have `faults`."""
    # A comment stays in the value where another line is not valid YAML.
    action = page.get(ACTION).partition(" #")[0].strip().lower() or NOTE
    commands, paths, texts = ([each for each in _values(page, key) if isinstance(each, str)] for key in KINDS)
    return Triggers(commands, paths, texts, action)


def properties(triggers: Triggers) -> dict[str, object]:
    """The properties that give a page these triggers. None removes one that it has."""
    values = dict(zip(KINDS, (triggers.commands, triggers.paths, triggers.texts), strict=True))
    written: dict[str, object] = {key: each[0] if len(each) == 1 else each or None for key, each in values.items()}
    return written | {ACTION: triggers.action if triggers else None}


def are_same(one: Triggers, other: Triggers) -> bool:
    """Whether two rules do the same. So do two pages that are no rules."""
    if not one and not other:
        return True
    pairs = [(one.commands, other.commands), (one.paths, other.paths), (one.texts, other.texts)]
    return one.action == other.action and all(set(ours) == set(theirs) for ours, theirs in pairs)


def faults(page: Page) -> list[str]:
    """Why a page's rule cannot act, as sentences. Half a rule might refuse more than its writer meant."""
    return [sentence for _, sentence in faults_by_key(page)]


def faults_by_key(page: Page) -> list[tuple[str, str]]:
    """Each of `faults`, after the property that has it."""
    found = []
    for key in map(str, page.properties):
        meant = _kind_meant(key.lower())
        if meant and page.get_list(key.lower()):
            found.append((key, f"No trigger is named `{key}`. Did you mean `{meant}`?"))
    for key in KINDS:
        if not all(isinstance(value, str) for value in _values(page, key)):
            found.append((key, f"A value of `{key}` is not text. Put it in quotes."))
    triggers = triggers_of(page)
    if triggers and len(page.get_list(ACTION)) > 1:
        found.append((ACTION, "It has more than one action."))
    elif triggers and any(isinstance(value, dict) for value in typed.values(page, ACTION)):
        found.append((ACTION, "Its action is not text."))
    return found + _faults_in(triggers)


def faults_in(triggers: Triggers) -> list[str]:
    """Why these triggers cannot act, as sentences."""
    return [sentence for _, sentence in _faults_in(triggers)]


def _values(page: Page, key: str) -> list[object]:
    return typed.values(page, key, is_code=key == TEXT)


def _kind_meant(key: str) -> str:
    """The trigger of which a key is a misspelling, or ""."""
    if key in KINDS or not key.startswith("when"):
        return ""
    if near := re.fullmatch(_NEAR_KIND, key):
        return _KIND_MEANT[near[1]]
    import difflib

    return "".join(difflib.get_close_matches(key, KINDS, n=1, cutoff=0.87))


def _faults_in(triggers: Triggers) -> list[tuple[str, str]]:
    found = []
    if triggers and triggers.action not in ACTIONS:
        found.append((ACTION, f"Its action is {triggers.action!r}, and not one of {', '.join(ACTIONS)}."))
    for pattern in filter(_is_several_commands, triggers.commands):
        found.append((COMMAND, f"`{pattern}` is more than one command. Each is matched alone, so name one."))
    for glob in triggers.paths:
        if glob.startswith("!"):
            found.append((PATH, f"`{glob}` starts with `!`, and a rule cannot leave files out."))
        elif re.match(_OUTSIDE, glob):
            found.append((PATH, f"`{glob}` is an absolute path, or leaves the project. {FROM_THE_ROOT}"))
    return found


def _is_several_commands(pattern: str) -> bool:
    if not any(sign in pattern for sign in "&|;\n"):
        return False
    try:
        return sum(bool(command.words) for command in line.split(pattern)) > 1
    except ValueError:
        return False
