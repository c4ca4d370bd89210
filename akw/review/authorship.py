"""Who wrote what a draft says, as far as this machine's history shows."""

from akw.journal import edits
from akw.journal.database import Database
from akw.markdown.page import Page, Unreadable, page_from_bytes
from akw.vault import approval, citations, claim_text, tiers
from akw.vault.store import digest
from akw.workspace import person_actor


class Authors:
    """The writes that history knows, by the content that they left. So a draft is still known once it is moved."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._writes: dict[str, list[edits.Edit]] = {}
        for edit in edits.listed(db):
            if edit.after_hash and not edit.moved_from:
                self._writes.setdefault(edit.after_hash, []).append(edit)

    def is_agents_decision(self, path: str, data: bytes) -> bool:
        """Whether the decision in these bytes comes from an agent's write.

        Later writes that only carried it along, such as the update of a link, do not make it a person's.
        """
        decision = _decision_in(path, data)
        versions = [data]
        seen = {digest(data)}
        while versions:
            for edit in self._writes.get(digest(versions.pop()), []):
                if edit.actor != person_actor().name:
                    return True
                before, _ = edits.contents(self._db, edit)
                if before and digest(before) not in seen and _decision_in(path, before) == decision:
                    seen.add(digest(before))
                    versions.append(before)
        return False


def creating_session(db: Database, path: str) -> str:
    """The session that created the page at this path, under any earlier name, or ""."""
    for edit in edits.listed(db):
        if edit.page_path == path and edit.moved_from:
            path = edit.moved_from
        elif edit.page_path == path and edit.action == "create":
            return edit.group_id or ""
    return ""


def as_reworded(db: Database, draft: Page) -> Page:
    """A draft in its newest wording. History knows the first wording, even if the page no longer shows it."""
    if tiers.tier_of(draft.path) in ("skill_draft", *tiers.SESSION_TIERS):
        return draft
    for edit in edits.listed(db, path=draft.path):
        if edit.action == "create":
            _, created = edits.contents(db, edit)
            proposed = claim_text.first_claim(page_from_bytes(draft.path, created)) if created else ""
            return claim_text.as_meant(draft, proposed)
    return claim_text.as_meant(draft)


def _decision_in(path: str, data: bytes) -> str:
    try:
        page = page_from_bytes(path, data)
        return (
            citations.STILL_TRUE
            if page.is_true(citations.STILL_TRUE) and tiers.is_curated(path)
            else approval.decision_of(page)
        )
    except Unreadable:
        return ""
