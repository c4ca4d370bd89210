"""Part of a page: a heading's section, a block, or a range of lines."""

import re
from dataclasses import dataclass

from akw.base.errors import Invalid, NotFound
from akw.markdown import syntax
from akw.markdown.page import Page

_HEADINGS_LISTED = 15


@dataclass(frozen=True)
class Heading:
    """A heading of a page. Its line counts from 1, and its text has no markup."""

    line: int
    level: int
    text: str


def headings(page: Page) -> list[Heading]:
    """The headings outside code, in order."""
    found = []
    for number, (line, is_code) in enumerate(syntax.lines_with_code(page.prose.split("\n")), page.body_line):
        if is_code or "#" not in line:
            continue
        if match := syntax.HEADING.match(line):
            found.append(Heading(number, len(match[1]), syntax.readable(match[2])))
    return found


def heading_key(text: str) -> str:
    """A heading's text as links compare it, which is without punctuation or case."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def anchored(page: Page, anchor: str, *, loosely: bool = True) -> tuple[int, int]:
    """The first and last line of `Heading`, `Heading#Subheading` or `^block`. A turn's block gives the whole turn.

    With `loosely`, the first words of a heading also name it.
    """
    if anchor.startswith("^"):
        return _block(page, anchor)
    found = headings(page)
    first = 0
    last = page.text.rstrip("\n").count("\n") + 1
    for wanted in _heading_path(found, anchor):
        within = [heading for heading in found if first < heading.line <= last]
        matching = [heading for heading in within if heading_key(heading.text) == wanted]
        if not matching and loosely:
            matching = [heading for heading in within if heading_key(heading.text).startswith(wanted + " ")]
        if not matching:
            listed = "; ".join(heading.text for heading in found[:_HEADINGS_LISTED]) or "none"
            raise NotFound(f"{page.path} has no heading {anchor!r}.", hint=f"Its headings: {listed}.")
        first = matching[0].line
        last = _section_end(within, matching[0], last)
    return max(first, 1), last


def line_range(text: str, total: int) -> tuple[int, int]:
    """The first and last line that `10-20`, `10-`, `-20` or `10` names, in a page of `total` lines."""
    match = re.fullmatch(r"(?P<first>\d{0,9})(?:(?P<separator>[-:,]|\.\.)(?P<last>\d{0,9}))?", text.strip())
    if not match or not (match["first"] or match["last"]):
        raise Invalid(f"{text!r} is not a range of lines.", hint="Give one such as 10-40, 10- or 10.")
    first = int(match["first"] or 1)
    last = int(match["last"] or total) if match["separator"] else first
    if not 1 <= first <= min(last, total):
        raise Invalid(f"There are no lines {text}: the page has {total}.", hint="Lines count from 1.")
    return first, min(last, total)


def _heading_path(found: list[Heading], anchor: str) -> list[str]:
    """The key of each heading that an anchor names, outermost first. A `#` may also be part of one heading."""
    is_one_heading = any(heading_key(heading.text) == heading_key(anchor) for heading in found)
    parts = [anchor] if is_one_heading else anchor.split("#")
    return [key for key in map(heading_key, parts) if key]


def _section_end(found: list[Heading], heading: Heading, last: int) -> int:
    """The line before the next heading of the same level or a higher one, or else `last`."""
    for later in found:
        if later.line > heading.line and later.level <= heading.level:
            return later.line - 1
    return last


def _block(page: Page, anchor: str) -> tuple[int, int]:
    """The first and last line of the block that has this id."""
    lines = (page if page.is_drawing else page.as_read).text.rstrip("\n").split("\n")  # Labels have ids.
    for number, (line, is_code) in enumerate(syntax.lines_with_code(lines), 1):
        if is_code or line.split()[-1:] != [anchor]:
            continue
        if anchor.startswith("^turn-"):
            found = headings(page)
            turns = [heading for heading in found if heading.line < number and _is_turn(heading)]
            if turns:
                return turns[-1].line, _section_end(found, turns[-1], len(lines))
        first = _block_start(lines, number, page.body_line, is_id_alone=line.strip() == anchor)
        return first, _block_end(lines, first, number)
    raise NotFound(f"{page.path} has no block {anchor}.", hint="Read the page without the # part.")


def _is_turn(heading: Heading) -> bool:
    return heading.level == 3 and heading.text.startswith("Turn ")


def _block_start(lines: list[str], last: int, body_line: int, *, is_id_alone: bool) -> int:
    """The first line of the paragraph or list item that ends at `last`. Lines count from 1."""

    def line_above(number: int) -> str:
        return lines[number - 2]

    first = last
    while is_id_alone and first > 1 and not line_above(first).strip():
        first -= 1  # An id on a line of its own names the block above it.
    while first > body_line and line_above(first).strip() and not syntax.HEADING.match(line_above(first)):
        if not is_id_alone and re.match(syntax.LIST_ITEM, lines[first - 1]):
            break
        first -= 1
    return first


def _block_end(lines: list[str], first: int, with_id: int) -> int:
    """The last line of a block. A list item takes in what is nested below it."""
    if not re.match(syntax.LIST_ITEM, lines[first - 1]):
        return with_id
    last = with_id
    for number, line in enumerate(lines[with_id:], with_id + 1):
        if line.strip() and _indent(line) <= _indent(lines[first - 1]):
            break
        if line.strip():
            last = number
    return last


def _indent(line: str) -> int:
    spaced = line.expandtabs(4)
    return len(spaced) - len(spaced.lstrip())
