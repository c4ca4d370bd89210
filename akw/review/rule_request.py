"""The rule that comes with a claim, as a caller gives it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.base.text import clean
from akw.rules import rule_page
from akw.rules.triggers import NOTE, Triggers
from akw.workspace import Workspace

_MAX_VALUES = 50
_MAX_VALUE_CHARS = 500


@dataclass(frozen=True, kw_only=True)
class RuleRequest:
    """Each trigger is one value or several."""

    when_command: Sequence[str] = ()
    when_path: Sequence[str] = ()
    when_text: Sequence[str] = ()
    action: str | None = None
    """By default, that of the rule which it replaces, or else `note`."""


def checked(space: Workspace, request: RuleRequest, session: str = "") -> Triggers:
    """The triggers that were asked for, which may be none. An agent's are redacted. Raises `Invalid`."""
    commands = [each.strip() for each in _values(space, request.when_command, rule_page.COMMAND, session)]
    paths = [each.strip() for each in _values(space, request.when_path, rule_page.PATH, session)]
    texts = _values(space, request.when_text, rule_page.TEXT, session)
    triggers = Triggers(commands, paths, texts, request.action or NOTE)
    if request.action and not triggers:
        raise Invalid("An action needs a trigger.", hint="Give --when-command, --when-path or --when-text.")
    if faults := rule_page.faults_in(triggers):
        raise Invalid(f"That rule could not act. {' '.join(faults)}", hint="Correct it, and try again.")
    for glob in paths:
        if glob.startswith(Checkout(space.folder).top + os.sep):
            raise Invalid(f"`{glob}` is an absolute path.", hint=rule_page.FROM_THE_ROOT)
    return triggers


def in_place_of(old: Triggers, new: Triggers, request: RuleRequest) -> Triggers:
    """The rule of a page that had `old`. What the request does not give stays: the action, or the whole rule."""
    if not new:
        return old
    keeps_action = not request.action and old and not rule_page.faults_in(old)
    return Triggers(new.commands, new.paths, new.texts, old.action if keeps_action else new.action)


def _values(space: Workspace, given: Sequence[str], key: str, session: str) -> list[str]:
    values = [clean(value) for value in ([given] if isinstance(given, str) else given)]
    if not all(value.strip() for value in values):
        raise Invalid(f"A value of {key} is empty.", hint="Say what the rule is to match.")
    if len(values) > _MAX_VALUES or any(len(value) > _MAX_VALUE_CHARS for value in values):
        raise Invalid(
            f"{key} has a limit of {_MAX_VALUES} values, each of {_MAX_VALUE_CHARS} characters.",
            hint="Give only the words that matter.",
        )
    if space.actor.is_agent:
        kept = [space.vault.redacted(value, session) for value in values]
    else:
        kept = [space.vault.vetted(value, where=key) for value in values]
    if kept != values:
        space.remarks.append(f"What looked like a secret was left out of {key}, so the rule may not match it.")
    return list(dict.fromkeys(kept))
