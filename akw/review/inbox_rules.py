"""The rule that a draft has, or that review offers for it, with what it would have matched."""

from dataclasses import replace

from akw.base.errors import Conflict
from akw.markdown.page import Page
from akw.review import authorship, lesson_page, pitfall_page, proposal_page, reach, rewording, rule_decision
from akw.review.decision import page_superseded_by
from akw.review.inbox_item import Item
from akw.rules import past_calls, rule_page, suggestion
from akw.rules.past_calls import Preview
from akw.rules.triggers import NOTE, Triggers
from akw.vault import tiers
from akw.workspace import Workspace

_LEAST_PROVEN = 2  # The sessions in which a pitfall's fix must have worked.
_MOST_MATCHES_A_SESSION = 10


def with_rule(space: Workspace, item: Item, chosen: Triggers | None = None, wording: str = "") -> Item:
    """An item with its `rule` and `offer`, and a warning if it would end a rule.

    What a person has `chosen` is offered in place of akw's own idea, which follows their `wording`.
    """
    if not item.is_a_draft or not space.vault.exists(item.path):
        return item
    proposed = _draft(space, item)
    page = rewording.reworded(space, proposed, wording)
    own = rule_page.triggers_of(page)
    is_outdated = bool(own) and _calls_for_another_rule(proposed, page)
    offered = chosen
    if not chosen and (is_outdated or not own) and takes_a_rule(item) and reach.of_page(page).is_briefed:
        offered = _suggested(page)
    if offered and rule_page.are_same(offered, own):
        offered = None
    replaced = page_superseded_by(space, page)
    ended = rule_decision.ended(space.vault.read(replaced), own) if replaced else []
    warnings = (*item.warnings, *(f"It supersedes another page. {sentence}" for sentence in ended))
    offer = preview(space, page, offered)
    if offer and not chosen and _is_thin(proposed, offer):
        offer = None
    return replace(item, rule=preview(space, page, own), offer=offer, warnings=warnings)


def warnings_on(space: Workspace, item: Item, wording: str) -> list[str]:
    """A sentence on a draft's own rule, if `wording` calls for another."""
    draft = _draft(space, item)
    own = rule_page.triggers_of(draft)
    if own and _calls_for_another_rule(draft, rewording.reworded(space, draft, wording)):
        return [f"Its rule was written for the earlier wording: it {own.describe()}."]
    return []


def check_fits(space: Workspace, item: Item, chosen: Triggers | None, wording: str, shown_wording: str) -> None:
    """Raise if accepting would start a rule that was shown beside a wording which called for another."""
    draft = _draft(space, item)
    if not (chosen or rule_page.triggers_of(draft)):
        return
    shown, wanted = (rewording.reworded(space, draft, each) for each in (shown_wording, wording))
    if _calls_for_another_rule(shown, wanted):
        raise Conflict("The rule on show was for the earlier wording.", hint="Nothing was decided. Look at it again.")


def takes_a_rule(item: Item) -> bool:
    return tiers.tier_of(item.path) == "knowledge_draft"


def preview(space: Workspace, page: Page, triggers: Triggers | None) -> Preview | None:
    """What a rule would have matched wherever a page holds."""
    if not triggers:
        return None
    names = list(reach.of_page(page).projects)
    if len(names) == 1:
        names = [page.get("project_id") or names[0]]  # Another project may have this one's name.
    return past_calls.preview(space.reader, triggers, names)


def _draft(space: Workspace, item: Item) -> Page:
    return lesson_page.without_turn(authorship.as_reworded(space.reader, space.vault.read(item.path)))


def _is_thin(draft: Page, offer: Preview) -> bool:
    """Whether a pitfall's fix is unproven, or its command mostly runs without meeting the error."""
    pitfall = pitfall_page.read(draft)
    if pitfall is None or not pitfall.sessions:
        return False
    return pitfall.worked_in < _LEAST_PROVEN or (offer.matched or 0) > _MOST_MATCHES_A_SESSION * pitfall.sessions


def _calls_for_another_rule(before: Page, after: Page) -> bool:
    """Whether a draft's wording called for a rule, and its new wording calls for another or for none."""
    old = _suggested(before) if before.text != after.text else None
    if not old:
        return False
    new = _suggested(after)
    return not (new and rule_page.are_same(old, new))


def _suggested(page: Page) -> Triggers | None:
    if page.get("kind") != "pitfall":
        return suggestion.for_claim(proposal_page.claim_of(page))
    triggers = suggestion.for_pitfall(page.body)
    if not triggers and proposal_page.evidence_of(page) != proposal_page.OBSERVED:
        triggers = suggestion.for_claim(proposal_page.claim_of(page))
    return Triggers(triggers.commands, triggers.paths, triggers.texts, NOTE) if triggers else None
