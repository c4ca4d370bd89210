"""What an agent, and the person beside it, are told when a page acts. The pages' words are safe to show already."""

from __future__ import annotations

import sqlite3

from akw.rules.triggers import BLOCK, PAUSE, VERBS, Triggers

MAX_PAGES = 5
"""The most pages that one message quotes."""

_HOW_TO_GO_ON = {
    BLOCK: "Do as the rule says. Do not reach the same end another way: if the rule seems wrong here, ask the user.",
    PAUSE: "Do as the rule says. If you have read it and this call is still right, make the call again.",
}


class Rule:
    """A rule's page, as the cache has it, with its triggers."""

    def __init__(self, page: sqlite3.Row, triggers: Triggers) -> None:
        self.page = page
        self.path: str = page["path"]
        self.triggers = triggers
        self.action = triggers.action


def refusal(rules: list[Rule]) -> str:
    """Why a call was refused. The rules all have one action."""
    action = rules[0].action
    opening = f"A rule that the user approved {VERBS[action]} this call, so it did not run."
    return _tagged([opening, *_quoted([rule.page for rule in rules]), _HOW_TO_GO_ON[action]])


def note(rules: list[Rule]) -> str:
    opening = "This call matched a rule that the user approved. Follow it, and put right whatever went against it."
    return _tagged([opening, *_quoted([rule.page for rule in rules])])


def citation(pages: list[sqlite3.Row]) -> str:
    return _tagged(["A person approved this about a file that you have just used.", *_quoted(pages)])


def announcement(rules: list[Rule]) -> str:
    return _tagged(["A sync brought rules, which act from now on. Tell the user briefly.", *notice(rules).split("\n")])


def notice(rules: list[Rule]) -> str:
    """A line on each rule that a sync brought."""
    from akw.base.text import clip
    from akw.pages.quote import quoted

    lines = []
    for rule in rules[:MAX_PAGES]:
        effect = quoted(clip(rule.triggers.describe(), 300))
        lines.append(f"New rule from a sync: {rule.page['title']} ({_path(rule.page)}) {effect}.")
    if len(rules) > MAX_PAGES:
        lines.append(f"There are {len(rules) - MAX_PAGES} more. `akw rules` lists them.")
    return "\n".join(lines)


def _quoted(pages: list[sqlite3.Row]) -> list[str]:
    lines = []
    for page in pages[:MAX_PAGES]:
        lines.append(f"### {page['title']} ({_path(page)})")
        if page["words"] and page["words"].rstrip(".") != page["title"]:
            lines.append(page["words"])
    if len(pages) > MAX_PAGES:
        lines.append(f"Left out: {len(pages) - MAX_PAGES} more.")
    return lines


def _path(page: sqlite3.Row) -> str:
    return str(page["path"]).replace("<", "‹")


def _tagged(lines: list[str]) -> str:
    """The tag keeps an agent's repeat of the message out of the journal."""
    return "\n".join(["<akw-rule>", *lines, "</akw-rule>"])
