"""The curator's decision on a draft: promote it or reject it. `merge.py` has the third choice."""

from collections.abc import Mapping
from dataclasses import dataclass

from akw.base import clock
from akw.base.errors import Conflict
from akw.base.text import clean
from akw.markdown import frontmatter, links
from akw.markdown.page import Page, parse_page
from akw.pages import archive, move
from akw.pages.find import find_page
from akw.pages.link_map import LinkMap
from akw.review import (
    destination,
    inbox_conflicts,
    pitfall_page,
    proposal_page,
    reach,
    replacement,
    rewording,
    rule_decision,
    scope_choice,
    similar,
    skill_draft,
)
from akw.review.decision import (
    AS_PROPOSED,
    Decided,
    Placement,
    audience,
    cited_hashes,
    page_superseded_by,
    try_edit,
    waiting_draft,
    with_properties,
)
from akw.rules import rule_page
from akw.search import refresh
from akw.vault import citations, claim_text, found_page, personal, tiers
from akw.vault.store import digest
from akw.workspace import Workspace


@dataclass(frozen=True)
class Promotion:
    """What promoting a draft would do."""

    draft: Page
    moves: dict[str, str]
    """The new path of each file that would move."""
    properties: Mapping[str, object]
    superseded: str | None
    superseded_changed: bool
    """Whether the page that it replaces was edited after the proposal was made."""
    loss: str
    """A sentence on the projects that would lose the page that it replaces, or ""."""
    started: list[str]
    """A sentence on the rule that it would start, if any."""
    ended: list[str]
    """A sentence on the rule that it would end, if any."""

    @property
    def target(self) -> str:
        return self.moves[self.draft.path]

    @property
    def result(self) -> Page:
        """The curated page that it would make."""
        text = frontmatter.set_properties(self.draft.text, self.properties)
        if skill_draft.is_skill(self.target):
            text = skill_draft.as_skill(self.draft, self.target, text, "\n")
        return parse_page(self.target, text)


def plan(space: Workspace, path: str, placement: Placement = AS_PROPOSED, *, wording: str = "") -> Promotion:
    """Work out what promoting a draft would do, and change nothing. `wording` is its claim as the curator wants it."""
    draft = rewording.reworded(space, waiting_draft(space, path), wording)
    moves = destination.moves(space, draft, destination.when_promoted(space, draft, placement.to))
    properties = _approval(space, draft)
    if placement.rule:
        properties |= rule_page.properties(placement.rule)
    if placement.is_global:
        properties |= scope_choice.everywhere(space, draft)
    elif tiers.tier_of(moves[draft.path]) == "knowledge":
        properties |= scope_choice.in_project(space, draft, placement.project)

    superseded: str | None
    if placement.supersedes:
        superseded = find_page(space, placement.supersedes)
        destination.check_curated(superseded)
        properties["supersedes"] = links.to(superseded)
        superseded_changed = False
    else:
        superseded = page_superseded_by(space, draft)
        superseded_changed = superseded is not None and _changed_since_proposed(space, superseded, draft)

    skill_draft.check(draft, moves[draft.path], superseded)
    if skill_draft.is_skill(moves[draft.path]):
        properties = {}  # A skill may have only the properties that its format names.
    loss = ""
    ended = []
    if superseded and properties:
        old = space.vault.read(superseded)
        ended = rule_decision.ended(old, placement.rule or rule_page.triggers_of(draft))
        if personal.is_personal(old) and not draft.get(personal.KEY):
            properties[personal.KEY] = True
        if placement.everywhere:
            properties |= scope_choice.widened(space, with_properties(draft, properties), reach.of_page(old))
        loss = reach.lost_by_replacing(space, old, reach.of_page(with_properties(draft, properties)))
    properties |= audience(placement)
    promoted = with_properties(draft, properties)
    rule_decision.check(promoted, moves[draft.path])
    rule_decision.check_carried(space, [path for path in moves if path != draft.path])
    started = rule_decision.in_force(promoted)
    return Promotion(draft, moves, properties, superseded, superseded_changed, loss, started, ended)


def promote(
    space: Workspace,
    path: str,
    placement: Placement = AS_PROPOSED,
    *,
    wording: str = "",
    force: bool = False,
    was_shown: bool = False,
    batch: LinkMap | None = None,
) -> Decided:
    """Make a draft a curated page. If `path` names a sync's conflict, use that version of its page.

    `force` allows it to take the page that it supersedes from other projects.
    `force` or `was_shown` allows it to supersede a page that was edited after the proposal was made.
    `batch` is for one of many decisions: they share that map, and pages that say the opposite are not looked for.
    """
    space.actor.require_curator("promote a draft")
    if conflict := inbox_conflicts.named(space, path):
        inbox_conflicts.accept(space, conflict)
        return Decided("promoted", conflict.path, conflict.id)
    with space.vault.change(f"Promoted {clean(path)}") as change:
        planned = plan(space, path, placement, wording=wording)
        if not batch:
            _warn_of_opposites(space, planned)
        if planned.superseded_changed and not (force or was_shown):
            raise Conflict(
                f"{planned.superseded}, which this would supersede, was edited after it was proposed.",
                hint="Read it first. Then promote with --force, or add to it with --into.",
            )
        if planned.loss and not force:
            raise reach.Narrowed(
                planned.loss, hint="Replace it in them all with --everywhere, or take it from the rest with --force."
            )
        if planned.loss:
            space.remarks.append(planned.loss)
        succession = {"superseded_by": links.to(planned.target)}
        if planned.properties.get(personal.KEY) and not placement.personal:
            space.remarks.append(f"It is personal, as {planned.superseded} was.")
        try_edit(space, planned.draft.path, planned.properties)
        if planned.superseded:
            try_edit(space, planned.superseded, succession)
        rewording.save(space, change, planned.draft)
        move.move(space, change, planned.moves, action="promote", known=batch)
        change.set_properties(planned.target, planned.properties)
        rule_decision.warn_if_excluded(space, planned.target)
        skill_draft.finish(space, change, planned.draft, planned.target)
        if planned.superseded:
            change.set_properties(planned.superseded, succession)
            if batch:
                batch.note_links(planned.superseded)
            replacement.keep_merged_claims(space, change, planned.superseded, planned.draft, planned.target)
    rules = planned.started + planned.ended
    return Decided("promoted", planned.draft.path, planned.target, planned.superseded, rules=rules)


def reject(space: Workspace, path: str, reason: str = "", *, batch: LinkMap | None = None) -> Decided:
    """Turn a draft down. Its page is kept with the reason, so that the same claim is not queued again."""
    space.actor.require_curator("reject a draft")
    if conflict := inbox_conflicts.named(space, path):
        inbox_conflicts.reject(space, conflict, reason)
        return Decided("rejected", conflict.path, conflict.id)
    reason = " ".join(space.vault.vetted(clean(reason), where="the reason").split())
    with space.vault.change(f"Rejected {clean(path)}") as change:
        draft = waiting_draft(space, path)
        decision = {
            "status": proposal_page.REJECTED,
            "reason": reason or draft.get("reason") or None,
            "rejected_at": clock.today(),
        }
        try_edit(space, draft.path, decision)
        if tiers.tier_of(draft.path) == "session_draft":
            target = archive.archive(space, draft.path).target
        else:
            target = destination.when_rejected(space, draft)
            move.move(space, change, destination.moves(space, draft, target), action="reject", known=batch)
        change.set_properties(target, decision)
    return Decided("rejected", draft.path, target, reason=decision["reason"])


def _approval(space: Workspace, draft: Page) -> dict[str, object]:
    """The properties that record who approved a draft. None removes a property that only a draft has."""
    properties: dict[str, object] = {
        "status": proposal_page.ACCEPTED,
        "approved_at": clock.today(),
        "approved_by": space.approver,
        "promoted_from": draft.path,
    }
    if hashes := cited_hashes(space, draft):
        properties[citations.HASHES] = hashes
    if draft.get(claim_text.HASH):
        properties[claim_text.HASH] = claim_text.hash_of(claim_text.first_claim(draft))
    properties |= {proposal_page.UNHEARD: None, citations.STILL_TRUE: None, found_page.ALSO_QUOTED: None}
    return properties | {"supersedes_hash": None, "reason": None, "rejected_at": None, found_page.SEAL: None}


def _changed_since_proposed(space: Workspace, superseded: str, draft: Page) -> bool:
    hash_then = draft.get("supersedes_hash")
    if not hash_then:
        return False
    hash_now = digest(space.vault.read_bytes(superseded))[: proposal_page.SUPERSEDES_HASH_CHARS]
    return hash_now != hash_then


def _warn_of_opposites(space: Workspace, planned: Promotion) -> None:
    """Add a remark for each curated page that the draft may contradict, and does not replace."""
    pitfall = pitfall_page.read(planned.draft)
    if pitfall and pitfall.sessions:
        return
    claim = proposal_page.claim_of(planned.draft)
    scope = similar.scope_of(space, planned.draft.get("project_id", "project"))
    with refresh.index_of_disk(space) as index:
        alike = similar.similar(index, claim, scope, without=planned.draft.path)
    for path in similar.opposed(alike, claim):
        if path != planned.superseded:
            space.remarks.append(
                f"It may say the opposite of {path}. "
                "To replace that, run `akw memory undo` and promote with --supersedes."
            )
