"""Giving a draft the wording that the curator typed in review. A skill's claim is its description."""

from functools import partial

from akw.base.errors import Invalid
from akw.base.text import clean
from akw.markdown import frontmatter
from akw.markdown.page import Page, parse_page
from akw.review import proposal_page, skill_draft
from akw.vault import claim_text
from akw.vault.store import Change
from akw.workspace import Workspace

MAX_CHARS = 5_000

_DESCRIPTION = "description"


def claim_of(draft: Page) -> str:
    """The words of a draft that the curator may change."""
    if skill_draft.is_written_as_one(draft):
        return draft.get(_DESCRIPTION) or draft.summary
    return proposal_page.claim_of(draft)


def reworded(space: Workspace, draft: Page, wording: str) -> Page:
    """The draft with this claim, and a title and summary to match. Nothing is written. No wording changes nothing."""
    words = clean(wording).split()
    if not words or words == claim_of(draft).split():
        return draft
    claim = space.vault.vetted(" ".join(words), where="the wording")
    if len(claim) > MAX_CHARS:
        raise Invalid(f"A wording has a limit of {MAX_CHARS:,} characters.", hint="Put the rest on the page itself.")
    if skill_draft.is_written_as_one(draft):
        return parse_page(draft.path, frontmatter.set_properties(draft.text, {_DESCRIPTION: claim}))
    is_named_for_an_error = proposal_page.evidence_of(draft) == proposal_page.OBSERVED
    meant = claim_text.with_claim(draft, claim, keeps_title=is_named_for_an_error)
    return parse_page(draft.path, proposal_page.with_wording(meant, draft.text, "\n"))


def save(space: Workspace, change: Change, draft: Page) -> None:
    """Write a reworded draft's one wording into its file."""
    if draft.text == space.vault.read(draft.path).text:
        return
    if skill_draft.is_written_as_one(draft):
        change.set_properties(draft.path, {_DESCRIPTION: draft.get(_DESCRIPTION)})
    else:
        change.edit(draft.path, partial(proposal_page.with_wording, draft))
