"""The curator's decision on a draft: promote it, merge it into a page, or reject it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from akw.base import clock
from akw.base.errors import Conflict, Refused
from akw.base.text import clean
from akw.current_project import root_of
from akw.markdown import canvas, frontmatter, links
from akw.markdown.page import Page, parse_page
from akw.pages import archive, move
from akw.pages.find import find_page
from akw.pages.link_map import LinkMap
from akw.review import (
    authorship,
    destination,
    inbox_conflicts,
    lesson_page,
    proposal_page,
    reach,
    replacement,
    rewording,
    rule_decision,
    scoping,
    similar,
    skill_draft,
)
from akw.rules import rule_page
from akw.rules.triggers import Triggers
from akw.search import refresh
from akw.vault import citations, claim_text, filenames, found_page, personal, tiers
from akw.vault.neighbours import Neighbours
from akw.vault.scan import scan
from akw.vault.store import digest
from akw.workspace import Workspace


@dataclass(frozen=True)
class Decided:
    """What was done with a draft."""

    action: str
    """One of promoted, merged and rejected."""
    source: str
    path: str
    superseded: str | None = None
    reason: str | None = None
    rules: list[str] = field(default_factory=list)
    """A sentence on each rule that this started or ended."""


@dataclass(frozen=True)
class Placement:
    """Where the curator wants a draft, if not where it would go by itself."""

    to: str = ""
    project: str = ""
    is_global: bool = False
    supersedes: str = ""
    everywhere: bool = False
    """Whether it is to hold wherever the page that it supersedes did."""
    personal: bool = False
    shared: bool = False
    """Whether a draft that is personal is to be so no longer."""
    rule: Triggers | None = None
    """The rule that it is to have, in place of its own."""


AS_PROPOSED = Placement()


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


def plan(space: Workspace, path: str, placement: Placement = AS_PROPOSED, *, wording: str = "") -> Promotion:
    """Work out what promoting a draft would do, and change nothing. `wording` is its claim as the curator wants it."""
    draft = rewording.reworded(space, _waiting_draft(space, path), wording)
    moves = destination.moves(space, draft, destination.when_promoted(space, draft, placement.to))
    properties = _approval(space, draft)
    if placement.rule:
        properties |= rule_page.properties(placement.rule)
    if placement.is_global:
        properties |= scoping.everywhere(space, draft)
    elif tiers.tier_of(moves[draft.path]) == "knowledge":
        properties |= scoping.in_project(space, draft, placement.project)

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
            properties |= scoping.widened(space, _with_properties(draft, properties), reach.of_page(old))
        loss = reach.lost_by_replacing(space, old, reach.of_page(_with_properties(draft, properties)))
    properties |= _audience(placement)
    promoted = _with_properties(draft, properties)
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
        _try_edit(space, planned.draft.path, planned.properties)
        if planned.superseded:
            _try_edit(space, planned.superseded, succession)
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
    draft = rewording.reworded(space, _waiting_draft(space, path), wording)
    target = find_page(space, into)
    destination.check_curated(target)
    skill_draft.check_merge(target)
    page = space.vault.read(target)
    if page.is_drawing:
        raise Refused(f"{target} is a drawing, which must end with its JSON.", hint="Merge into another page.")
    superseded = page_superseded_by(space, draft)
    if placement.is_global:
        scope = scoping.everywhere(space, draft)
    else:
        scope = scoping.in_project(space, draft, placement.project) if placement.project or not draft.is_global else {}
    scope |= _audience(placement)
    scoped = _with_properties(draft, scope)
    _check_merge(space, scoped, page, superseded, force=force)
    if placement.rule:
        scoped = _with_properties(scoped, rule_page.properties(placement.rule))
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
        _try_edit(space, draft.path, {"status": proposal_page.ACCEPTED})
        if planned.superseded:
            _try_edit(space, planned.superseded, succession)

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


def reject(space: Workspace, path: str, reason: str = "", *, batch: LinkMap | None = None) -> Decided:
    """Turn a draft down. Its page is kept with the reason, so that the same claim is not queued again."""
    space.actor.require_curator("reject a draft")
    if conflict := inbox_conflicts.named(space, path):
        inbox_conflicts.reject(space, conflict, reason)
        return Decided("rejected", conflict.path, conflict.id)
    reason = " ".join(space.vault.vetted(clean(reason), where="the reason").split())
    with space.vault.change(f"Rejected {clean(path)}") as change:
        draft = _waiting_draft(space, path)
        decision = {
            "status": proposal_page.REJECTED,
            "reason": reason or draft.get("reason") or None,
            "rejected_at": clock.today(),
        }
        _try_edit(space, draft.path, decision)
        if tiers.tier_of(draft.path) == "session_draft":
            target = archive.archive(space, draft.path).target
        else:
            target = destination.when_rejected(space, draft)
            move.move(space, change, destination.moves(space, draft, target), action="reject", known=batch)
        change.set_properties(target, decision)
    return Decided("rejected", draft.path, target, reason=decision["reason"])


def _waiting_draft(space: Workspace, given: str) -> Page:
    """Read the draft that `given` names, in its newest wording. One that was rejected can be decided on again."""
    path = find_page(space, given)
    inbox_conflicts.refuse_if_forgotten(space, path)
    if path.startswith(tiers.WORK + "/"):
        raise Refused(f"{path} is part of a plan.", hint="Use `akw plan approve`, `akw ledger lock` or `akw review`.")
    if path.endswith(canvas.ENDING):
        raise Refused(f"{path} is a canvas, which cannot record a decision.", hint="Move it in Obsidian.")
    if filenames.is_conflict_copy(path):
        raise Refused(
            f"{path} is a sync's copy of another page.", hint="Settle it in `akw review`, or merge it by hand."
        )
    is_archived = path.startswith(tiers.ARCHIVE) and tiers.tier_of(path) != tiers.REJECTED
    if is_archived or not path.startswith("1_drafts/"):
        raise Refused(f"{path} is not a waiting draft.", hint="`akw review` lists those.")
    page = lesson_page.without_turn(space.vault.read(path))
    meant = authorship.as_reworded(space.reader, page)
    if meant is page:
        return page
    return parse_page(path, proposal_page.with_wording(meant, page.text, "\n"))


def _audience(placement: Placement) -> dict[str, object]:
    """The property that makes a page personal or shared, if the curator has chosen."""
    if placement.personal:
        return {personal.KEY: True}
    return {personal.KEY: None} if placement.shared else {}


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


def _with_properties(draft: Page, properties: Mapping[str, object]) -> Page:
    return parse_page(draft.path, frontmatter.set_properties(draft.text, properties))


def _try_edit(space: Workspace, path: str, properties: Mapping[str, object]) -> None:
    """Raise now if these properties could not be set, before any page has been moved or changed."""
    decoded = space.vault.read_to_edit(path)
    frontmatter.set_properties(decoded.text, properties, decoded.newline)


def _with_draft(space: Workspace, draft: Page, target: Page, text: str, newline: str) -> str:
    """The target's text with the draft as its last section, and with the draft's sources and cited files."""
    line_end = "" if text.endswith(("\n", "\r")) else "\n"
    text += f"{line_end}\n{_as_section(draft)}\n".replace("\n", newline)
    added = {
        "sources": draft.get_list("sources"),
        citations.FILES: draft.get_list(citations.FILES),
        citations.HASHES: _cited_hashes(space, draft),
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


def _approval(space: Workspace, draft: Page) -> dict[str, object]:
    """The properties that record who approved a draft. None removes a property that only a draft has."""
    properties: dict[str, object] = {
        "status": proposal_page.ACCEPTED,
        "approved_at": clock.today(),
        "approved_by": space.approver,
        "promoted_from": draft.path,
    }
    if hashes := _cited_hashes(space, draft):
        properties[citations.HASHES] = hashes
    if draft.get(claim_text.HASH):
        properties[claim_text.HASH] = claim_text.hash_of(claim_text.first_claim(draft))
    properties |= {proposal_page.UNHEARD: None, citations.STILL_TRUE: None, found_page.ALSO_QUOTED: None}
    return properties | {"supersedes_hash": None, "reason": None, "rejected_at": None, found_page.SEAL: None}


def _cited_hashes(space: Workspace, draft: Page) -> list[str]:
    """The hashes of the files that a draft cites, as those files are now."""
    cited = draft.get_list(citations.FILES)
    if not cited:
        return []
    root = root_of(space, draft.get("project_id", "project", "origin"))
    return citations.hash_lines(root, cited)


def page_superseded_by(space: Workspace, draft: Page) -> str | None:
    """The knowledge page that a draft asks to replace, if it exists."""
    target = links.target_of(draft.get("supersedes"))
    if not target:
        return None
    path = target.removesuffix(".md") + ".md"
    if tiers.tier_of(path) != "knowledge":  # Obsidian has rewritten the link in its own way.
        root = space.locations.vault
        path = Neighbours(root).resolver_among(scan(root, tiers.KNOWLEDGE).stamps).resolve(target, draft.path) or ""
    if tiers.tier_of(path) == "knowledge" and space.vault.exists(path):
        return path
    return None


def _changed_since_proposed(space: Workspace, superseded: str, draft: Page) -> bool:
    hash_then = draft.get("supersedes_hash")
    if not hash_then:
        return False
    hash_now = digest(space.vault.read_bytes(superseded))[: proposal_page.SUPERSEDES_HASH_CHARS]
    return hash_now != hash_then


def _warn_of_opposites(space: Workspace, planned: Promotion) -> None:
    """Add a remark for each curated page that the draft may contradict, and does not replace."""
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
