"""What lint says of rules: those that cannot act, those that may be misread, and those that match too much."""

import difflib
import functools
import re
from collections.abc import Callable, Iterator

from akw.lint.page_checks import ERROR, WARNING, Finding, line_of
from akw.markdown.page import Page, load_pages
from akw.review import reach
from akw.rules import past_calls, rule_page, typed
from akw.rules.match import Subject
from akw.rules.rule_page import ACTION, COMMAND, KINDS, PATH, TEXT
from akw.rules.triggers import ACTIONS, Triggers
from akw.vault import tiers
from akw.workspace import Workspace

_LATEST_COMMANDS = 500
_ENOUGH_COMMANDS = 10
# A slash may also stand for the project's root, as in `/gen/**`.
_ABSOLUTE = r"/(?:[^/*]+/[^/*]+|(?:etc|home|opt|root|tmp|usr|var|Users)/)"
_MISREAD_START = ("*", "&", "!", "@", "`", "%", "#")

_Problem = tuple[str, str]
"""A property, and a sentence on it."""


def findings(space: Workspace, paths: list[str]) -> Iterator[Finding]:
    """The faults in the rules of those of these pages that are curated or waiting."""
    latest = functools.cache(lambda names: past_calls.latest_commands(space.reader, names, _LATEST_COMMANDS))
    judged = [path for path in paths if tiers.is_curated(path) or tiers.tier_of(path) in tiers.REVIEWED]
    for page in load_pages(space.locations.vault, judged):
        triggers = rule_page.triggers_of(page)
        errors = rule_page.faults_by_key(page) or list(_missing(page, triggers))
        by_finding = {
            (ERROR, "rule"): errors,
            (WARNING, "rule"): [] if rule_page.faults(page) else list(_doubts(page, triggers)),
            (WARNING, "broad-rule"): [] if errors else list(_too_broad(page, triggers, latest)),
        }
        for (severity, name), problems in by_finding.items():
            for key, sentence in problems:
                message = f"This rule does not act. {sentence}" if severity == ERROR else sentence
                yield Finding(page.path, line_of(page, re.escape(key)), severity, name, message)


def _missing(page: Page, triggers: Triggers) -> Iterator[_Problem]:
    """Notes have an `action` property for other ends too, so only a rule's action shows that a rule was meant."""
    has_a_kind = any(typed.lines(page, key) for key in KINDS)
    if not triggers and (page.get(ACTION).lower() in ACTIONS or (has_a_kind and page.get(ACTION))):
        yield ACTION, f"It has an action and no trigger. Give it `{COMMAND}`, `{PATH}` or `{TEXT}`."
    if triggers and not reach.of_page(page).is_briefed:
        yield next(key for key in KINDS if typed.values(page, key, is_code=key == TEXT)), rule_page.NO_REACH


def _doubts(page: Page, triggers: Triggers) -> Iterator[_Problem]:
    """The values that may be read in another way than they were meant."""
    for key in KINDS:
        if len(re.findall(rf"(?im)^{key}[ \t]*:", page.text[: page.body_start])) > 1:
            yield key, f"`{key}` is there twice, and only the last counts. Make it one list."
        if not triggers and not page.get(ACTION) and typed.lines(page, key):
            yield key, f"`{key}` is empty, so this page is no rule."
        for line in typed.lines(page, key):
            yield from _doubts_in_line(page, key, line)
    for key, values in ((COMMAND, triggers.commands), (PATH, triggers.paths), (TEXT, triggers.texts)):
        for value in values:
            if key != COMMAND and value[0] + value[-1] in ("``", "“”", "‘’"):
                yield key, f"The marks around {value} are part of what it looks for. Use plain quotes."
            elif key != TEXT and re.search(r"\w, +[\w*.]|\*, ", value) and not re.search("[\"'{]", value):
                yield key, f"`{value}` is one value, comma and all. For several, write a list."
    if triggers and not page.get(ACTION):
        for key in difflib.get_close_matches(ACTION, [str(key).lower() for key in page.properties], cutoff=0.8):
            if key != ACTION:
                yield key, f"It has no `{ACTION}`, so it is only a note. Did you mean that by `{key}`?"
    if triggers and tiers.is_curated(page.path) and page.get("status").lower() in ("rejected", "draft"):
        yield "status", "It acts whatever its status, since it is in a curated folder. Archive it to end that."
    if triggers.commands and (triggers.paths or triggers.texts):
        yield COMMAND, f"It {triggers.describe()}. To act on either alone, make two rules."
    for glob in triggers.paths:
        if re.match(_ABSOLUTE, glob):
            yield PATH, f"`{glob}` looks like an absolute path. {rule_page.FROM_THE_ROOT}"


def _doubts_in_line(page: Page, key: str, line: str) -> Iterator[_Problem]:
    is_plain = not line.startswith(("'", '"', "["))
    if key == TEXT and is_plain and not page.fault and re.match(r"[^#].*\s#", line):
        yield key, f"In `{line}`, all from the `#` is a comment. If it is part of the text, put the text in quotes."
    elif (
        is_plain and (line.startswith(_MISREAD_START) or ": " in line) and typed.values(page, key, is_code=key == TEXT)
    ):
        yield key, f"akw reads `{line}` as it is typed, but YAML and Obsidian do not. Put it in quotes."


def _too_broad(
    page: Page, triggers: Triggers, latest: Callable[[tuple[str, ...]], list[Subject]]
) -> Iterator[_Problem]:
    """A rule is as narrow as its narrowest kind of trigger."""
    broad = {
        COMMAND: [each for each in triggers.commands if not each.strip("* ")],
        PATH: [each for each in triggers.paths if not each.strip("*?/. ")],
        TEXT: [each for each in triggers.texts if len(each.strip()) < 2 and each.isascii()],
    }
    given = [key for key, values in zip(KINDS, triggers.as_list(), strict=False) if values]
    if given and all(broad[key] for key in given):
        yield given[0], f"`{broad[given[0]][0]}` matches nearly everything. Name what the rule is about."
    elif given == [COMMAND]:
        commands = latest(reach.of_page(page).projects)
        matched = sum(command.matches(triggers) for command in commands)
        if len(commands) >= _ENOUGH_COMMANDS and matched * 2 > len(commands):
            yield COMMAND, f"It matches nearly everything: {matched} of the latest {len(commands)} commands."
