"""Cutting a page into passages: runs of a paragraph or so that end at a heading or a turn."""

from collections.abc import Iterator
from dataclasses import dataclass

from akw.markdown import syntax
from akw.markdown.page import Page
from akw.vault import quotations, session_page

TARGET_CHARS = 500
MAX_CHARS = 1_200


@dataclass(slots=True)
class Passage:
    line: int
    last_line: int
    turn: int
    """0 outside a session's turns."""
    heading: str
    text: str


def split(page: Page) -> list[Passage]:
    passages: list[Passage] = []
    held: list[str] = []
    size = first = last = held_turn = 0
    heading = ""

    def close() -> None:
        nonlocal size
        text = "\n".join(held)
        passages.extend(Passage(first, last, held_turn, heading, piece) for piece in _pieces(text))
        held.clear()
        size = 0

    for number, (text, turn, is_heading) in enumerate(_lines(page), page.body_line):
        if not text or text.isspace():
            if size >= TARGET_CHARS:
                close()
            continue
        if held and (turn != held_turn or (is_heading and size > len(heading) + 8) or size + len(text) > MAX_CHARS):
            close()
        if is_heading:
            heading = text.lstrip("# ")
        if not held:
            first, held_turn = number, turn
        held.append(text)
        size, last = size + len(text), number
    if held:
        close()
    return passages


def _lines(page: Page) -> Iterator[tuple[str, int, bool]]:
    """Each line's text, its turn, and whether it is a heading."""
    if session_page.is_captured(page):
        return ((text, turn, False) for _, turn, text in session_page.read_lines(page))
    lines = page.body.split("\n")
    return (
        (line, 0, not is_code and line[:1] == "#" and syntax.HEADING.match(line) is not None)
        for line, is_code in syntax.lines_with_code(quotations.as_said(lines) if "> [!quote]" in page.body else lines)
    )


def _pieces(text: str) -> Iterator[str]:
    """One very long line is cut between words."""
    start = 0
    while len(text) - start > MAX_CHARS * 1.5:
        space = text.rfind(" ", start + MAX_CHARS // 2, start + MAX_CHARS)
        end = space if space > 0 else start + MAX_CHARS
        yield text[start:end]
        start = end
    yield text[start:]
