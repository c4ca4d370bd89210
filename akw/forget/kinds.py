"""Telling a draft by what it is, since a person may have moved or renamed it.

A page among the curated ones is never a draft: to put it there is to choose to keep it.
"""

from akw.base import clock, files
from akw.markdown.page import Page, Unreadable, parse_page
from akw.vault import session_page, tiers

_CURATED = (f"{tiers.KNOWLEDGE}/", "3_intelligences/")
_PROPOSALS = (f"{tiers.PROPOSALS}/", f"{tiers.REJECTIONS}/", f"{tiers.MERGED}/")


def may_be_draft(path: str) -> bool:
    """Whether a file is a page that is not curated, nor a sync's copy of a curated one."""
    return path.lower().endswith(".md") and not path.removeprefix(f"{tiers.CONFLICTS}/").startswith(_CURATED)


def is_in_own_folder(path: str) -> bool:
    """Whether a path is in the folders of drafts and work pages."""
    return path.startswith(("1_drafts/", f"{tiers.WORK}/"))


def is_session(page: Page) -> bool:
    """Whether a page is a session's draft, wherever it is."""
    if tiers.is_session(page.path):
        return True
    has_segment = bool(page.get("session_id", "group_id") and page.get("segment_start_at"))
    return may_be_draft(page.path) and (has_segment or session_page.is_captured(page))


def is_proposal(page: Page) -> bool:
    """Whether a page is a proposal, wherever it is."""
    if page.path.startswith(_PROPOSALS):
        return True
    return may_be_draft(page.path) and bool(page.get("evidence") and page.get("seen"))


def is_session_file(path: str, data: bytes | None) -> bool:
    """Whether a file with this content is a session's draft. None stands for a file that is not there."""
    return data is not None and (tiers.is_session(path) or bool(session_of(path, data)[0]))


def session_of(path: str, data: bytes | None) -> tuple[str, str]:
    """The session whose draft a file is, and when the draft starts. The session is "" for any other file."""
    nothing = "", ""
    if not data or not may_be_draft(path):
        return nothing
    text = files.decode(data).text
    if "session_id" not in text and "group_id" not in text:  # This spares reading most pages' properties.
        return nothing
    try:
        page = parse_page(path, text)
    except Unreadable:
        return nothing
    if not is_session(page):
        return nothing
    started = clock.normalise(page.get("segment_start_at")) or "0"  # With no time, it is older than any tombstone.
    return page.get("session_id", "group_id"), started
