"""What the block says of one page."""

from akw.base.text import clean
from akw.export import plain_text
from akw.export.block import Section
from akw.guidance import merged_claims
from akw.guidance.merged_claims import MergedClaims
from akw.markdown.page import Page
from akw.rules import rule_page
from akw.rules.triggers import BLOCK, NOTE, PAUSE
from akw.skills import words
from akw.vault import claim_text

_RULES = {BLOCK: "Do not {}.", PAUSE: "Stop and check this before you {}.", NOTE: "This applies when you {}."}


def of(written: Page, merged: MergedClaims | None = None) -> Section:
    """A page whole and in its newest wording. Where only its merged claims hold in the project, it is only those."""
    page = claim_text.as_meant(written)
    title = plain_text.line(" ".join(words.of_text(clean(page.title)).split())).strip() or "Untitled"
    if merged and merged.alone:
        _, claims = merged_claims.split(words.without_quotations(page.prose).split("\n"), merged.titles)
        return Section(title, _plain(*reversed(claims)))
    body = _plain(_own_summary(page), page.below_title)
    if body.rstrip(".") == title:
        body = ""
    return Section(title, "\n\n".join(filter(None, [_rule(page), body])))


def _plain(*parts: str) -> str:
    return plain_text.inert(words.of_text(clean("\n\n".join(parts))))


def _own_summary(page: Page) -> str:
    """The page's summary, if it adds anything."""
    summary = page.get("summary", "description")
    is_a_copy = summary == claim_text.summary_of(claim_text.first_claim(page))
    return "" if is_a_copy or summary in page.body or summary == page.title else summary


def _rule(page: Page) -> str:
    """A rule's trigger as a sentence, for an agent that no hook stops."""
    triggers = rule_page.triggers_of(page)
    if not triggers or rule_page.faults(page):
        return ""
    commands, paths, texts = (
        " or ".join(map(plain_text.code_span, values)) for values in (triggers.commands, triggers.paths, triggers.texts)
    )
    acts = [f"run {commands}"] if commands else []
    if texts:
        acts.append(f"write {texts} in {paths or 'a file'}")
    elif paths:
        acts.append(f"write to {paths}")
    return _RULES[triggers.action].format(" and ".join(acts))
