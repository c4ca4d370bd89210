"""Cutting a page into passages: runs of a paragraph or so that end at a heading or a turn."""

from collections.abc import Iterator
from dataclasses import dataclass

from akw.markdown import syntax
from akw.markdown.page import Page
from akw.vault import quotations, session_page

TARGET_CHARS = 500
MAX_CHARS = 1_200

_HEADING_MARK_CHARS = 8  # Room for a heading's `#` signs and spaces.


@dataclass(slots=True)
class Passage:
    line: int
    last_line: int
    turn: int
    """The number of its turn, or 0 outside a session's turns."""
    heading: str
    text: str
    is_detail: bool
    """Whether it is a session's files, commands or errors, and not something that was said."""


def split(page: Page) -> list[Passage]:
    """Cut a page's body into passages."""
    passages: list[Passage] = []
    held: list[str] = []
    held_chars = 0
    held_turn = 0
    held_is_detail = False
    first_line = 0
    last_line = 0
    heading = ""

    def close() -> None:
        nonlocal held_chars
        for piece in _pieces("\n".join(held)):
            passages.append(Passage(first_line, last_line, held_turn, heading, piece, held_is_detail))
        held.clear()
        held_chars = 0

    for number, (text, turn, is_heading, is_detail) in enumerate(_lines(page), page.body_line):
        if not text or text.isspace():
            if held_chars >= TARGET_CHARS:
                close()
            continue
        # A heading with nothing under it stays with the next one.
        ends_section = is_heading and held_chars > len(heading) + _HEADING_MARK_CHARS
        is_another_kind = turn != held_turn or is_detail != held_is_detail
        if held and (is_another_kind or ends_section or held_chars + len(text) > MAX_CHARS):
            close()
        if is_heading:
            heading = text.lstrip("# ")
        if not held:
            first_line = number
            held_turn = turn
            held_is_detail = is_detail
        held.append(text)
        held_chars += len(text)
        last_line = number
    if held:
        close()
    return passages


def _lines(page: Page) -> Iterator[tuple[str, int, bool, bool]]:
    """Each line's text, its turn, whether it is a heading, and whether it is a session's detail."""
    if session_page.is_captured(page):
        for role, turn, text in session_page.read_lines(page):
            yield text, turn, False, role == session_page.DETAIL
        return
    lines = page.body.split("\n")
    if "> [!quote]" in page.body:
        lines = quotations.as_said(lines)
    for line, is_code in syntax.lines_with_code(lines):
        is_heading = not is_code and line[:1] == "#" and syntax.HEADING.match(line) is not None
        yield line, 0, is_heading, False


def _pieces(text: str) -> Iterator[str]:
    """Cut a very long line between words. Any other text stays in one piece."""
    start = 0
    while len(text) - start > MAX_CHARS * 1.5:
        space = text.rfind(" ", start + MAX_CHARS // 2, start + MAX_CHARS)
        end = space if space > 0 else start + MAX_CHARS
        yield text[start:end]
        start = end
    yield text[start:]
