"""A page's title and its second-level sections, which is where claims are."""

from typing import NamedTuple

from akw.markdown import setext, syntax


class Section(NamedTuple):
    level: int
    title: str
    start: int
    """The place of its heading among the body's lines."""
    end: int
    text: str
    """What it says before any lower heading."""
    opening: range
    """The places of its first paragraph's lines."""
    paragraph: str


def of(body: str) -> list[Section]:
    lines = setext.as_atx(body).split("\n")
    headings = [
        (at, len(match[1]), match[2])
        for at, (line, is_code) in enumerate(syntax.lines_with_code(lines))
        if not is_code and (match := syntax.HEADING.match(line))
    ]
    headings.append((len(lines), 0, ""))
    found = []
    for place, (at, level, title) in enumerate(headings[:-1]):
        if level > 2:
            continue
        text_end = headings[place + 1][0]
        end = next(headings[later][0] for later in range(place + 1, len(headings)) if headings[later][1] <= 2)
        first = next((each for each in range(at + 1, text_end) if lines[each].strip()), text_end)
        opening = range(first, next((each for each in range(first, text_end) if not lines[each].strip()), text_end))
        paragraph = syntax.unescape(" ".join(lines[each].strip() for each in opening))
        text = "\n".join(lines[first:text_end])
        found.append(Section(level, syntax.readable(title), at, end, text, opening, paragraph))
    return found
