"""Keeping the claims that were merged into a page, when that page is replaced."""

from akw.base import clock
from akw.markdown import frontmatter
from akw.markdown.page import Page
from akw.pages import merged, move
from akw.review import claims, contradiction, destination, reach, statements
from akw.rules import rule_page
from akw.rules.triggers import Triggers
from akw.vault import claim_text, personal
from akw.vault.store import Change
from akw.workspace import Workspace


def keep_merged_claims(space: Workspace, change: Change, superseded: str, replacement: Page, home: str) -> None:
    """Give each claim a page of its own, unless the replacement, which is now in `home`, repeats or contradicts it.

    A personal replacement leaves the old page current for teammates, so they must not get its claims again.
    """
    is_personal = any(personal.is_personal(space.vault.read(path)) for path in (superseded, home))
    said = [each.text for each in statements.of_page(replacement)]
    for claim in merged.by_page(space.locations.vault, space.stores.scan().stamps).get(superseded, []):
        if claim.draft.body == replacement.body:
            continue
        if any(_settles(text, claim.section.paragraph) for text in said):
            space.remarks.append(f"It also replaces “{claim.section.title}”, which was merged into {superseded}.")
            continue
        head = claim.draft.text[: claim.draft.body_start]
        text = frontmatter.set_properties(head + claim.as_page, _own_properties(space, claim, is_personal))
        change.replace(claim.draft.path, text)
        target = destination.when_promoted(space, space.vault.read(claim.draft.path), "")
        move.move(space, change, {claim.draft.path: target}, action="promote")
        space.remarks.append(f"“{claim.section.title}” was merged into {superseded}. It is kept as {target}.")


def _settles(new: str, old: str) -> bool:
    return claims.says_all_of(new, old) or contradiction.contradict(new, old)


def _own_properties(space: Workspace, claim: merged.Merged, is_personal: bool) -> dict[str, object]:
    """The properties by which a claim holds where, for whom and for as long as it did."""
    properties: dict[str, object] = {
        "summary": claim_text.summary_of(claim.section.paragraph),
        claim_text.HASH: claim_text.hash_of(claim.section.paragraph),
        "expires": claim.page.get("expires") or None,
        "approved_at": clock.today(),
        "approved_by": space.approver,
    }
    if is_personal:
        properties[personal.KEY] = True
    properties |= rule_page.properties(Triggers([], [], []))  # A rule was the page's, and has ended with it.
    properties |= dict.fromkeys(("merged_into", "supersedes", "supersedes_hash"))
    held = reach.of_page(claim.page)
    if held.is_global:
        properties |= {"scope": "global", "project": None, "project_id": None}
    elif held.projects:
        properties |= {key: claim.page.properties.get(key) for key in ("project", "project_id", "scope")}
    return properties
