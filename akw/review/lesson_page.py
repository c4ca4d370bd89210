"""The part of a lesson's page that shows the turn around it. It is there to decide by, and goes on acceptance."""

import re
from dataclasses import dataclass

from akw.markdown import escape, syntax
from akw.markdown.page import Page, parse_page
from akw.vault import found_page, lesson_turn

KIND = "lesson"

BEFORE = "The agent had said"
SAID = "The user said"
REPLY = "The agent replied"
OPPOSITE = "Later the user said what may be the opposite"
AGAINST = "It may say the opposite of"
WARNINGS = (OPPOSITE, AGAINST)

_REMARK = r"(?m)^> \[!(?:note|warning)\] (.+?)(?:, in \[\[.*\]\])?\r?\n> (.*?)\r?$"


@dataclass(frozen=True)
class Remark:
    label: str
    text: str
    link: str = ""


def section(remarks: list[Remark]) -> str:
    blocks = [lesson_turn.HEADING]
    for remark in remarks:
        callout = "warning" if remark.label in WARNINGS else "note"
        source = f", in {remark.link}" if remark.link else ""
        blocks.append(f"> [!{callout}] {remark.label}{source}\n> {escape.line(' '.join(remark.text.split()))}")
    return "\n\n".join(blocks)


def remarks_on(page: Page) -> list[Remark]:
    """What a lesson's page shows of its turn. Any other page has none."""
    shown = re.search(lesson_turn.SECTION, page.body) if is_a_lesson(page) else None
    return [Remark(label, syntax.unescape(text)) for label, text in re.findall(_REMARK, shown[0])] if shown else []


def warnings_on(page: Page) -> list[str]:
    """What speaks against a lesson, as sentences."""
    forms = {OPPOSITE: "{}: “{}”", AGAINST: "{} {}."}
    return [forms[each.label].format(each.label, each.text) for each in remarks_on(page) if each.label in forms]


def is_a_lesson(page: Page) -> bool:
    return page.get(found_page.SOURCE) == KIND


def without_turn(page: Page) -> Page:
    """A page as it reads once it is accepted."""
    return parse_page(page.path, lesson_turn.without(page.text)) if is_a_lesson(page) else page
