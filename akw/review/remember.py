"""`akw remember`: a claim becomes a curated page in one step. An agent's claim becomes a proposal."""

import os
import re
from dataclasses import asdict, dataclass, field, replace

from akw.base import clock
from akw.base.errors import Invalid
from akw.base.text import clean, shorten
from akw.capture.excerpts import topic
from akw.current_project import Scope, own_project, project_given
from akw.index.entry import Entry
from akw.markdown import escape, frontmatter
from akw.markdown.page import Page
from akw.pages import move
from akw.redaction.redact import redact
from akw.review import (
    claims,
    inbox_rules,
    lesson_page,
    promote,
    proposal_page,
    propose,
    reach,
    rule_decision,
    rule_request,
    similar,
)
from akw.review.rule_request import RuleRequest
from akw.rules import rule_page
from akw.rules.past_calls import Preview
from akw.rules.triggers import Triggers
from akw.search import refresh
from akw.vault import citations, claim_text, filenames, found_page, personal, tiers
from akw.vault.store import Change
from akw.workspace import Workspace

# What can come of the curator's claim, beside `propose.CURATED`.
REMEMBERED = "remembered"
ACCEPTED = "accepted"
WIDENED = "widened"
UPDATED = "updated"
# What can come of an agent's, beside `propose.CURATED` and `propose.REJECTED`.
PROPOSED = "proposed"

_TITLE_CHARS = 120
_SENTENCE_END = re.compile(r"[.;!?]\s+|\n")
_SUPPORT_LISTS = ("sessions", "sources", citations.FILES, found_page.IDS)
_SUPPORT_VALUES = ("date", "evidence", "proposed_by", found_page.SOURCE)


@dataclass(frozen=True)
class Request(RuleRequest):
    claim: str
    title: str = ""
    kind: str = ""
    """By default, that of the proposal that makes the claim, or else `fact`."""
    project: str = ""
    is_global: bool = False
    personal: bool = False


@dataclass
class Remembered:
    outcome: str
    path: str
    title: str
    reason: str | None = None
    """Why the curator rejected it before."""
    contradicts: list[str] = field(default_factory=list)
    """The paths of the curated pages that may say the opposite."""
    rule: Preview | None = None
    """The page's rule, if it has one."""


@dataclass(frozen=True)
class _Claim:
    """A request that has been checked and redacted."""

    text: str
    title: str
    kind: str
    project: Scope | None
    """None if it holds in every project."""
    triggers: Triggers
    request: Request

    @property
    def reach(self) -> reach.Reach:
        return reach.Reach((self.project.name,) if self.project else (), self.project is None)

    @property
    def scope_properties(self) -> dict[str, object]:
        if self.project is None:
            return {"scope": "global", "project": None, "project_id": None}
        return {"project": self.project.name, "project_id": self.project.id or None}


def remember(space: Workspace, request: Request) -> Remembered:
    """Make a claim curated, as one change in history. No second page is made for a claim that has one."""
    space.require_initialised()
    claim = _checked(space, request)
    with space.vault.change(f"Remembered: {topic(claim.text)}") as change:
        alike = _alike(space, claim)
        if space.actor.is_curator:
            same = [each.entry for each in alike if each.verdict == claims.SAME]
            done = _curate(space, change, claim, same)
        else:
            done = _propose(space, request)
    if done.outcome != propose.REJECTED:
        page = space.vault.read(done.path)
        done.rule = inbox_rules.preview(space, page, rule_page.triggers_of(page))
    if done.outcome not in (propose.REJECTED, PROPOSED):
        rule_decision.warn_if_excluded(space, done.path)
    done.contradicts = [path for path in similar.opposed(alike, claim.text) if path != done.path]
    for path in done.contradicts:
        advice = " If that no longer holds, edit it or run `akw memory rm` on it." if space.actor.is_curator else ""
        space.remarks.append(f"It may contradict {path}.{advice}")
    return done


def _checked(space: Workspace, request: Request) -> _Claim:
    given = clean(request.claim)
    redacted = space.vault.redacted(given)  # Even a person's: it goes into every briefing.
    text = " ".join(redacted.split())
    if not any(map(str.isalnum, text)):
        raise Invalid("There is nothing to remember.", hint="Say in a sentence what is true.")
    if len(text) > propose.MAX_CHARS:
        raise Invalid(
            f"A claim has a limit of {propose.MAX_CHARS:,} characters.",
            hint="Give one claim at a time, or write a page with `akw memory create`.",
        )
    if request.kind and request.kind not in proposal_page.KINDS:
        raise Invalid(f"There is no kind {request.kind!r}.", hint=f"The kinds are {', '.join(proposal_page.KINDS)}.")
    if redacted != given:
        space.remarks.append("What looked like a secret, or was marked private, was left out.")
    title = escape.plain(space.vault.redacted(clean(request.title)), _TITLE_CHARS) or topic(text) or "Note"
    triggers = rule_request.checked(space, request)
    return _Claim(text, title, request.kind, _project_of(space, request), triggers, request)


def _project_of(space: Workspace, request: Request) -> Scope | None:
    if request.project and request.is_global:
        raise Invalid("A claim cannot be both one project's and global.", hint="Give --project or --global.")
    if request.is_global:
        return None
    if request.project:
        return project_given(space, redact(clean(request.project)))
    return own_project(space, "give --project or --global")


def _alike(space: Workspace, claim: _Claim) -> list[similar.Similar]:
    """The pages that make the claim or one near it, wherever it is to hold."""
    scope = similar.scope_of(space, claim.project.id or claim.project.name) if claim.project else None
    with refresh.index_of_disk(space) as index:
        return similar.similar(index, claim.text, scope)


def _propose(space: Workspace, request: Request) -> Remembered:
    asked = replace(request, kind=request.kind or "fact")
    proposed = propose.propose_claim(space, propose.Request(**asdict(asked)))
    waits = proposed.outcome in (propose.CREATED, propose.JOINED)
    return Remembered(PROPOSED if waits else proposed.outcome, proposed.path, proposed.title, proposed.reason)


def _curate(space: Workspace, change: Change, claim: _Claim, same: list[Entry]) -> Remembered:
    """Give the claim a curated page. `same` has the pages that make it already."""
    curated = [entry for entry in same if entry.tier == "knowledge"]
    if answer := _use_curated(space, change, claim, curated):
        return answer
    # The file is named for the title, or a title of the curator's would be read as a rewording of the claim.
    draft = f"{tiers.PROPOSALS}/{filenames.slug(claim.title) or 'note'}-{os.urandom(2).hex()}.md"
    proposal = _proposal_among(space, same)
    if proposal:
        _report_what_is_left_out(space, proposal, claim)
        text = _page_text(claim, _support_of(proposal, claim), proposal_page.quotations(proposal))
        change.replace(proposal.path, text)
        move.move(space, change, {proposal.path: draft}, action="move")
    else:
        change.create(draft, _page_text(claim, {"date": clock.today(), "proposed_by": space.actor.name}, []))
    return Remembered(ACCEPTED if proposal else REMEMBERED, _promote(space, change, draft), claim.title)


def _use_curated(space: Workspace, change: Change, claim: _Claim, curated: list[Entry]) -> Remembered | None:
    """Answer with a curated page that says all of the claim. One that says nothing else may be given what it lacks."""
    passed_over = []
    for entry in sorted(curated, key=lambda entry: not _reaches(entry, claim)):
        page = lesson_page.without_turn(space.vault.read(entry.path))
        if _adds_to(claim.text, page.body):
            continue
        marks = _marks(page, claim)
        reaches = _reaches(entry, claim)
        if reaches and not marks:
            return Remembered(propose.CURATED, page.path, page.title)
        says_more = not proposal_page.is_one_paragraph(page) or _adds_to(proposal_page.claim_of(page), claim.text)
        spreads_the_rule = rule_page.ACTION in marks and not claim.reach.covers(space, reach.of_page(page))
        if says_more or spreads_the_rule:
            passed_over += [page.path] if marks else []
            continue
        change.set_properties(page.path, marks if reaches else claim.scope_properties | _origin(page, claim) | marks)
        if rule_page.ACTION in marks and (old := rule_page.triggers_of(page)):
            space.remarks.append(f"That replaces its earlier rule, which {old.describe()}.")
        return Remembered(UPDATED if reaches else WIDENED, page.path, page.title)
    space.remarks += [f"{path} says more, or holds in more projects, so it stays as it is." for path in passed_over]
    return None


def _marks(page: Page, claim: _Claim) -> dict[str, object]:
    """The properties that a page lacks of the claim's rule, and of its being personal."""
    marks: dict[str, object] = {}
    old = rule_page.triggers_of(page)
    new = rule_request.in_place_of(old, claim.triggers, claim.request)
    if not rule_page.are_same(old, new):
        marks |= rule_page.properties(new)
    if claim.request.personal and not personal.is_personal(page):
        marks[personal.KEY] = True
    return marks


def _proposal_among(space: Workspace, same: list[Entry]) -> Page | None:
    """The waiting proposal to accept, if any. A longer draft is not one, since the curator's words would replace it."""
    for entry in same:
        if entry.tier == tiers.REJECTED:
            space.remarks.append(f"You rejected that before, as {entry.path}.")
        elif entry.tier == "knowledge_draft":
            page = lesson_page.without_turn(space.vault.read(entry.path))
            if proposal_page.is_one_paragraph(page):
                return page
            space.remarks.append(f"{page.path} says that and more, so it still waits in `akw review`.")
    return None


def _reaches(entry: Entry, claim: _Claim) -> bool:
    """Whether a curated page that `_alike` found is briefed wherever the claim is to hold."""
    if entry.projects or entry.project_id:
        return claim.project is not None
    return entry.pinned


def _adds_to(text: str, other: str) -> bool:
    """Whether a text has a sentence that the other mostly lacks. Two claims may count as the same despite one."""
    known = {term for sentence in _SENTENCE_END.split(other) for term in claims.read(sentence).terms}
    sentences = [set(claims.read(sentence).terms) for sentence in _SENTENCE_END.split(text)]
    return any(len(terms - known) * 2 > len(terms) for terms in sentences)


def _origin(page: Page, claim: _Claim) -> dict[str, object]:
    """The property that says where a page's cited files are, once it names no project."""
    origin = page.get("project", "origin")
    return {"origin": origin} if origin and claim.project is None and page.get_list(citations.FILES) else {}


def _support_of(proposal: Page, claim: _Claim) -> dict[str, object]:
    """The properties of a proposal that say where it came from. The others would act without the curator's knowing."""
    support: dict[str, object] = {key: proposal.get(key) or None for key in _SUPPORT_VALUES}
    support |= {key: proposal.get_list(key) or None for key in _SUPPORT_LISTS}
    support |= {"seen": proposal_page.seen_of(proposal), **_origin(proposal, claim)}
    if personal.is_personal(proposal):
        support[personal.KEY] = True
    if not claim.kind and proposal.get("kind") in (*proposal_page.KINDS, lesson_page.KIND):
        support["kind"] = proposal.get("kind")
    return support


def _report_what_is_left_out(space: Workspace, proposal: Page, claim: _Claim) -> None:
    proposed = proposal_page.claim_of(proposal)
    if set(claims.read(proposed).terms) - set(claims.read(claim.text).terms):
        space.remarks.append(f"The page has your words. The proposal said: {shorten(proposed, 300)}")
    asked = rule_page.triggers_of(proposal)
    if asked and not rule_page.are_same(asked, claim.triggers):
        space.remarks.append(f"The proposal asked for a rule that {asked.describe()}. That was left out.")
    if replaced := proposal.get("supersedes"):
        space.remarks.append(f"The proposal asked to replace {replaced}, which stays as it is.")
    if claim.project and proposal.is_global:
        space.remarks.append("It was proposed for every project. For that, run this again with --global.")


def _page_text(claim: _Claim, support: dict[str, object], quotations: list[proposal_page.Quotation]) -> str:
    properties = {
        "summary": claim_text.summary_of(claim.text),
        "kind": claim.kind or "fact",
        **claim.scope_properties,
        **rule_page.properties(claim.triggers),
        personal.KEY: claim.request.personal or None,
        **support,
        claim_text.HASH: claim_text.hash_of(claim.text),
    }
    text = f"{frontmatter.render(properties)}# {escape.line(claim.title)}\n\n{escape.block(claim.text)}\n"
    for quotation in quotations:
        text = proposal_page.with_quotation(text, quotation, "\n")
    return text


def _promote(space: Workspace, change: Change, draft: str) -> str:
    """Promote a draft that replaces no page, and return its new path."""
    planned = promote.plan(space, draft)
    move.move(space, change, planned.moves, action="promote")
    return change.set_properties(planned.target, planned.properties)
