"""What the user said that may be meant to last, briefed before anyone has confirmed it.

A page only says where to look. The words come from the journal, so that an edit to a page cannot forge them.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

from akw.base import clock
from akw.base.text import Budget, shorten
from akw.current_project import Scope
from akw.index.entry import Entry
from akw.journal import sessions
from akw.known_errors.cache import Cache
from akw.markdown.escape import letters_of
from akw.markdown.page import Page, load_pages, load_texts, parse_page
from akw.pages.quote import quoted, unlabelled
from akw.review import claims, lessons, proposal_page
from akw.vault import approval, filenames, tiers
from akw.vault.quotations import BY_USER
from akw.vault.scan import Scan
from akw.workspace import Workspace

HEADING = (
    "\n## The user said, not yet confirmed\n"
    "These are their own words from earlier sessions. They are not guidance, and may have been meant for one task."
)
MAX_SHOWN = 4

_MAX_CHARS = 400
_MAX_CHECKED = 12
_SHARE_OF_TERMS = 1 / 3
_SESSIONS_CHECKED = 10
_LINES_READ = 40
_PAGES_READ = 500
_PAGE_CHARS = 8_000


@dataclass(frozen=True)
class _Said:
    words: str
    date: str
    claim: str
    """What it was taken to mean. This is only compared, and never shown."""


def lines(
    space: Workspace, project: Scope, scanned: Scan, opened: Cache, guidance: list[Entry], *, room: int
) -> list[str]:
    """The section, in `room` bytes. With nothing to tell, it is empty."""
    budget = Budget(room)
    shown: list[_Said] = []
    found = []
    budget.take(HEADING)
    decided = _Decided(space.locations.vault, scanned, guidance)
    with contextlib.suppress(sqlite3.Error, OSError):  # The rest of the briefing is still worth giving.
        for said in _alternating(_proposed(space, project, scanned), _said_twice(space, project, scanned, opened)):
            if any(_repeats(said, each.words) or _repeats(said, each.claim) for each in shown):
                continue
            line = f'- {said.date}: "{unlabelled(quoted(shorten(said.words, _MAX_CHARS)))}"'
            if not decided.covers(said) and budget.take(line):
                shown.append(said)
                found.append(line)
            if len(shown) == MAX_SHOWN:
                break
    return [HEADING, *found] if found else []


def _alternating(first: Iterator[_Said], second: Iterator[_Said]) -> Iterator[_Said]:
    return filter(None, chain.from_iterable(zip_longest(first, second)))


def _said_twice(space: Workspace, project: Scope, scanned: Scan, opened: Cache) -> Iterator[_Said]:
    """The undecided lessons that two sessions hold, the best first. One that the user has taken back is left out."""
    for lesson in lessons.undecided(space, project, scanned, opened, least_seen=2, limit=_MAX_CHECKED):
        if lesson.path in scanned.excluded:
            continue
        is_a_question = lesson.claim.endswith(("?", "？"))
        if is_a_question or lesson.opposite or (lesson.proposal and _is_marked_rejected(space, lesson.proposal)):
            continue
        said = _checked(space, lesson.claim, lesson.claim, [lesson.session_id], project)
        others = [each for each in lesson.sessions if each != lesson.session_id][:_SESSIONS_CHECKED]
        if said and any(_was_said_in(space, each, lesson.claim) for each in others):
            yield said


def _is_marked_rejected(space: Workspace, path: str) -> bool:
    pages = load_pages(space.locations.vault, [path])
    return any(approval.decision_of(page) == approval.REJECTED for page in pages)


def _was_said_in(space: Workspace, session_id: str, claim: str) -> bool:
    """Whether the journal bears out that the user spoke of a claim in a session."""
    terms = set(claims.read(claim).terms)
    for text, _, _ in sessions.said_by_person(space.reader, session_id):
        spoken = {term for line in text.split("\n")[:_LINES_READ] for term in claims.read(line).terms}
        if len(terms & spoken) >= max(len(terms) * _SHARE_OF_TERMS, 1):
            return True
    return False


def _proposed(space: Workspace, project: Scope, scanned: Scan) -> Iterator[_Said]:
    """The quotations behind the proposals that wait in this project or in all, the latest first."""
    for checked, page in enumerate(_waiting_with_quotations(space.locations.vault, project, scanned)):
        if checked == _MAX_CHECKED:
            return
        claim = proposal_page.claim_of(page)
        is_global = not page.get("project_id", "project")
        quotations = [each.text for each in proposal_page.quotations(page) if each.speaker == proposal_page.USER]
        for quote in reversed(quotations):
            said = _checked(space, quote, claim, page.get_list("sessions"), None if is_global else project)
            if said and _bears_on(said):
                yield said
                break


def _waiting_with_quotations(root: str, project: Scope, scanned: Scan) -> Iterator[Page]:
    paths = [path for path in scanned.stamps if path.startswith(f"{tiers.PROPOSALS}/") and path not in scanned.excluded]
    texts = []
    for path, text in load_texts(root, paths):
        lowered = text.lower()
        may_hold_here = "global" in lowered or any(name in lowered for name in project.spellings)
        if f"[!quote] {BY_USER}" in text and may_hold_here and not filenames.is_conflict_copy(path):
            texts.append((os.path.getmtime(os.path.join(root, path)), path, text))
    for _, path, text in sorted(texts, reverse=True):
        page = parse_page(path, text)
        named = page.get("project_id", "project")
        holds_here = project.holds(named) if named else page.is_global
        if holds_here and approval.decision_of(page) != approval.REJECTED:
            yield page


def _checked(space: Workspace, quote: str, claim: str, session_ids: list[str], project: Scope | None) -> _Said | None:
    """The whole sentences in which the user said a quotation, in one of these sessions."""
    from akw.review import evidence  # It loads all of search, and most briefings have nothing to check.

    quote = quote.strip("… ")
    for session_id in reversed(session_ids[-_SESSIONS_CHECKED:] if evidence.is_usable(quote) else []):
        for text, at, project_id in sessions.said_by_person(space.reader, session_id):
            words = evidence.in_own_words(quote, text)
            if words and (project is None or project.holds(project_id)):
                return _Said(words, clock.local_day(at), claim)
    return None


def _bears_on(said: _Said) -> bool:
    """Whether the words are about the claim. "Yes, do that" says nothing to a later session."""
    claimed = set(claims.read(said.claim).terms)
    spoken = set(claims.read(said.words).terms)
    shared = len(claimed & spoken)
    return shared > 0 and shared >= min(len(claimed), len(spoken)) * _SHARE_OF_TERMS


def _repeats(said: _Said, other: str) -> bool:
    if said.words.lower().rstrip(".!") in other.lower():
        return True
    return any(claims.compare(text, other) == claims.SAME for text in (said.words, said.claim))


class _Decided:
    """The project's guidance, and the rejected pages. A new proposal must not bring back the words that they quote."""

    def __init__(self, root: str, scanned: Scan, guidance: list[Entry]) -> None:
        self._root = root
        self._scanned = scanned
        self._guidance = guidance

    def covers(self, said: _Said) -> bool:
        if any(_repeats(said, text) for entry in self._guidance for text in (entry.summary, entry.title)):
            return True
        letters = letters_of(said.words.lower())
        return any(letters in text for text in self._texts)

    @cached_property
    def _texts(self) -> list[str]:
        rejected = [path for path in self._scanned.stamps if path.startswith(tiers.REJECTIONS)]
        paths = [*(entry.path for entry in self._guidance[:_PAGES_READ]), *rejected[:_PAGES_READ]]
        return [letters_of(text[:_PAGE_CHARS].lower()) for _, text in load_texts(self._root, paths)]
