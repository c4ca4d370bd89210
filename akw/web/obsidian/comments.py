"""Taking `%%` and `<!-- -->` comments out of a text. One may span paragraphs, so this comes before the parser."""

import re
from collections.abc import Container, Iterator

from akw.markdown import syntax

_ESCAPE_OR_MARK = re.compile(r"\\.|%%|<!--|-->")
_CLOSING = {"%%": "%%", "<!--": "-->"}
_HIDDEN = "\0"


def without_comments(text: str, code_lines: Container[int], keep: re.Pattern[str] | None) -> dict[int, str]:
    """The lines that remain, by their numbers from 0. A comment stays if it is never closed, or holds `keep`."""
    text = text.replace(_HIDDEN, "\ufffd")
    pieces = []
    done = 0
    for opening, end in _comments(list(_marks(text, code_lines))):
        comment = text[opening:end]
        if keep and keep.search(comment):
            continue
        pieces += [text[done:opening], _HIDDEN, f"\n{_HIDDEN}" * comment.count("\n")]
        done = opening + len(comment)
    lines = "".join([*pieces, text[done:]]).split("\n")
    return {
        number: line.replace(_HIDDEN, "")
        for number, line in enumerate(lines)
        if _HIDDEN not in line or line.strip(f"{_HIDDEN}> \t")
    }


def _comments(marks: list[tuple[int, str]]) -> Iterator[tuple[int, int]]:
    """Where each comment that is closed starts and ends."""
    last = {mark: position for position, mark in marks}
    opening, awaited = 0, ""
    for position, mark in marks:
        if mark == awaited:
            yield opening, position + len(mark)
            awaited = ""
        elif not awaited and mark in _CLOSING and last.get(_CLOSING[mark], 0) > position:
            opening, awaited = position, _CLOSING[mark]


def _marks(text: str, code_lines: Container[int]) -> Iterator[tuple[int, str]]:
    """Each mark that may open or close a comment, after its position. None is in code or escaped."""
    offset = 0
    for number, line in enumerate(text.split("\n")):
        if ("%%" in line or "--" in line) and number not in code_lines:
            found = _ESCAPE_OR_MARK.finditer(syntax.without_code(line))
            yield from ((offset + match.start(), match[0]) for match in found if match[0][0] != "\\")
        offset += len(line) + 1
