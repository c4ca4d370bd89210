"""Showing, in a rendered page, the match that a search found."""

import re
from html import unescape

from markupsafe import Markup, escape

from akw.search import snippets

_MAX_WORDS = 100
_TAG = re.compile(r"(<[^>]*>)")
_LINE = re.compile(r' data-line="(\d+)"')
_FOUND = '<mark class="found">{}</mark>'


def pattern_of(words: str) -> re.Pattern[str] | None:
    """What finds the words of a hit's address again, if it has any."""
    listed = words.split()[:_MAX_WORDS]
    return re.compile(f"({snippets.pattern_for(listed)})", re.ASCII | re.IGNORECASE) if listed else None


def highlighted(rendered: str, sought: re.Pattern[str] | None, line: int | None = None) -> Markup:
    """Mark what is sought in some HTML, or in a plain text. The mark nearest to the file's `line` gets the id `match`.

    Blocks say on which line they start, and those of an embedded page say 0.
    """
    if not sought:
        return escape(rendered)
    pieces: list[str] = []
    marks = []
    at_line = 0
    for piece in _TAG.split(escape(rendered)):
        if piece.startswith("<"):
            start = _LINE.search(piece)
            at_line = int(start[1]) if start else at_line
            pieces.append(piece)
            continue
        for number, text in enumerate(sought.split(unescape(piece))):
            if number % 2:
                marks.append((at_line, len(pieces)))
            pieces.append(_FOUND.format(escape(text)) if number % 2 else str(escape(text)))
            at_line += text.count("\n") if at_line else 0
    if marks and line is not None:
        _, nearest = min(marks, key=lambda mark: (not mark[0], abs(mark[0] - line)))
        pieces[nearest] = pieces[nearest].replace("<mark", '<mark id="match"', 1)
    return Markup("".join(pieces))
