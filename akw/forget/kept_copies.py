"""The copies that history keeps of deleted drafts, which must go when their session is forgotten or purged."""

import itertools

from akw.base import clock, files
from akw.journal import edits, erase
from akw.journal.database import Database
from akw.markdown.page import Unreadable, parse_page
from akw.pages import archive
from akw.vault import tiers, tombstones
from akw.vault.store import Vault
from akw.vault.tombstones import Tombstones


def purged_page_entry(path: str) -> str:
    """A tombstone's line for a purged page: a stretch of all time, under the page's name in place of a session's id."""
    return f"{tombstones.key(archive.draft_name(path))} 0 {tombstones.FOR_EVER}"


def is_erased(known: Tombstones, path: str, data: bytes) -> bool:
    """Whether a file is a draft that was purged, or that holds or quotes a forgotten session."""
    if not (known.sessions or known.stretches) or not path.endswith(".md") or tiers.tier_of(path) in tiers.CURATED:
        return False
    if tiers.is_session(path) and known.purged(archive.draft_name(path), "0"):
        return True
    try:
        page = parse_page(path, files.decode(data).text)
    except Unreadable:
        return False
    if any(map(known.until, page.get_list("sessions"))):
        return True
    session_id = page.get("session_id", "group_id")
    started = clock.normalise(page.get("segment_start_at")) or ("0" if tiers.is_session(path) else "")
    if not session_id or not started:
        return False
    return started <= known.until(session_id) or known.purged(session_id, started)


def erase_all(db: Database, vault: Vault, known: Tombstones) -> None:
    """Drop from history each draft that the tombstones cover and that was deleted, by akw or by hand."""
    gone = ((path, data) for path, data in erase.versions(db) if b"sessions" in data and not vault.exists(path))
    paths = {path for path, data in itertools.chain(edits.deleted_drafts(db), gone) if is_erased(known, path, data)}
    for path in paths:
        erase.erase_history(db, path, rows_too=True)
    if paths:
        erase.flush(db)
