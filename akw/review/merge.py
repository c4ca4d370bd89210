"""Merging a draft into a curated page."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from akw.base import clock
from akw.base.errors import Conflict, Refused
from akw.base.text import clean
from akw.markdown import frontmatter, links
from akw.markdown.page import Page, parse_page
from akw.pages import move
from akw.pages.find import find_page
from akw.review import (
    destination,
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
from akw.vault import citations, claim_text, personal
from akw.workspace import Workspace


@dataclass(frozen=True)
class Merger:
    """What merging a draft into a page would do."""

    draft: Page
    result: Page
    """The page once it has taken the draft in."""
    scope: Mapping[str, object]
    """The properties that say where, and for whom, the claim holds."""
    rule: Mapping[str, object]
    """The properties of the page's new rule, if it gets one."""
    superseded: str | None
    rules: list[str]
    """A sentence on each rule that it would start or end."""


def plan_merge(
    space: Workspace,
    path: str,
    into: str,
    placement: Placement = AS_PROPOSED,
    *,
    wording: str = "",
    force: bool = False,
) -> Merger:
    """Work out what merging a draft into a curated page would do, and change nothing.

    Without `force`, it is refused if some project would not get the claim there, or would lose a page by it,
    or if the page contradicts the claim.
    """
    draft = rewording.reworded(space, waiting_draft(space, path), wording)
    target = find_page(space, into)
    destination.check_curated(target)
    skill_draft.check_merge(target)
    page = space.vault.read(target)
    if page.is_drawing:
        raise Refused(f"{target} is a drawing, which must end with its JSON.", hint="Merge into another page.")
    superseded = page_superseded_by(space, draft)
    if placement.is_global:
        scope = scope_choice.everywhere(space, draft)
    else:
        scope = (
            scope_choice.in_project(space, draft, placement.project) if placement.project or not draft.is_global else {}
        )
    scope |= audience(placement)
    scoped = with_properties(draft, scope)
    _check_merge(space, scoped, page, superseded, force=force)
    if placement.rule:
        scoped = with_properties(scoped, rule_page.properties(placement.rule))
    triggers = rule_decision.merged(space, scoped, page, force=force)
    rule = rule_page.properties(triggers) if triggers else {}

    decoded = space.vault.read_to_edit(target)
    text = _with_draft(space, draft, page, decoded.text, decoded.newline)
    result = parse_page(target, frontmatter.set_properties(text, rule, decoded.newline))
    rules = rule_decision.in_force(result) if triggers else []
    if superseded == target:
        superseded = None  # It takes the claim in, so it stays current.
    if superseded:
        rules += rule_decision.ended(space.vault.read(superseded), rule_page.triggers_of(result))
    return Merger(draft, result, scope, rule, superseded, rules)


def merge(
    space: Workspace,
    path: str,
    into: str,
    placement: Placement = AS_PROPOSED,
    *,
    wording: str = "",
    force: bool = False,
) -> Decided:
    """Add a draft to the end of a curated page, as that page is now. `plan_merge` says when that is refused."""
    space.actor.require_curator("promote a draft")
    with space.vault.change(f"Merged {clean(path)}") as change:
        planned = plan_merge(space, path, into, placement, wording=wording, force=force)
        draft = planned.draft
        target = planned.result.path
        succession = {"superseded_by": links.to(target)}

        # Every edit is tried first, so that a refusal leaves nothing half done.
        try_edit(space, draft.path, {"status": proposal_page.ACCEPTED})
        if planned.superseded:
            try_edit(space, planned.superseded, succession)

        kept = destination.when_merged(space, draft)
        rewording.save(space, change, draft)
        move.relink_for_merge(space, change, {draft.path: target})
        change.edit(target, partial(_with_draft, space, draft, space.vault.read(target)))
        change.set_properties(target, planned.rule)
        change.move(draft.path, kept, action="merge")
        change.set_properties(
            kept, {"status": proposal_page.ACCEPTED, "merged_into": links.to(target), **planned.scope}
        )
        if planned.superseded:
            change.set_properties(planned.superseded, succession)
            replacement.keep_merged_claims(space, change, planned.superseded, draft, target)
    rule_decision.warn_if_excluded(space, target)
    return Decided("merged", draft.path, target, planned.superseded, rules=planned.rules)


def _check_merge(space: Workspace, draft: Page, target: Page, superseded: str | None, *, force: bool) -> None:
    """Raise if a merge would lose something, or with `force` only say so. Remark on any other change of reach."""
    claim = reach.of_page(draft)
    loss = reach.lost_by_merging(space, claim, target)
    if not loss and superseded and superseded != target.path:
        held = reach.of_page(target)
        loss = reach.lost_by_replacing(space, space.vault.read(superseded), held if held.is_briefed else claim)
    if not loss and personal.is_personal(draft) and not personal.is_personal(target):
        loss = f"The claim is personal, and {target.path} is shared."
    if personal.is_personal(target) and not personal.is_personal(draft):
        space.remarks.append(f"The claim is now personal, as {target.path} is.")
    if loss and not force:
        raise Conflict(loss, hint="Accept it as a page of its own, or merge it with `akw promote --into … --force`.")
    if opposite := similar.contradicted_in(target, draft):
        warning = f"{target.path} says otherwise: “{opposite}”"
        if not force:
            hint = f"Replace that page with `akw promote --supersedes {target.path}`, or edit it. --force keeps both."
            raise Conflict(warning, hint=hint)
        space.remarks.append(warning)
    space.remarks += [loss] if loss else reach.changed_by_merging(space, claim, target)


def _with_draft(space: Workspace, draft: Page, target: Page, text: str, newline: str) -> str:
    """The target's text with the draft as its last section, and with the draft's sources and cited files."""
    line_end = "" if text.endswith(("\n", "\r")) else "\n"
    text += f"{line_end}\n{_as_section(draft)}\n".replace("\n", newline)
    added = {
        "sources": draft.get_list("sources"),
        citations.FILES: draft.get_list(citations.FILES),
        citations.HASHES: cited_hashes(space, draft),
        claim_text.HEADING_HASHES: claim_text.heading_hashes(_as_section(draft)),
    }
    changes: dict[str, object] = {}
    for key, values in added.items():
        if values:
            changes[key] = list(dict.fromkeys(target.get_list(key) + values))
    changes["updated"] = clock.today()
    return frontmatter.set_properties(text, changes, newline)


def _as_section(draft: Page) -> str:
    """A draft's body, with its title and its evidence heading one level lower."""
    body = draft.prose.strip("\n")
    body = f"#{body}" if body.startswith("# ") else f"## {draft.title}\n\n{body}"
    return body.replace(f"\n{proposal_page.EVIDENCE}\n", f"\n#{proposal_page.EVIDENCE}\n")
