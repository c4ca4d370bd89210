"""Finding where a curated page mentions an error: whole or in part, and in code, in quotes or in prose."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from akw.base.text import clean
from akw.known_errors import overlap
from akw.markdown import syntax
from akw.markdown.page import Page
from akw.shell import error_lines, signature
from akw.substrings import Substrings
from akw.vault import quotations

PITFALL = "error"
"""The sort of finding that a pitfall is."""

_SIGNS = (
    *("error", "errno", "err!", "fail", "fatal", "exception", "panic", "not found", "cannot", "can't", "could not"),
    *("unable to", "denied", "no such", "refused", "timed out", "not exist", "no module", "no space", "invalid"),
    *("unknown", "in use", "unrecogni", "illegal", "not defined"),
)
_ANY_SIGN = Substrings(_SIGNS)
_MAX_MENTIONS = 100  # On one page.
_MAX_CHARS = 1_000
_SPAN = r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”"


class Mention(NamedTuple):
    """A piece of a page that may tell of an error."""

    text: str
    words: str
    is_quotation: bool
    """Whether all its words are an error's. Prose has words of its own around those."""
    keys: set[str]
    """An error's line has one of these among its `overlap.keys`, if the piece is about it."""


def has_sign(text: str) -> bool:
    """Whether a text has a word of failure. A page with none is taken to mention no error."""
    return bool(_ANY_SIGN.found_in(text.lower()))


def of_a_pitfall(page: Page) -> list[str]:
    """The signatures of the error that a pitfall's page quotes."""
    code = [line for line, is_code in syntax.lines_with_code(page.prose.split("\n")) if is_code]
    return list(filter(None, map(signature.of, code[1:-1])))


def on_page(page: Page) -> list[Mention]:
    found: dict[tuple[str, bool], Mention] = {}
    for text, is_set_apart in _pieces(page):
        if has_sign(text) or (is_set_apart and not _is_a_mere_name(text)):
            mention = _mention(text, is_set_apart=is_set_apart)
            if mention.keys:
                found[mention.text, mention.is_quotation] = mention
        if len(found) >= _MAX_MENTIONS:
            break
    return list(found.values())


def _pieces(page: Page) -> Iterator[tuple[str, bool]]:
    """The lines of code, the paragraphs and the quotations in those, each with whether it is set apart from prose."""
    paragraph: list[str] = []
    for line, is_code in syntax.lines_with_code([page.title, "", *quotations.as_said(page.prose.split("\n")), ""]):
        line = line and clean(line[:_MAX_CHARS]).strip("> \t")
        if paragraph and (is_code or not line or line.startswith(("- ", "* ", "#", "|"))):
            prose = " ".join(paragraph)[:_MAX_CHARS]
            paragraph = []
            yield prose.replace("`", " "), False
            if "`" in prose or '"' in prose or "“" in prose:
                yield from (("".join(span).strip(), True) for span in re.findall(_SPAN, prose))
        if is_code and has_sign(line):
            yield line, True
        elif line and not is_code:
            paragraph.append(line)


def _is_a_mere_name(span: str) -> bool:
    """Whether a span is too short to quote an error. Most are names out of code."""
    return len(span.split()) < 2 and "=" not in span and ":" not in span


def _mention(text: str, *, is_set_apart: bool) -> Mention:
    words = signature.words_of(text)
    runs = overlap.runs(words)
    joined = " ".join(words)
    keys = {run for sign in _ANY_SIGN.found_in(joined) for run in runs if sign in run}
    is_quotation = is_set_apart and bool(runs) and bool(signature.of(text))
    if is_quotation:
        keys.add(runs[0])
    known_as = signature.of(text) if text and error_lines.is_error_line(text) else ""
    if known_as:
        keys.add(overlap.key_of(known_as))
    return Mention(text.lower(), joined, is_quotation, keys)
