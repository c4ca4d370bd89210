"""Part of a page: a heading's section, a block, or a range of lines."""

import re
from dataclasses import dataclass

from akw.base.errors import Invalid, NotFound
from akw.markdown import syntax
from akw.markdown.page import Page


@dataclass(frozen=True)
class Heading:
    line: int
    level: int
    text: str


def headings(page: Page) -> list[Heading]:
    lines = enumerate(syntax.lines_with_code(page.body.split("\n")), page.body_line)
    matches = ((number, syntax.HEADING.match(line)) for number, (line, is_code) in lines if not is_code and "#" in line)
    return [Heading(number, len(match[1]), syntax.readable(match[2])) for number, match in matches if match]


def heading_key(text: str) -> str:
    """Links drop a heading's punctuation and case."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def anchored(page: Page, anchor: str, *, loosely: bool = True) -> tuple[int, int]:
    """The first and last line of `Heading`, `Heading#Subheading` or `^block`. A turn's block gives the whole turn."""
    if anchor.startswith("^"):
        return _block(page, anchor)
    found, first, last = headings(page), 0, page.text.rstrip("\n").count("\n") + 1
    whole = [anchor] if any(heading_key(each.text) == heading_key(anchor) for each in found) else anchor.split("#")
    for wanted in filter(None, map(heading_key, whole)):
        within = [each for each in found if first < each.line <= last]
        matching = [each for each in within if heading_key(each.text) == wanted]
        if not matching and loosely:
            matching = [each for each in within if heading_key(each.text).startswith(wanted + " ")]
        if not matching:
            listed = "; ".join(each.text for each in found[:15]) or "none"
            raise NotFound(f"{page.path} has no heading {anchor!r}.", hint=f"Its headings: {listed}.")
        first, last = matching[0].line, _section_end(within, matching[0], last)
    return max(first, 1), last


def line_range(text: str, total: int) -> tuple[int, int]:
    """From `10-20`, `10-`, `-20` or `10`."""
    match = re.fullmatch(r"(\d{0,9})(?:([-:,]|\.\.)(\d{0,9}))?", text.strip())
    if not match or not (match[1] or match[3]):
        raise Invalid(f"{text!r} is not a range of lines.", hint="Give one such as 10-40, 10- or 10.")
    first = int(match[1] or 1)
    last = int(match[3] or total) if match[2] else first
    if not 1 <= first <= min(last, total):
        raise Invalid(f"There are no lines {text}: the page has {total}.", hint="Lines count from 1.")
    return first, min(last, total)


def _section_end(found: list[Heading], heading: Heading, last: int) -> int:
    return next((each.line - 1 for each in found if each.line > heading.line and each.level <= heading.level), last)


def _block(page: Page, anchor: str) -> tuple[int, int]:
    lines = page.text.rstrip("\n").split("\n")
    for number, (line, is_code) in enumerate(syntax.lines_with_code(lines), 1):
        if is_code or line.split()[-1:] != [anchor]:
            continue
        found = headings(page)
        turns = [each for each in found if each.line < number and each.level == 3 and each.text.startswith("Turn ")]
        if anchor.startswith("^turn-") and turns:
            return turns[-1].line, _section_end(found, turns[-1], len(lines))
        first = number
        while line.strip() == anchor and first > 1 and not lines[first - 2].strip():
            first -= 1  # An id on a line of its own names the block above it.
        while first > page.body_line and lines[first - 2].strip() and not syntax.HEADING.match(lines[first - 2]):
            if line.strip() != anchor and re.match(r"\s*(?:[-*+]|\d+[.)]) ", lines[first - 1]):
                break
            first -= 1
        return first, number
    raise NotFound(f"{page.path} has no block {anchor}.", hint="Read the page without the # part.")
