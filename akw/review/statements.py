"""The sentences that a page asserts, each with the headings that say what it is about."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from akw.index import stopwords
from akw.markdown import syntax
from akw.markdown.page import Page
from akw.review import claims

_NOT_ASSERTED = re.compile(
    r"(?i)\W*(?:ruled out|rejected|alternatives?|options|considered|history|previous|before\W*$|bad|wrong|don['’]?ts?"
    r"|do not\W*$|never\W*$|avoid\W*$|anti-?patterns?|examples?|when it stops|evidence\W*$|open questions)"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])")
_MARKER = re.compile(syntax.LIST_ITEM)


class Statement(NamedTuple):
    text: str
    heading: str
    """The nearest heading above it, or the line that leads into its list."""
    line: int

    def subject(self) -> set[str]:
        """The terms that its heading adds, such as the name of the service that "The port is 80" is about."""
        telling = " ".join(stopwords.telling(self.heading))
        return set(claims.read(telling).terms) - set(claims.read(self.text).terms)


def of_page(page: Page) -> Iterator[Statement]:
    """A page's sentences, without code, tables, quotations, questions, and sections on what was ruled out."""
    heading = ""
    lead_in = ""
    for number, text in _paragraphs(page):
        if match := syntax.HEADING.match(text):
            heading = syntax.readable(match[2])
            lead_in = ""
            continue
        marker = _MARKER.match(text)
        above = lead_in if marker and lead_in else heading
        sentences = _SENTENCE_END.split(syntax.readable(text[marker.end() :] if marker else text))
        if not marker:
            lead_in = sentences[-1] if sentences[-1].endswith(":") else ""
        if _NOT_ASSERTED.match(above) and not sentences[0].startswith(above.rstrip("…")):
            continue
        for sentence in sentences:
            if sentence and not sentence.endswith(("?", ":")):
                yield Statement(sentence, above, number)


def _paragraphs(page: Page) -> Iterator[tuple[int, str]]:
    """Each heading, list item and paragraph on one line, with the number of its first line."""
    held: list[str] = []
    first = 0
    for number, (line, is_code) in enumerate(syntax.lines_with_code(page.prose.split("\n")), page.body_line):
        is_prose = not is_code and line.strip() and not line.lstrip().startswith((">", "|"))
        is_heading = is_prose and syntax.HEADING.match(line)
        if held and (not is_prose or is_heading or _MARKER.match(line)):
            yield first, " ".join(held)
            held = []
        if is_heading:
            yield number, line
        elif is_prose:
            first = first if held else number
            held.append(line.strip())
    if held:
        yield first, " ".join(held)
