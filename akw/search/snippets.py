"""The few lines of a passage that best show why it matched."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import NamedTuple

from akw.base.text import clean, shorten
from akw.index import analyser
from akw.index.record import Place
from akw.markdown import syntax
from akw.markdown.page import Page
from akw.vault import quotations, session_page

CHARS = 280

_LEAD_IN = 60  # How many characters may come before the first match.
_OPENING_LINES = 12
_MAX_MATCHES = 500
_MAX_MATCHES_AHEAD = 60
_AROUND_A_WORD = "\"'`.,;:!?()[]*_«»„“”¿¡،؛؟।"
_CELL = r"(?:`[^`]{1,200}`|\\\||[^|])+"
_SPAN_OR_BOLD = r"`[^`]{1,200}`|(?<![\w*/])\*\*(?![\s*/])(.{1,200}?)(?<![\s/])\*\*(?![\w*])"
_CHUNK = re.compile(r"\S{1,120}")


class Snippet(NamedTuple):
    text: str
    line: int
    """The line of the page that has the strongest match."""
    matched: list[str]
    """The words in the text that matched, as they are spelt there."""


class _Match(NamedTuple):
    """A chunk of text that has terms of the query."""

    at: int
    chunk: str
    terms: set[str]


def cut(page: Page, place: Place, weights: Mapping[str, float]) -> Snippet:
    """Cut the snippet from the passage at a place, or from the start of the body if the place is nowhere."""
    if not place.line and session_page.is_captured(page) and (outcome := _outcome(page)):
        return Snippet(shorten(clean(outcome), CHARS), page.body_line, [])
    if not place.line:
        place = Place(page.body_line, page.body_line + _OPENING_LINES, turn=0)
    text = _readable_text(page, place)
    chunks = list(_CHUNK.finditer(text))
    matches = _matches(chunks, weights)
    anchor = _best_anchor(matches, weights) if matches else len(text) - len(text.lstrip())
    start = _start_near(text, anchor)
    end = max((chunk.end() for chunk in chunks if chunk.end() <= start + CHARS), default=start + CHARS)

    shown = [match for match in matches if start <= match.at < end]
    strongest_at = _strongest(shown, weights).at if shown else anchor
    matched = [word for match in shown for word in _matching_words(match.chunk, weights)]
    return Snippet(
        text=_excerpt(text, start, end, _speakers(page, place)),
        line=place.line + text.count("\n", 0, strongest_at),
        matched=list(dict.fromkeys(matched)),
    )


def pattern_for(words: list[str]) -> str:
    """A regular expression that finds a snippet's matched words again. Use it with `re.ASCII`."""
    longest_first = sorted(words, key=len, reverse=True)
    return "|".join(rf"(?<!\w){re.escape(word)}(?!\w)" if word.isascii() else re.escape(word) for word in longest_first)


def _outcome(page: Page) -> str:
    """What a session came to. Its opening lines are all layout, so this stands in for them."""
    labels = (session_page.RESULT, session_page.LATER, session_page.OPEN)
    return " ".join(text for label in labels for text in session_page.labelled(page, label))


def _readable_text(page: Page, place: Place) -> str:
    """The lines at a place without the markup that akw adds. A line that is left out stays as an empty one."""
    lines = page.text.split("\n", place.last_line)[place.line - 1 : place.last_line]
    if session_page.is_captured(page):
        lines = [_without_heading_marks(session_page.as_said(line)) for line in lines]
    lines = quotations.as_said(lines)
    has_more_lines = bool("".join(lines[1:]).strip())
    if has_more_lines and _is_title(lines[0], page):
        lines[0] = ""  # A hit shows its title anyway.
    lines = [line if is_code else _as_prose(line) for line, is_code in syntax.lines_with_code(lines)]
    return "\n".join("" if syntax.FENCE.fullmatch(line) else line for line in lines)


def _as_prose(line: str) -> str:
    """A line without the Markdown that means nothing once lines are joined. Code spans stay as they are."""
    bare = line.strip()
    if bare.startswith("|") and bare.endswith("|"):
        cells = [cell.strip() for cell in re.findall(_CELL, bare) if cell.strip()]
        line = " · ".join(cells) + ";" if bare.strip("|-: ") else ""
    elif bare.startswith(("- ", "* ")):
        line = f"•{bare[1:]}"
    elif bare.startswith(("## ", "### ", "#### ")):
        line = bare.lstrip("# ")
    if "**" in line:
        line = re.sub(_SPAN_OR_BOLD, lambda found: found[1] or found[0], line)
    return line


def _without_heading_marks(line: str) -> str:
    """A session's page lowers the headings of what was said, so their marks are its own."""
    return line.lstrip("#") if line.startswith("####") else line


def _is_title(line: str, page: Page) -> bool:
    heading = syntax.HEADING.match(line)
    return heading is not None and heading[2] == page.title


def _matches(chunks: list[re.Match[str]], weights: Mapping[str, float]) -> list[_Match]:
    matches = []
    for chunk in chunks:
        if terms := weights.keys() & analyser.terms(chunk[0]):
            matches.append(_Match(chunk.start(), chunk[0], terms))
    return matches[:_MAX_MATCHES]


def _best_anchor(matches: list[_Match], weights: Mapping[str, float]) -> int:
    """The position of the match from which a snippet's length takes in the most of the query."""

    def covered(number: int) -> float:
        end = matches[number].at + CHARS - _LEAD_IN
        within = [match.terms for match in matches[number : number + _MAX_MATCHES_AHEAD] if match.at < end]
        return round(sum(weights[term] for term in set().union(*within)), 6)

    return matches[max(range(len(matches)), key=covered)].at


def _start_near(text: str, anchor: int) -> int:
    """The start of the anchor's line or sentence if that is close, else a word a little before it."""
    earliest = max(anchor - _LEAD_IN, 0)
    if earliest == 0 or len(text) <= CHARS:
        return 0
    for boundary in ("\n", ". ", " "):
        found = text.find(boundary, earliest, anchor)
        if found >= 0:
            return found + len(boundary)
    return anchor


def _speakers(page: Page, place: Place) -> list[str]:
    """Who wrote each line at a place, if it is in a session's turn."""
    lines = page.text.split("\n", place.last_line)[: place.last_line] if place.turn else []
    return session_page.speakers_of(lines, place.line - 1) if len(lines) >= place.line else []


def _with_speakers(lines: list[str], speakers: list[str]) -> Iterator[str]:
    """The lines, with a label wherever someone else begins to speak."""
    previous = ""
    for line, speaker in zip_longest(lines, speakers[: len(lines)], fillvalue=""):
        if line.strip():
            yield f"— {speaker}: {line}" if previous and speaker != previous else line
            previous = speaker


def _excerpt(text: str, start: int, end: int, speakers: list[str]) -> str:
    """A stretch of text on one line, with an ellipsis where it starts inside a line and where more follows."""
    lines = _with_speakers(text[start:end].split("\n"), speakers[text.count("\n", 0, start) :])
    excerpt = " ".join(clean(" ".join(lines)).split())
    start_of_line = text[:start].rpartition("\n")[2]
    if start_of_line.strip():
        excerpt = f"… {excerpt}"
    if text[end:].strip():
        excerpt = f"{excerpt} …"
    return excerpt


def _strongest(matches: list[_Match], weights: Mapping[str, float]) -> _Match:
    return max(matches, key=lambda match: max(weights[term] for term in match.terms))


def _matching_words(chunk: str, weights: Mapping[str, float]) -> list[str]:
    """The words of a chunk that have a term of the query, as the chunk spells them."""
    found = []
    for word in analyser.words(chunk):
        shared = [term for term in analyser.word_terms(word) if term in weights]
        if not shared:
            continue
        if analyser.is_unspaced(word):
            found += shared
        elif word in chunk and not _starts_with_a_mark(chunk.partition(word)[2]):
            found.append(word)
        else:  # The analyser took its accents off.
            found.append(chunk.strip(_AROUND_A_WORD))
    return found


def _starts_with_a_mark(text: str) -> bool:
    return bool(text) and unicodedata.combining(text[0]) > 0
