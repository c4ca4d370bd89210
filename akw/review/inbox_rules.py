"""The rule that a draft has, or that review offers for it, with what it would have matched."""

from dataclasses import replace

from akw.markdown.page import Page
from akw.review import authorship, lesson_page, promote, proposal_page, reach, rule_decision
from akw.review.inbox_item import Item
from akw.rules import past_calls, rule_page, suggestion
from akw.rules.past_calls import Preview
from akw.rules.triggers import NOTE, Triggers
from akw.vault import tiers
from akw.workspace import Workspace


def with_rule(space: Workspace, item: Item, chosen: Triggers | None = None) -> Item:
    """An item with its `rule` and `offer`, and a warning if it would end a rule.

    What a person has `chosen` is offered in place of akw's own idea.
    """
    if not item.is_a_draft or not space.vault.exists(item.path):
        return item
    page = lesson_page.without_turn(authorship.as_reworded(space.reader, space.vault.read(item.path)))
    own = rule_page.triggers_of(page)
    offered = None if chosen and rule_page.are_same(chosen, own) else chosen
    if not chosen and not own and takes_a_rule(item) and reach.of_page(page).is_briefed:
        offered = _suggested(page)
    replaced = promote.page_superseded_by(space, page)
    ended = rule_decision.ended(space.vault.read(replaced), own) if replaced else []
    warnings = (*item.warnings, *(f"It supersedes another page. {sentence}" for sentence in ended))
    return replace(item, rule=preview(space, page, own), offer=preview(space, page, offered), warnings=warnings)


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


def _suggested(page: Page) -> Triggers | None:
    if page.get("kind") != "pitfall":
        return suggestion.for_claim(proposal_page.claim_of(page))
    triggers = suggestion.for_pitfall(page.body)
    if not triggers and proposal_page.evidence_of(page) != proposal_page.OBSERVED:
        triggers = suggestion.for_claim(proposal_page.claim_of(page))
    return Triggers(triggers.commands, triggers.paths, triggers.texts, NOTE) if triggers else None
