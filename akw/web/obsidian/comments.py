"""Taking `%%comments%%` out of a text. One may span paragraphs, so this comes before the parser."""

import re
from collections.abc import Container, Iterator

from akw.markdown import syntax

_ESCAPE_OR_MARK = re.compile(r"\\.|%%")
_HIDDEN = "\0"


def without_comments(text: str, code_lines: Container[int], keep: re.Pattern[str] | None) -> dict[int, str]:
    """The lines that remain, by their numbers from 0. A comment stays if it is never closed, or holds `keep`."""
    text = text.replace(_HIDDEN, "\ufffd")
    marks = _marks(text, code_lines)
    pieces = []
    done = 0
    for opening, closing in zip(marks, marks, strict=False):
        comment = text[opening : closing + len("%%")]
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


def _marks(text: str, code_lines: Container[int]) -> Iterator[int]:
    """The position of each `%%` that is neither in code nor escaped."""
    offset = 0
    for number, line in enumerate(text.split("\n")):
        if "%%" in line and number not in code_lines:
            found = _ESCAPE_OR_MARK.finditer(syntax.without_code(line))
            yield from (offset + match.start() for match in found if match[0] == "%%")
        offset += len(line) + 1
