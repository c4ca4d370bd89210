"""Which of a project's curated pages contradict one another."""

import itertools
import time
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from akw.base import files
from akw.base.locations import Locations
from akw.briefing.known_rivals import KnownRivals
from akw.guidance import merged_claims
from akw.guidance.merged_claims import MergedClaims
from akw.index.entry import Entry
from akw.markdown import canvas, drawing, frontmatter
from akw.markdown.page import Page, Unreadable, parse_page, read_page_bytes, with_line_feeds
from akw.review import rivals
from akw.vault import claim_text
from akw.vault.scan import Scan

_READING_TIME = 0.4  # Seconds of processor time. The least important pages are left uncompared after that.
_MAX_STATEMENTS = 2_000  # The pages share these, so that many long pages stay quick.
_MIN_STATEMENTS = 4
_STATEMENTS_OF_A_PART = 200
_CHARS_OF_A_STATEMENT = 80


class Contradiction(NamedTuple):
    path: str
    is_newer: bool
    merged_claim: str = ""
    """If the page contradicts itself, the claim that was merged against what it said before."""


class Contradictions:
    """Compares a briefing's pages with all of the project's guidance, whether or not that fits in."""

    def __init__(
        self, locations: Locations, guidance: list[Entry], merged: dict[str, MergedClaims], scanned: Scan
    ) -> None:
        self._merged = merged
        self._locations = locations
        self._root = locations.vault
        self._stamps = scanned.stamps
        self._entries = {entry.path: entry for entry in guidance if entry.tier == "knowledge"}

    def of(self, entry: Entry) -> list[Contradiction]:
        """The pages that contradict this one. It is the first of them if a claim that was merged into it does."""
        return self._within(entry) + self._by_others(entry)

    def _within(self, entry: Entry) -> list[Contradiction]:
        merged = self._merged.get(entry.path)
        if not merged:
            return []
        try:
            page = claim_text.as_meant(parse_page(entry.path, self._text_of(entry)))
        except (Unreadable, FileNotFoundError):
            return []
        own, claims = merged_claims.split(page.prose.split("\n"), merged.titles)
        parts = claims if merged.alone else [*claims, "\n".join(own)]
        said = {part: rivals.compared_in(Page(entry.path, part, {}, 0), _STATEMENTS_OF_A_PART) for part in parts}
        among_parts = rivals.Rivals(said)
        found = (rival for claim in claims for rival in among_parts.of(claim))
        return [Contradiction(entry.path, True, rival.ours.text) for rival in itertools.islice(found, 1)]

    def _by_others(self, entry: Entry) -> list[Contradiction]:
        if len(self._entries) < 2 or entry.path not in self._entries:
            return []
        age = rivals.age_of(self._root, entry)
        others = [self._entries[path] for path in self._paths_against(entry.path)]
        return [Contradiction(other.path, rivals.age_of(self._root, other) > age) for other in others]

    def _paths_against(self, path: str) -> list[str]:
        paths = list(self._entries)
        positions = self._known.of(paths.index(path))
        if positions is None:
            positions = [paths.index(rival.path) for rival in self._rivals.of(path)]
            self._known.note(paths.index(path), positions)
        return [paths[position] for position in positions]

    @cached_property
    def _known(self) -> KnownRivals:
        compared = [(path, self._stamps.get(path), self._merged.get(path)) for path in self._entries]
        return KnownRivals(self._locations, compared)

    @cached_property
    def _rivals(self) -> rivals.Rivals:
        deadline = time.process_time() + _READING_TIME
        share = min(max(_MAX_STATEMENTS // len(self._entries), _MIN_STATEMENTS), rivals.STATEMENTS_OF_A_PAGE)
        said = {}
        for path, entry in self._entries.items():
            if time.process_time() > deadline:
                break
            try:
                said[path] = rivals.compared_in(_shortened(self._read(entry), share * _CHARS_OF_A_STATEMENT), share)
            except (Unreadable, FileNotFoundError):
                continue
        return rivals.Rivals(said)

    def _read(self, entry: Entry) -> Page:
        """A page in its newest wording. Parsing properties is slow, so that is left out where the wordings agree."""
        text = self._text_of(entry)
        if merged := self._merged.get(entry.path):
            page = claim_text.as_meant(parse_page(entry.path, text))
            _, claims = merged_claims.split(page.prose.split("\n"), merged.titles)
            return replace(page, text="\n\n".join(claims), body_start=0) if merged.alone else page
        if entry.path.endswith(canvas.ENDING) or drawing.PROPERTY in text:
            return parse_page(entry.path, text).as_read
        block = frontmatter.locate(text)
        page = Page(entry.path, text, {"summary": entry.summary}, block.body if block else 0)
        is_one_wording = entry.title.rstrip("…") in entry.summary and f"\n{entry.summary.rstrip('…')}" in page.body
        if is_one_wording or "proposed_by" not in text:
            return page
        return claim_text.as_meant(parse_page(entry.path, text))

    def _text_of(self, entry: Entry) -> str:
        return with_line_feeds(files.decode(read_page_bytes(self._root, entry.path)).text)


def _shortened(page: Page, chars: int) -> Page:
    """A long page's first sentences, and the start of its last section, which is where a claim is merged."""
    body = page.body
    if len(body) <= chars * 2:
        return page
    last_section = body.rfind("\n## ", chars)
    parts = [body[:chars], body[last_section : last_section + chars] if last_section > 0 else ""]
    whole_sentences = [part[: max(part.rfind("\n"), part.rfind(". ")) + 1] for part in parts]
    return replace(page, text="\n\n".join(whole_sentences), body_start=0)
