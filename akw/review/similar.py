"""The pages that already make a claim, or one near it."""

import itertools
import re
from dataclasses import dataclass
from functools import cache, partial

from akw.current_project import project_named
from akw.index.entry import Entry, is_promoted_session
from akw.index.filter import OfProject, PageFilter
from akw.index.index import Index
from akw.markdown.page import Page
from akw.pages import merged
from akw.review import claims, contradiction, pitfall_page, proposal_page, reach, statements
from akw.review.statements import Statement
from akw.search import query, trust
from akw.search.query_run import Search
from akw.search.rank import Ranked
from akw.search.search import of_project
from akw.vault import claim_text, filenames, tiers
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
    merged_claims = cache(lambda: merged.by_page(index.root, index.paths))
    for among in _TIER_GROUPS:
        search = Search(index, wanted, PageFilter(tiers=among, project=scope), without=[without], loosely=False)
        for ranked in search.best(_PAGES_COMPARED):
            entry = ranked.stored.entry
            page = search.page(ranked)
            if page is None or entry.path in superseded or trust.is_expired(entry) or is_promoted_session(entry.path):
                continue
            is_set_aside = entry.tier in tiers.CURATED and entry.path in index.excluded  # Drafts are still reviewed.
            if is_set_aside or filenames.is_conflict_copy(entry.path):
                continue
            page = claim_text.as_meant(page)
            if entry.tier == "knowledge" and not (entry.project or entry.pinned) and "\n## " in page.body:
                page = merged.without_others(page, merged_claims().get(entry.path, []), partial(_holds_in, scope))
            if closest := _closest(claim, entry, page, ranked):
                found.append(closest)
    return found


def opposed(near: list[Similar], claim: str) -> list[str]:
    """The paths of the curated pages in `near` that the claim contradicts."""
    curated = [each for each in near if each.entry.tier == "knowledge"]
    return [each.entry.path for each in curated if _is_opposed(claim, each.claim)]


def contradicted_in(page: Page, draft: Page) -> str:
    """The first sentence of a page that a draft contradicts, or ""."""
    said = [each.text for each in itertools.islice(statements.of_page(draft), _SENTENCES_COMPARED)]
    keys = set().union(*map(contradiction.keys_of, said))
    for statement in statements.of_page(claim_text.as_meant(page)):
        is_near = not keys.isdisjoint(contradiction.keys_of(statement.text))
        if is_near and any(_is_opposed(text, statement.text) for text in said):
            return statement.text
    return ""


def scope_of(space: Workspace, project: str) -> OfProject | None:
    """The pages that hold in a project: its own, and those of no project. With no project, every page holds."""
    if not project:
        return None
    return of_project(space, project_named(space, project), or_unassigned=True)


def _holds_in(scope: OfProject | None, draft: Page) -> bool:
    names = [name.lower() for name in (*reach.of_page(draft).projects, draft.get("project_id")) if name]
    return not names or (scope is not None and any(name in scope.spellings for name in names))


def _is_opposed(claim: str, other: str) -> bool:
    return contradiction.contradict(claim, other) or claims.are_opposed(claim, other)


def _closest(claim: str, entry: Entry, page: Page, ranked: Ranked) -> Similar | None:
    """The first statement that makes the claim, or else one that contradicts it, or else one about the same thing.

    A curated page can be long, and may make a claim in its title, or in one sentence of the passage that matched.
    """
    pitfall = pitfall_page.read(page)
    if pitfall and pitfall.sessions:
        is_near = any(claims.compare(claim, text) != claims.UNRELATED for text in (pitfall.error, pitfall.subject))
        return Similar(entry, pitfall.claim, claims.DIFFERS) if is_near else None
    own = proposal_page.claim_of(page)
    verdicts = {text: claims.compare(claim, text) for text in (own, _START_OF_REASON.split(own)[0])}
    if entry.tier == "knowledge":
        for statement in _other_statements(page, ranked):
            verdicts.setdefault(statement.text, _verdict_in_passing(claim, statement, page))
    for text, verdict in verdicts.items():
        if verdict == claims.SAME:
            return Similar(entry, text, verdict)
    differing = [text for text in verdicts if contradiction.contradict(claim, text)]
    differing += [text for text, verdict in verdicts.items() if verdict == claims.DIFFERS]
    return Similar(entry, differing[0], claims.DIFFERS) if differing else None


def _other_statements(page: Page, ranked: Ranked) -> list[Statement]:
    first_line, last_line, _ = ranked.stored.place(ranked.passage)
    until_its_end = itertools.takewhile(lambda each: each.line <= last_line, statements.of_page(page))
    in_passage = [each for each in until_its_end if each.line >= first_line][:_SENTENCES_COMPARED]
    labels = [text for text in (page.title, page.get("summary", "description")) if len(text.split()) > 1]
    return [*(Statement(text, "", 1) for text in labels), *in_passage]


def _verdict_in_passing(claim: str, statement: Statement, page: Page) -> str:
    """Judge a sentence that is not a page's own claim. One of a single term holds only for its section's subject."""
    verdict = claims.compare(claim, statement.text)
    if verdict != claims.SAME:
        return verdict
    is_in_a_section = statement.heading != page.title and bool(statement.subject())
    leans_on_heading = is_in_a_section and len(claims.read(statement.text).terms) < 2
    return claims.SAME if claims.says_all_of(statement.text, claim) and not leans_on_heading else claims.DIFFERS
