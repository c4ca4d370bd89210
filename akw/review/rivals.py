"""Finding the curated pages that contradict one another, without comparing every pair."""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from akw.index import analyser, stopwords
from akw.index.entry import Entry
from akw.markdown.page import Page
from akw.review import contradiction, statements
from akw.review.statements import Statement

STATEMENTS_OF_A_PAGE = 24

_MAX_STATEMENT_CHARS = 240
_MAX_HOLDERS = 60  # A term that more statements have tells little about which to compare.
_MAX_COMPARED = 6
_MAX_RIVALS = 3  # A statement that differs from more pages than this is a row of a list, such as one port for each.
_COMMON = frozenset(analyser.terms(" ".join(stopwords.STOP | stopwords.VAGUE)))


class Rival(NamedTuple):
    """A page that contradicts another."""

    path: str
    ours: Statement
    theirs: Statement


class _Held(NamedTuple):
    path: str
    statement: Statement
    keys: frozenset[str]


def compared_in(page: Page, most: int = STATEMENTS_OF_A_PAGE) -> list[Statement]:
    """The statements by which a page is compared: its first few and its last few, where merged claims are."""
    found = [each for each in statements.of_page(page) if len(each.text) <= _MAX_STATEMENT_CHARS]
    if not found:
        return [Statement(page.summary or page.title, "", 1)]
    half = most // 2
    return found[:half] + found[half:][-half:]


def age_of(root: str, entry: Entry) -> tuple[str, float, str]:
    """A key that puts pages in order from older to newer. Within one day, the time of the file decides."""
    try:
        return entry.date, os.path.getmtime(os.path.join(root, entry.path)), entry.path
    except OSError:
        return entry.date, 0, entry.path


class Rivals:
    """The statements of some pages, by path. `meet` tells whether two of those pages hold in one project."""

    def __init__(self, said: Mapping[str, list[Statement]], meet: Callable[[str, str], bool] = lambda *_: True) -> None:
        self._meet = meet
        self._held: list[_Held] = []
        self._of_page: dict[str, list[_Held]] = defaultdict(list)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for path, found in said.items():
            for statement in found:
                held = _Held(path, statement, contradiction.keys_of(statement.text) - _COMMON)
                for key in held.keys:
                    self._holders[key].append(len(self._held))
                self._held.append(held)
                self._of_page[path].append(held)

    def of(self, path: str) -> list[Rival]:
        """The pages that contradict this one, each once."""
        found: dict[str, Rival] = {}
        for ours in self._of_page[path]:
            rivals = {theirs.path: theirs for theirs in self._likeliest(ours) if _contradict(ours, theirs)}
            if len(rivals) <= _MAX_RIVALS:
                for other, theirs in rivals.items():
                    found.setdefault(other, Rival(other, ours.statement, theirs.statement))
        return list(found.values())

    def _likeliest(self, ours: _Held) -> list[_Held]:
        """The statements of other pages that have the most terms in common with this one."""
        by_rarity = sorted((self._holders[key] for key in sorted(ours.keys)), key=len)
        shared = [holders for holders in by_rarity if len(holders) > 1]
        telling = [holders for holders in shared if len(holders) <= _MAX_HOLDERS] or shared[:1]
        counts = Counter(itertools.chain.from_iterable(holders[: _MAX_HOLDERS * 10] for holders in telling))
        scored = []
        for at, _ in counts.most_common(_MAX_HOLDERS):
            theirs = self._held[at]
            common = len(ours.keys & theirs.keys)
            is_close = common * 2 >= min(len(ours.keys), len(theirs.keys))
            if is_close and theirs.path != ours.path and self._meet(ours.path, theirs.path):
                scored.append((-common / len(ours.keys | theirs.keys), at))
        return [self._held[at] for _, at in sorted(scored)[:_MAX_COMPARED]]


def _contradict(ours: _Held, theirs: _Held) -> bool:
    if not contradiction.contradict(ours.statement.text, theirs.statement.text):
        return False
    return not _are_about_two_things(ours, theirs)


def _are_about_two_things(ours: _Held, theirs: _Held) -> bool:
    """Whether the headings set two statements apart: they are a pair, or the statements say too little alone."""
    our_subject = ours.statement.subject()
    their_subject = theirs.statement.subject()
    if not our_subject - their_subject or not their_subject - our_subject:
        return False
    leans_on_heading = ours.statement.text.startswith("This ")
    return leans_on_heading or bool(our_subject & their_subject) or len(ours.keys & theirs.keys) < 2
