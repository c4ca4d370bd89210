"""What a column's header says about the cells below it: in Markdown, CSV, HTML, SQL and aligned output."""

import re
from collections.abc import Iterator

from akw.redaction import labels

Cell = tuple[int, int]

_SEPARATORS = ("|", "│", "\t", ";", ",", "  ")
_TELLING = (labels.PASSWORD, labels.SECRET, labels.PUBLIC)
_MAX_HEADER_CHARS = 400


def labelled_cells(text: str) -> list[tuple[int, int, str]]:
    """The start, end and label of each cell whose header says that it is secret, or that it is not. In order."""
    found = []
    for rows in (_text_rows(text), _html_rows(text), _inserted_rows(text)):
        headers: dict[str, list[str]] = {}  # By separator, since a line may be read in several ways.
        for separator, cells in rows:
            header = headers.get(separator, [])
            if not cells:
                headers.clear()
            elif len(cells) == len(header):
                found += [(*cell, label) for cell, label in zip(cells, header, strict=True) if label in _TELLING]
            else:
                headers[separator] = _header(text, cells)
    return sorted(found)


def _header(text: str, cells: list[Cell]) -> list[str]:
    """The label of each column, or nothing if this row is no header."""
    if cells[-1][1] - cells[0][0] > _MAX_HEADER_CHARS:
        return []
    names = [text[start:end] for start, end in cells]
    if any(len(name.split()) > 4 or "\0" in name or "=" in name or ":" in name for name in names):
        return []
    return [labels.label_of_name(name.partition("(")[0]) for name in names]


def _split(line: str, offset: int, separator: str) -> list[Cell]:
    cells = []
    for cell in line.split(separator):
        if separator != "  " or cell.strip():
            cells.append((offset, offset + len(cell)))
        offset += len(cell) + len(separator)
    return cells


def _text_rows(text: str) -> Iterator[tuple[str, list[Cell]]]:
    """Each line's separator and cells. A line with no cells ends a table, and a ruled line is skipped."""
    offset = 0
    for line in text.split("\n"):
        if not line or line.strip("-+=|:│├┼┤─ \r"):
            separator = next(filter(line.strip().__contains__, _SEPARATORS), "")
            yield separator, _split(line, offset, separator) if separator else []
        offset += len(line) + 1


def _html_rows(text: str) -> Iterator[tuple[str, list[Cell]]]:
    if "<td" not in text:
        return
    row: list[Cell] = []
    for tag in re.finditer(r"<t[dh]\b[^<>]{0,200}>((?:[^<]|<(?!/?t[dhr]\b)){0,500}+)|</tr>|</table>", text):
        if tag[1] is not None:
            row.append(tag.span(1))
        else:
            yield "", row
            row = []


def _inserted_rows(text: str) -> Iterator[tuple[str, list[Cell]]]:
    """The columns and the rows of each SQL `INSERT`."""
    if "VALUES" not in text and "values" not in text:
        return
    for insert in re.finditer(r"(?i)(\([^()]{1,400}\))\s{0,20}values(?:[\s,]{0,20}\([^()]{1,2000}\))++", text):
        yield "", []
        for row in re.compile(r"\(([^()]+)\)").finditer(text, insert.start(), insert.end()):
            yield "", _split(row[1], row.start(1), ",")
