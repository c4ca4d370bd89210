"""Finding knowledge pages that repeat or contradict one another, without comparing every pair."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from akw.index.entry import entry_of
from akw.lint.page_checks import WARNING, Finding, Knowledge
from akw.pages import merged
from akw.review import claims, contradiction, rivals
from akw.review.statements import Statement

_KEYS_OF_EACH_KIND = 2
_MAX_COMPARED = 30  # Of the earlier pages that share one key with a page.
_SHARE_OF_SENTENCES = 0.7  # Pages that have this share of their sentences in common are twins.
_SHARED_PER_DIFFERENCE = 10  # So are claims that share more terms than this for each one that differs.


@dataclass(frozen=True, slots=True)
class _Candidate:
    path: str
    page: Knowledge
    terms: set[str]
    """The terms of its claim."""


def findings(pages: list[Knowledge]) -> Iterator[Finding]:
    """A warning for each page that repeats an earlier one. Only pages that share a key are compared."""
    candidates = [_Candidate(page.entry.path, page, set(claims.read(page.claim).terms)) for page in pages]
    uses = Counter(itertools.chain.from_iterable(candidate.terms for candidate in candidates))
    earlier_by_key: dict[str | int, list[_Candidate]] = defaultdict(list)
    for candidate in candidates:
        keys = _keys_of(candidate, uses)
        others = {other.path: other for key in keys for other in earlier_by_key[key][-_MAX_COMPARED:]}
        if finding := _compare(candidate, others.values()):
            yield finding
        for key in keys:
            earlier_by_key[key].append(candidate)


def contradictions(root: str, pages: list[Knowledge], all_paths: Collection[str]) -> Iterator[Finding]:
    """A warning on each curated page that contradicts another. Proposals that disagree are for the review to settle."""
    curated = {page.entry.path: page for page in pages if page.entry.tier == "knowledge"}
    said = {path: page.statements for path, page in curated.items()}
    among = rivals.Rivals(said, lambda ours, theirs: _share_a_scope(curated[ours], curated[theirs]))
    merged_claims = merged.by_page(root, all_paths)
    for path, page in curated.items():
        for rival in among.of(path):
            ours = _projects_of(rival.ours, page, merged_claims)
            theirs = _projects_of(rival.theirs, curated[rival.path], merged_claims)
            if ours and theirs and ours.isdisjoint(theirs):
                continue
            is_newer = rivals.age_of(root, curated[rival.path].entry) > rivals.age_of(root, page.entry)
            age = "newer" if is_newer else "older"
            message = f"It may say the opposite of {rival.path}, which is {age}: “{rival.theirs.text}”"
            yield Finding(path, rival.ours.line, WARNING, "contradiction", message)


def _projects_of(statement: Statement, page: Knowledge, merged_claims: dict[str, list[merged.Merged]]) -> set[str]:
    """The projects that a sentence is for. In a page of no project, a merged claim keeps its own."""
    if not page.entry.projects and not page.entry.pinned:
        for claim in merged_claims.get(page.entry.path, []):
            if claim.section.start <= statement.line - claim.page.body_line < claim.section.end:
                return set(entry_of(claim.draft, modified=0).projects)
    return set(page.entry.projects)


def _keys_of(candidate: _Candidate, uses: Counter[str]) -> list[str | int]:
    """A page's keys are its rarest terms that another page has too, and its lowest sentence hashes."""
    shared_terms = [term for term in candidate.terms if uses[term] > 1]
    shared_terms.sort(key=lambda term: (uses[term], term))
    hashes = sorted(candidate.page.sentence_hashes)
    return [*shared_terms[:_KEYS_OF_EACH_KIND], *hashes[:_KEYS_OF_EACH_KIND]]


def _compare(candidate: _Candidate, others: Collection[_Candidate]) -> Finding | None:
    for other in others:
        if _are_twins(candidate, other):
            return Finding(candidate.path, 1, WARNING, "near-duplicate", f"It says much the same as {other.path}.")
    return None


def _are_twins(a: _Candidate, b: _Candidate) -> bool:
    return _share_a_scope(a.page, b.page) and (_share_most_sentences(a.page, b.page) or _make_one_claim(a, b))


def _share_most_sentences(a: Knowledge, b: Knowledge) -> bool:
    shared = len(a.sentence_hashes & b.sentence_hashes)
    return shared > 1 and shared >= _SHARE_OF_SENTENCES * max(len(a.sentence_hashes), len(b.sentence_hashes))


def _make_one_claim(a: _Candidate, b: _Candidate) -> bool:
    shared = len(a.terms & b.terms)
    if not shared or shared < 0.5 * max(len(a.terms), len(b.terms)):
        return False
    if claims.compare(a.page.claim, b.page.claim) == claims.SAME:
        return True
    if contradiction.contradict(a.page.claim, b.page.claim):
        return False
    differences = len(a.terms ^ b.terms)
    return differences > 0 and shared > _SHARED_PER_DIFFERENCE * differences


def _share_a_scope(a: Knowledge, b: Knowledge) -> bool:
    """Whether two pages hold in some one project. A page that names no project holds in all."""
    ours = set(a.entry.projects)
    theirs = b.entry.projects
    return not ours or not theirs or not ours.isdisjoint(theirs)
