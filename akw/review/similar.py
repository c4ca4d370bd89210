"""The pages that already make a claim, or one near it."""

import re
from dataclasses import dataclass

from akw.current_project import project_named
from akw.index.entry import Entry, is_promoted_session
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Index
from akw.markdown import syntax
from akw.markdown.page import Page
from akw.review import claims, proposal_page
from akw.search import query, trust
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.search.search import of_project
from akw.vault import filenames, tiers
from akw.workspace import Workspace

_PAGES_COMPARED = 12
_SENTENCES_COMPARED = 40
# They are searched apart, so that many drafts cannot crowd out a curated page.
_TIER_GROUPS = (["knowledge"], ["knowledge_draft", tiers.REJECTED])
_START_OF_REASON = re.compile(r"(?<=[.!])\s+(?=[A-Z])|,? because ")


@dataclass(frozen=True)
class Near:
    """A similar claim, as a caller is shown it."""

    path: str
    claim: str
    tier: str


@dataclass(frozen=True)
class Similar:
    entry: Entry
    claim: str
    """The words on the page that come closest."""
    verdict: str
    """`claims.SAME` or `claims.DIFFERS`."""

    def as_near(self) -> Near:
        return Near(self.entry.path, self.claim, self.entry.tier)


def similar(index: Index, claim: str, scope: OfProject | None, *, without: str = "") -> list[Similar]:
    """The curated, rejected and waiting pages that make this claim or one near it. `scope_of` gives the scope."""
    if not index.totals.pages:
        return []
    wanted = query.plain(claim)
    if not wanted.words:
        return []
    superseded = trust.successors_in(index)
    found = []
    for among in _TIER_GROUPS:
        search = Search(index, wanted, PageFilter(tiers=among, project=scope), without=[without], loosely=False)
        for ranked in search.best(_PAGES_COMPARED):
            entry = ranked.stored.entry
            page = search.page(ranked)
            if page is None or entry.path in superseded or trust.is_expired(entry) or is_promoted_session(entry.path):
                continue
            if filenames.is_conflict_copy(entry.path):
                continue
            if closest := _closest(claim, entry, _statements(page, ranked)):
                found.append(closest)
    return found


def opposed(near: list[Similar], claim: str) -> list[str]:
    """The paths of the curated pages in `near` that the claim contradicts."""
    curated = [each for each in near if each.entry.tier == "knowledge"]
    return [each.entry.path for each in curated if claims.are_opposed(claim, each.claim)]


def scope_of(space: Workspace, project: str) -> OfProject | None:
    """The pages that hold in a project: its own, and those of no project. With no project, every page holds."""
    if not project:
        return None
    return of_project(space, project_named(space, project), or_unassigned=True)


def _closest(claim: str, entry: Entry, statements: list[str]) -> Similar | None:
    """The first statement that makes the claim, or else the first that is about the same thing."""
    differing = None
    for statement in statements:
        verdict = claims.compare(claim, statement)
        if verdict == claims.SAME:
            return Similar(entry, statement, verdict)
        if verdict == claims.DIFFERS and differing is None:
            differing = Similar(entry, statement, verdict)
    return differing


def _statements(page: Page, ranked: Ranked) -> list[str]:
    """The places where a page may make a claim.

    A curated page can be long, and may make it in its title, or in one sentence of the passage that matched.
    """
    claim = proposal_page.claim_of(page)
    without_reason = _START_OF_REASON.split(claim)[0]
    statements = [claim, without_reason]
    if ranked.stored.entry.tier == "knowledge":
        first_line, last_line, _ = ranked.stored.place(ranked.passage)
        statements += [page.title, page.summary, *_sentences(page, first_line, last_line)[:_SENTENCES_COMPARED]]
    return statements


def _sentences(page: Page, first_line: int, last_line: int) -> list[str]:
    """The sentences on these lines of a page, apart from what it quotes."""
    lines = page.text.split("\n", last_line)[max(first_line - 1, 0) : last_line]
    sentences = []
    for line in lines:
        if not line.startswith(">"):
            sentences += re.split(r"(?<=[.!?])\s+", syntax.readable(line.lstrip("-*# ")))
    return sentences
