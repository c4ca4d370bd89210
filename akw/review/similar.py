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
from akw.search.search import of_project
from akw.vault import tiers
from akw.workspace import Workspace

_COMPARED = 12


@dataclass(frozen=True)
class Similar:
    entry: Entry
    claim: str
    verdict: str


def similar(index: Index, claim: str, scope: OfProject | None, *, without: str = "") -> list[Similar]:
    """The curated, rejected and waiting pages that make this claim or one near it. `scope_of` gives the scope."""
    if not index.totals.pages or not (wanted := query.plain(claim)).words:
        return []
    found, retired = [], trust.successors_in(index)
    for among in (["knowledge"], ["knowledge_draft", tiers.REJECTED]):
        search = Search(index, wanted, PageFilter(tiers=among, project=scope), without=[without], loosely=False)
        for ranked in search.best(_COMPARED):
            entry, page = ranked.stored.entry, search.page(ranked)
            if page is None or entry.path in retired or trust.is_expired(entry) or is_promoted_session(entry.path):
                continue
            first, last, _ = ranked.stored.place(ranked.passage)
            said = [proposal_page.claim_of(page)]
            said.append(re.split(r"(?<=[.!])\s+(?=[A-Z])|,? because ", said[0])[0])  # Without its reason.
            said += _statements(page, first, last) if entry.tier == "knowledge" else []
            verdicts = {claims.compare(claim, text): text for text in reversed(said)}
            if verdict := next((each for each in (claims.SAME, claims.DIFFERS) if each in verdicts), ""):
                found.append(Similar(entry, verdicts[verdict], verdict))
    return found


def opposed(near: list[Similar], claim: str) -> list[str]:
    """The curated pages among them that the claim contradicts."""
    return [
        each.entry.path for each in near if each.entry.tier == "knowledge" and claims.are_opposed(claim, each.claim)
    ]


def scope_of(space: Workspace, project: str) -> OfProject | None:
    """The pages that hold in a project: its own, and those of none. With no project, None, which is every page."""
    return of_project(space, project_named(space, project), or_unassigned=True) if project else None


def _statements(page: Page, first: int, last: int) -> list[str]:
    """A longer page may make the claim in its title, or in one sentence."""
    lines = [line for line in page.text.split("\n", last)[max(first - 1, 0) : last] if not line.startswith(">")]
    sentences = [part for line in lines for part in re.split(r"(?<=[.!?])\s+", syntax.readable(line.lstrip("-*# ")))]
    return [page.title, page.summary, *sentences[:40]]
