"""`akw propose`: one claim, checked against what was said, and joined with any other that makes it."""

import os
from dataclasses import dataclass, field
from functools import partial

from akw.base import clock
from akw.base.checkout import Checkout
from akw.base.errors import Invalid, NotFound
from akw.base.locations import is_inside
from akw.base.text import clean
from akw.capture.draft_text import topic
from akw.current_project import Scope, own_project, project_given, project_here, root_of
from akw.index.filter import PageFilter
from akw.index.index import Index
from akw.journal import append
from akw.markdown import escape, frontmatter, links
from akw.markdown.page import SUMMARY_CHARS
from akw.pages.find import find_page
from akw.redaction.redact import redact
from akw.review import claims, evidence, proposal_page, similar
from akw.review.evidence import Found
from akw.review.similar import Similar
from akw.search import refresh
from akw.vault import citations, filenames, tiers
from akw.vault.store import Change, digest
from akw.workspace import Workspace

CREATED, JOINED, CURATED, REJECTED = "created", "joined", "curated", "rejected"
MAX_CHARS = 2_000

_MAX_QUOTATIONS = 10


@dataclass(frozen=True)
class Request:
    claim: str
    title: str = ""
    kind: str = "fact"
    quote: str = ""
    files: tuple[str, ...] = ()
    supersedes: str = ""
    project: str = ""
    is_global: bool = False
    session: str = ""


@dataclass(frozen=True)
class Near:
    path: str
    claim: str
    tier: str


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


def propose_claim(space: Workspace, request: Request) -> Proposed:
    space.require_initialised()
    claim = " ".join(space.vault.redacted(clean(request.claim), request.session).split())
    _check(claim, request)
    with space.vault.change(f"Proposed: {topic(claim)}") as change, refresh.index_of_disk(space) as index:
        return _file(space, change, index, claim, request)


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


def _file(space: Workspace, change: Change, index: Index, claim: str, request: Request) -> Proposed:
    session, project = _origin(space, index, request)
    stated = _cited(space, project, request.files) | _superseded(space, request.supersedes)
    quote, found = space.vault.redacted(clean(request.quote), request.session), None
    if evidence.is_usable(quote):
        found = evidence.look_for(space, index, quote, project, session)
    if quote and not evidence.is_usable(quote):
        space.remarks.append("The quotation is too short to check, so it is no evidence.")
    elif quote and not found:
        space.remarks.append("The quotation is in no stored prompt or reply of this project, so it is no evidence.")
        stated |= {proposal_page.UNHEARD: escape.plain(quote, MAX_CHARS)} if space.own_segment() else {}
    # Ten sessions that quote one turn are one session's support.
    session = found.session_id if found and not request.session else session
    near = similar.similar(
        index, claim, similar.scope_of(space, "" if request.is_global else project.id or project.name)
    )
    same = [each for each in near if each.verdict == claims.SAME and _can_answer(each, request, stated)]
    if same:
        order = ("knowledge", tiers.REJECTED, "knowledge_draft")
        proposed = _answer(
            space, change, min(same, key=lambda each: order.index(each.entry.tier)), found, session, stated
        )
    else:
        proposed = _create(space, change, claim, request, project, found, session, stated)
    proposed.source = found.quotation.link if found else None
    differing = [each for each in near if each.verdict == claims.DIFFERS]
    proposed.similar = [Near(each.entry.path, each.claim, each.entry.tier) for each in differing[:5]]
    return proposed


def _can_answer(same: Similar, request: Request, stated: dict[str, object]) -> bool:
    """A page does not answer a proposal to replace it, nor one project's a proposal for all."""
    is_replaced = stated.get("supersedes") == links.to(same.entry.path)
    return not is_replaced and not (request.is_global and same.entry.project)


def _origin(space: Workspace, index: Index, request: Request) -> tuple[str, Scope]:
    """The session behind the proposal, and its project."""
    session, named = space.actor.group_id or "", request.project
    if request.session:
        session = request.session
        segment = append.latest_segment(space.reader, session)
        pages = index.entries(PageFilter(session=clean(session)))
        if not (segment or pages):
            raise NotFound(f"There is no session {clean(session)!r}.", hint="Search hits give session ids with --json.")
        named = named or (segment["project_id"] if segment else pages[0].project) or ""
    if named:
        return session, project_given(space, redact(clean(named)))
    if request.is_global:
        return session, project_here(space, register=True)
    return session, own_project(space, "give --project, --session or --global")


def _cited(space: Workspace, project: Scope, given: tuple[str, ...]) -> dict[str, object]:
    if not given:
        return {}
    root, paths = root_of(space, project.id or project.name) or Checkout(space.folder).top, []
    for path in given:
        places = (os.path.join(folder, os.path.expanduser(path)) for folder in (space.folder, root))
        full = next((place for place in places if os.path.isfile(place) and is_inside(place, root)), None)
        if full is None:
            raise NotFound(f"{clean(path)} is not a file in {root}.", hint="Give a file that the claim depends on.")
        paths.append(clean(os.path.relpath(os.path.realpath(full), os.path.realpath(root))).replace(os.sep, "/"))
    return {citations.FILES: (paths := list(dict.fromkeys(paths))), citations.HASHES: citations.noted(root, paths)}


def _superseded(space: Workspace, given: str) -> dict[str, object]:
    if not given:
        return {}
    path = find_page(space, given)
    if tiers.tier_of(path) not in tiers.CURATED:
        raise Invalid(f"{path} is not a curated page.", hint="Only a curated page can be superseded.")
    return {"supersedes": links.to(path), "supersedes_hash": digest(space.vault.read_bytes(path))[:12]}


def _create(
    space: Workspace,
    change: Change,
    claim: str,
    request: Request,
    project: Scope,
    found: Found | None,
    session: str,
    stated: dict[str, object],
) -> Proposed:
    title = escape.plain(space.vault.redacted(clean(request.title), request.session), 120) or topic(claim) or "Proposal"
    speaker = found.quotation.speaker if found else proposal_page.NONE
    scope = {"project": project.name, "project_id": project.id or None}
    properties = {
        "summary": escape.plain(claim, SUMMARY_CHARS),
        "kind": request.kind,
        "status": proposal_page.PENDING,
        **({"scope": "global", "origin": project.name if request.files else None} if request.is_global else scope),
        "date": clock.today(),
        "evidence": speaker,
        "seen": 1,
        "proposed_by": space.actor.name,
        "sessions": [session] if session else None,
        "sources": [found.quotation.link] if found else None,
    }
    text = f"{frontmatter.render(properties | stated)}# {escape.line(title)}\n\n{escape.block(claim)}\n"
    text = proposal_page.with_quotation(text, found.quotation, "\n") if found else text
    path = f"{tiers.PROPOSALS}/{filenames.slug(title) or 'proposal'}-{os.urandom(2).hex()}.md"
    return Proposed(CREATED, change.create(path, text), title, request.kind, speaker, 1)


def _answer(
    space: Workspace, change: Change, same: Similar, found: Found | None, session: str, stated: dict[str, object]
) -> Proposed:
    page = space.vault.read(same.entry.path)
    said, seen = proposal_page.evidence_of(page), proposal_page.seen_of(page)
    answer = Proposed(CURATED, page.path, page.title, page.get("kind") or "fact", said, seen)
    if same.entry.tier == tiers.REJECTED:
        answer.outcome, answer.reason = REJECTED, page.get("reason") or None
    elif same.entry.tier == "knowledge_draft":
        answer.outcome, known, sources = JOINED, page.get_list("sessions"), page.get_list("sources")
        changes = {key: value for key, value in stated.items() if not page.get_list(key)}
        if session and session not in known:
            answer.seen += 1
            changes |= {"sessions": [*known, session], "seen": answer.seen}
        if found and found.quotation.link not in sources:
            answer.evidence = max(said, found.quotation.speaker, key=proposal_page.STRENGTH.__getitem__)
            if len(sources) < _MAX_QUOTATIONS or answer.evidence != said:
                change.edit(page.path, partial(proposal_page.with_evidence, page, found.quotation))
        change.set_properties(page.path, changes)
    return answer
