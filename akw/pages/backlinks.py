"""The pages around a page or a claim: links, backlinks, and those that say something like it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from akw.index import parts
from akw.index.entry import Entry, is_promoted_session
from akw.index.index import Index
from akw.markdown import links, syntax
from akw.markdown.page import Page, load_pages
from akw.review import claims, proposal_page
from akw.search import query, refresh, service, trust
from akw.search.search import Search
from akw.vault import tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

_RELATED = 5
_COMPARED = 12


@dataclass(frozen=True)
class Linked:
    path: str | None
    """None for a broken link."""
    target: str
    line: int


@dataclass(frozen=True)
class Related:
    path: str
    title: str
    trust: str


@dataclass(frozen=True)
class Around:
    path: str
    links: list[Linked]
    backlinks: list[Linked]
    related: list[Related]


@dataclass(frozen=True)
class Similar:
    entry: Entry
    claim: str
    verdict: str


def around(space: Workspace, path: str) -> Around:
    page = space.vault.read(path)

    def look(index: Index) -> Around:
        own = [link for link in links.found_in(page.text) if link.target]
        resolver = resolver_for(index, {links.name_of(page.path), *(links.name_of(link.target) for link in own)})
        out = [Linked(resolver.resolve(link.target, page.path), link.target, link.line) for link in own]
        back = [
            Linked(other.path, link.target, link.line)
            for other in linking_to(index, {links.name_of(page.path)})
            for link in links.found_in(other.text)
            if other.path != page.path and resolver.resolve(link.target, other.path) == page.path
        ]
        alike = related(
            index,
            f"{page.title} {page.summary}",
            f"tier IN {parts.among(tiers.SEARCHED_BY_DEFAULT)}",
            without=page.path,
        )
        return Around(page.path, out, back, alike)

    return refresh.with_index(space, look)


def related(index: Index, text: str, where: str, *, without: str) -> list[Related]:
    if not index.totals.pages or not (wanted := query.plain(text)).words:
        return []
    left_out = {without, *trust.successors_in(index)}
    best = Search(index, wanted, where, without=left_out, loosely=False).best(_RELATED)
    return [Related(entry.path, entry.title, trust.trust(entry)) for entry in (each.stored.entry for each in best)]


def similar(index: Index, claim: str, scope: str, *, without: str = "") -> list[Similar]:
    """The curated, rejected and waiting pages that make this claim or one near it. `scope` is an SQL condition."""
    if not index.totals.pages or not (wanted := query.plain(claim)).words:
        return []
    found, retired = [], trust.successors_in(index)
    for among in (["knowledge"], ["knowledge_draft", tiers.REJECTED]):
        search = Search(index, wanted, f"tier IN {parts.among(among)} AND {scope}", without=[without], loosely=False)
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


def scope_of(space: Workspace, project: str) -> str:
    """An SQL condition for the pages that hold in a project: its own, and those of none. With no project, for all."""
    return (
        f"(project || project_id = '' OR {service.project_condition(space, space.project_named(project))})"
        if project
        else "true"
    )


def linking_to(index: Index, names: set[str]) -> Iterator[Page]:
    """The pages that may link to a file of one of these names."""
    tests = " OR ".join("contains(links, " + parts.quoted(f"\n{name}\n") + ")" for name in names) or "false"
    known = [entry.path for entry in index.entries(tests)]
    return load_pages(index.root, sorted([*known, *(path for path in index.paths if not tiers.tier_of(path))]))


def resolver_for(index: Index, names: set[str]) -> links.Resolver:
    """For links to these names. Attachments are listed only if a name looks like one."""
    has_attachment = any(re.search(r"\.\w{2,6}$", name) for name in names)
    paths = every_file(index.root) if has_attachment else index.paths
    return links.Resolver(path for path in paths if links.name_of(path) in names)


def _statements(page: Page, first: int, last: int) -> list[str]:
    """A longer page may make the claim in its title, or in one sentence."""
    lines = [line for line in page.text.split("\n", last)[max(first - 1, 0) : last] if not line.startswith(">")]
    sentences = [part for line in lines for part in re.split(r"(?<=[.!?])\s+", syntax.readable(line.lstrip("-*# ")))]
    return [page.title, page.summary, *sentences[:40]]
