"""`akw propose`: one claim, checked against what was said, and joined with any other that makes it."""

import os
from dataclasses import dataclass, field, replace
from functools import partial

from akw.base import clock
from akw.base.checkout import Checkout
from akw.base.errors import Invalid, NotFound
from akw.base.locations import is_inside
from akw.base.text import clean
from akw.capture.excerpts import topic
from akw.current_project import Scope, own_project, project_given, project_here, root_of
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.journal import append
from akw.markdown import escape, frontmatter, links
from akw.markdown.page import Page
from akw.pages.find import find_page
from akw.redaction.redact import redact
from akw.review import authorship, claims, evidence, lesson_page, proposal_page, reach, rule_request, similar
from akw.review.proposal_page import Quotation
from akw.review.rule_request import RuleRequest
from akw.review.similar import Near, Similar
from akw.rules import rule_page
from akw.rules.triggers import Triggers
from akw.search import refresh
from akw.vault import approval, citations, claim_text, filenames, found_page, personal, tiers
from akw.vault.store import Change, digest
from akw.workspace import Workspace

# What can come of a proposal.
CREATED = "created"
JOINED = "joined"
CURATED = "curated"
REJECTED = "rejected"

MAX_CHARS = 2_000

_TITLE_CHARS = 120
_MAX_QUOTATIONS = 10
_MAX_SIMILAR = 5
# When several pages make the claim, the one in the earliest of these tiers answers.
_ANSWERING_TIERS = ("knowledge", tiers.REJECTED, "knowledge_draft")


@dataclass(frozen=True)
class Request(RuleRequest):
    claim: str
    title: str = ""
    kind: str = "fact"
    quote: str = ""
    files: tuple[str, ...] = ()
    """The files that the claim depends on."""
    supersedes: str = ""
    project: str = ""
    is_global: bool = False
    session: str = ""
    """The session that it comes from, if that is not the caller's."""
    personal: bool = False


@dataclass
class Proposed:
    outcome: str
    path: str
    title: str
    kind: str
    evidence: str
    seen: int
    source: str | None = None
    """The link to the turn that holds the quotation."""
    reason: str | None = None
    """Why it was rejected before."""
    similar: list[Near] = field(default_factory=list)
    """Claims about the same thing that say something else."""


@dataclass(frozen=True)
class _Support:
    """What stands behind a claim, once the request has been checked."""

    project: Scope
    session: str
    quotation: Quotation | None
    properties: dict[str, object]
    """What the page should note: cited files, a page to supersede, and a quotation that is still to be checked."""


def propose_claim(space: Workspace, request: Request) -> Proposed:
    """Queue a claim for review. If a curated, rejected or waiting page already makes it, that page answers."""
    space.require_initialised()
    claim = " ".join(_redacted(space, request.claim, request).split())
    _check(claim, request)
    triggers = rule_request.checked(space, request, request.session)
    with space.vault.change(f"Proposed: {topic(claim)}") as change, refresh.index_of_disk(space) as index:
        support = _gather_support(space, index, request)
        project = support.project.id or support.project.name
        scope = None if request.is_global else similar.scope_of(space, project)
        alike = similar.similar(index, claim, scope)
        same = [each for each in alike if each.verdict == claims.SAME and _can_answer(each, request, support)]
        whole = [each for each in same if _has_all(space.vault.read(each.entry.path), request, triggers)]
        if whole:
            answering = min(whole, key=lambda each: _ANSWERING_TIERS.index(each.entry.tier))
            proposed = _answer(space, change, answering, support)
        else:
            support = _with_rule(space, support, request, triggers, same)
            proposed = _create(space, change, claim, request, support)
    if support.quotation:
        proposed.source = support.quotation.link
    differing = [each for each in alike if each.verdict == claims.DIFFERS]
    proposed.similar = [each.as_near() for each in differing[:_MAX_SIMILAR]]
    return proposed


def _redacted(space: Workspace, text: str, request: Request) -> str:
    return space.vault.redacted(clean(text), request.session)


def _check(claim: str, request: Request) -> None:
    if not any(map(str.isalnum, claim)):
        raise Invalid("The claim is empty.", hint="Say in a sentence what is true.")
    if max(len(claim), len(request.quote)) > MAX_CHARS:
        raise Invalid(
            f"A claim or a quotation has a limit of {MAX_CHARS:,} characters.",
            hint="Propose one claim at a time, or write a note with `akw memory create`.",
        )
    if request.kind not in proposal_page.KINDS:
        raise Invalid(f"There is no kind {request.kind!r}.", hint=f"The kinds are {', '.join(proposal_page.KINDS)}.")
    if request.project and request.is_global:
        raise Invalid("A claim cannot be both one project's and global.", hint="Give --project or --global.")


def _gather_support(space: Workspace, index: Index, request: Request) -> _Support:
    session = request.session or space.actor.group_id or ""
    project = _project_of(space, index, request)
    properties = _citations(space, project, request.files) | _succession(space, request.supersedes)
    if request.personal:
        properties[personal.KEY] = True
    quote = _redacted(space, request.quote, request)
    quotation = None
    if not evidence.is_usable(quote):
        if quote:
            space.remarks.append("The quotation is too short to check, so it is no evidence.")
    elif found := evidence.look_for(space, index, quote, project, session):
        quotation = found.quotation
        # Ten sessions that quote one turn are one session's support.
        session = request.session or found.session_id
    else:
        space.remarks.append("The quotation is in no stored prompt or reply of this project, so it is no evidence.")
        if space.own_segment():
            properties[proposal_page.UNHEARD] = escape.plain(quote, MAX_CHARS)
    return _Support(project, session, quotation, properties)


def _project_of(space: Workspace, index: Index, request: Request) -> Scope:
    """The project that the request names, else that of the session it names, else the caller's."""
    of_session = _project_of_session(space, index, request.session) if request.session else ""
    if named := request.project or of_session:
        return project_given(space, redact(clean(named)))
    if request.is_global:
        return project_here(space, register=True)
    return own_project(space, "give --project, --session or --global")


def _project_of_session(space: Workspace, index: Index, session: str) -> str:
    """The id or name of a session's project, or "". Raises `NotFound` if there is no such session."""
    if segment := append.latest_segment(space.reader, session):
        return segment["project_id"] or ""
    if pages := index.entries(PageFilter(session=clean(session))):
        return pages[0].project
    raise NotFound(f"There is no session {clean(session)!r}.", hint="Search hits give session ids with --json.")


def _citations(space: Workspace, project: Scope, files: tuple[str, ...]) -> dict[str, object]:
    """The properties that name the files that a claim depends on, with their hashes as they are now."""
    if not files:
        return {}
    root = root_of(space, project.id or project.name) or Checkout(space.folder).top
    paths = list(dict.fromkeys(_path_from_root(space, root, given) for given in files))
    return {citations.FILES: paths, citations.HASHES: citations.hash_lines(root, paths)}


def _path_from_root(space: Workspace, root: str, given: str) -> str:
    """The path within the project of a file that was named from the caller's folder, or from the project's root."""
    for folder in (space.folder, root):
        file = os.path.join(folder, os.path.expanduser(given))
        if os.path.isfile(file) and is_inside(file, root):
            relative = os.path.relpath(os.path.realpath(file), os.path.realpath(root))
            return clean(relative).replace(os.sep, "/")
    raise NotFound(f"{clean(given)} is not a file in {root}.", hint="Give a file that the claim depends on.")


def _succession(space: Workspace, given: str) -> dict[str, object]:
    """The properties that name the page to be superseded, with a hash by which to notice a later edit to it."""
    if not given:
        return {}
    path = find_page(space, given)
    if not tiers.is_curated(path):
        raise Invalid(f"{path} is not a curated page.", hint="Only a curated page can be superseded.")
    content_hash = digest(space.vault.read_bytes(path))[: proposal_page.SUPERSEDES_HASH_CHARS]
    return {"supersedes": links.to(path), "supersedes_hash": content_hash}


def _can_answer(same: Similar, request: Request, support: _Support) -> bool:
    """A page does not answer a proposal to replace it, and one project's page does not answer a global proposal."""
    if support.properties.get("supersedes") == links.to(same.entry.path):
        return False
    return not (request.is_global and same.entry.project)


def _has_all(page: Page, request: Request, triggers: Triggers) -> bool:
    """Whether a page that makes the claim also answers for its rule, and for its being personal.

    A waiting page never gains a rule, since the curator may have read it without one.
    """
    own = rule_page.triggers_of(page)
    tier = tiers.tier_of(page.path)
    if tier == tiers.REJECTED and not own:
        return True
    if triggers and not rule_page.are_same(own, rule_request.in_place_of(own, triggers, request)):
        return False
    if tier == "knowledge" and triggers and not reach.of_page(page).is_briefed:
        return False
    if not request.personal or personal.is_personal(page) or tier == tiers.REJECTED:
        return True
    return tier == "knowledge_draft" and _takes_support(page)


def _with_rule(
    space: Workspace, support: _Support, request: Request, triggers: Triggers, same: list[Similar]
) -> _Support:
    """The support of a new proposal, with its rule. It asks to replace a curated page that makes only this claim."""
    properties = dict(support.properties)
    wanted = reach.Reach(() if request.is_global else (support.project.name,), request.is_global)
    for page in (space.vault.read(each.entry.path) for each in same):
        is_replaced = tiers.is_curated(page.path) and "supersedes" not in properties
        if is_replaced and proposal_page.is_one_paragraph(page) and wanted.covers(space, reach.of_page(page)):
            properties |= _succession(space, page.path)
            triggers = rule_request.in_place_of(rule_page.triggers_of(page), triggers, request)
            space.remarks.append(f"{page.path} makes the claim already. If this is accepted, it replaces that page.")
        elif tiers.tier_of(page.path) != tiers.REJECTED:
            space.remarks.append(f"{page.path} makes the claim too, and stays as it is.")
    return replace(support, properties=properties | rule_page.properties(triggers))


def _create(space: Workspace, change: Change, claim: str, request: Request, support: _Support) -> Proposed:
    """Write a new proposal's page."""
    given_title = escape.plain(_redacted(space, request.title, request), _TITLE_CHARS)
    title = given_title or topic(claim) or "Proposal"
    quotation = support.quotation
    speaker = quotation.speaker if quotation else proposal_page.NONE
    properties = {
        "summary": claim_text.summary_of(claim),
        "kind": request.kind,
        "status": proposal_page.PENDING,
        **_scope_properties(request, support.project),
        "date": clock.today(),
        "evidence": speaker,
        "seen": 1,
        "proposed_by": space.actor.name,
        "sessions": [support.session] if support.session else None,
        "sources": [quotation.link] if quotation else None,
        **support.properties,
        claim_text.HASH: claim_text.hash_of(claim),
    }
    text = f"{frontmatter.render(properties)}# {escape.line(title)}\n\n{escape.block(claim)}\n"
    if quotation:
        text = proposal_page.with_quotation(text, quotation, "\n")
    name = filenames.slug(title) or "proposal"
    change.vouch(properties, quotation.block if quotation else "")
    path = change.create(f"{tiers.PROPOSALS}/{name}-{os.urandom(2).hex()}.md", text)
    return Proposed(CREATED, path, title, request.kind, evidence=speaker, seen=1)


def _scope_properties(request: Request, project: Scope) -> dict[str, object]:
    """The properties that say where a claim holds. A global claim's `origin` is where its cited files are."""
    if request.is_global:
        return {"scope": "global", "origin": project.name if request.files else None}
    return {"project": project.name, "project_id": project.id or None}


def _answer(space: Workspace, change: Change, same: Similar, support: _Support) -> Proposed:
    """Answer with the page that already makes the claim. If that page is waiting, it gains the new support."""
    page = claim_text.as_meant(space.vault.read(same.entry.path))
    answer = Proposed(
        outcome=CURATED,
        path=page.path,
        title=page.title,
        kind=page.get("kind") or "fact",
        evidence=proposal_page.evidence_of(page),
        seen=proposal_page.seen_of(page),
    )
    if same.entry.tier == tiers.REJECTED:
        answer.outcome = REJECTED
        answer.reason = page.get("reason") or None
    elif same.entry.tier == "knowledge_draft":
        answer.outcome = JOINED
        if _takes_support(page):
            _join(space, change, page, support, answer)
    return answer


def _takes_support(page: Page) -> bool:
    """A page that the curator has decided on stays as it reads now. A pitfall counts only what akw saw."""
    is_a_pitfall = found_page.stays_here(page) and not lesson_page.is_a_lesson(page)
    return not is_a_pitfall and not approval.decision_of(page)


def _join(space: Workspace, change: Change, page: Page, support: _Support, answer: Proposed) -> None:
    """Add a session and a quotation to a waiting proposal, and count them in `answer`."""
    changes = {key: value for key, value in support.properties.items() if not page.get_list(key)}
    if personal.KEY in support.properties:
        changes[personal.KEY] = True
    sessions = page.get_list("sessions")
    if support.session and not _is_counted(space, page, support.session):
        answer.seen += 1
        changes |= {"sessions": [*sessions, support.session], "seen": answer.seen}
    quotation = support.quotation
    sources = page.get_list("sources")
    if quotation and quotation.link not in sources:
        evidence_before = answer.evidence
        answer.evidence = proposal_page.stronger(evidence_before, quotation.speaker)
        if len(sources) < _MAX_QUOTATIONS or answer.evidence != evidence_before:
            change.vouch({"evidence": answer.evidence}, quotation.block)
            change.edit(page.path, partial(proposal_page.with_evidence, page, quotation))
    change.vouch(changes)
    change.set_properties(page.path, changes)


def _is_counted(space: Workspace, page: Page, session: str) -> bool:
    """Whether `seen` counts a session already. A draft that was not proposed counts its author without naming it."""
    sessions = page.get_list("sessions")
    if session in sessions:
        return True
    counts_its_author = proposal_page.seen_of(page) > len(sessions)
    return counts_its_author and session == authorship.creating_session(space.journal, page.path)
