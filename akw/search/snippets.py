"""The few lines of a passage that best show why it matched."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from akw.base.text import clean
from akw.index import analyser
from akw.markdown import syntax
from akw.markdown.page import Page
from akw.vault import quotations, session_page

CHARS = 280
_LEAD_IN = 60
_CHUNK = re.compile(r"\S{1,120}")


@dataclass(frozen=True)
class Snippet:
    text: str
    line: int
    matched: list[str]
    """The words in the text that matched, as they are spelt there."""


def cut(page: Page, first: int, last: int, weights: Mapping[str, float]) -> Snippet:
    """From lines `first` to `last`, or from the start of the body where `first` is 0."""
    first, last = (first, last) if first else (page.body_line, page.body_line + 12)
    lines = page.text.split("\n", last)[first - 1 : last]
    if session_page.is_captured(page):
        lines = [session_page.as_said(line) for line in lines]
    lines = quotations.as_said(lines)
    if (
        (title := syntax.HEADING.match(lines[0] if lines else ""))
        and title[2] == page.title
        and "".join(lines[1:]).strip()
    ):
        lines[0] = ""  # A hit shows its title anyway.
    text = "\n".join("" if syntax.FENCE.fullmatch(line) else line for line in lines)
    chunks = [(match.start(), match[0], weights.keys() & analyser.terms(match[0])) for match in _CHUNK.finditer(text)]
    hits = [chunk for chunk in chunks if chunk[2]][:500]
    anchor = _best_anchor(hits, weights) if hits else len(text) - len(text.lstrip())
    start = _start_near(text, anchor)
    end = max((at + len(word) for at, word, _ in chunks if at + len(word) <= start + CHARS), default=start + CHARS)
    shown = " ".join(clean(text[start:end]).split())
    mid_line = text[:start].rpartition("\n")[2].strip()
    matched = [word for at, chunk, _ in hits if start <= at < end for word in _matching_words(chunk, weights)]
    return Snippet(
        ("… " if mid_line else "") + shown + (" …" if text[end:].strip() else ""),
        first + text.count("\n", 0, _strongest(hits, weights, start, end, anchor)),
        list(dict.fromkeys(matched)),
    )


_Hit = tuple[int, str, set[str]]


def _best_anchor(hits: list[_Hit], weights: Mapping[str, float]) -> int:
    """The match from which a snippet's length takes in the most of the query."""

    def covered(number: int) -> float:
        within = (terms for at, _, terms in hits[number : number + 60] if at < hits[number][0] + CHARS - _LEAD_IN)
        return round(sum(weights[term] for term in set().union(*within)), 6)

    return hits[max(range(len(hits)), key=covered)][0]


def _start_near(text: str, anchor: int) -> int:
    """The start of the anchor's line or sentence if that is close, else a word a little before it."""
    earliest = max(anchor - _LEAD_IN, 0)
    if earliest == 0 or len(text) <= CHARS:
        return 0
    for boundary in ("\n", ". ", " "):
        if (found := text.find(boundary, earliest, anchor)) >= 0:
            return found + len(boundary)
    return anchor


def _strongest(hits: list[_Hit], weights: Mapping[str, float], start: int, end: int, otherwise: int) -> int:
    shown = [hit for hit in hits if start <= hit[0] < end]
    return max(shown, key=lambda hit: max(weights[term] for term in hit[2]))[0] if shown else otherwise


def _matching_words(chunk: str, weights: Mapping[str, float]) -> list[str]:
    found = []
    for word in analyser.words(chunk):
        shared = [term for term in analyser.word_terms(word) if term in weights]
        if shared:
            found += shared if analyser.is_unspaced(word) else [word if word in chunk else chunk.strip("\"'`.,;:!?()")]
    return found


def pattern_for(words: list[str]) -> str:
    """Finds a snippet's matched words again, under `re.ASCII`."""
    longest_first = sorted(words, key=len, reverse=True)
    return "|".join(rf"(?<!\w){re.escape(word)}(?!\w)" if word.isascii() else re.escape(word) for word in longest_first)
