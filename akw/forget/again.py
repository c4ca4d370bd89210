"""Forgetting again what an older copy of the vault has brought back."""

import json
from collections.abc import Iterable

from akw.base import clock
from akw.capture import rollback
from akw.forget import kept_copies, kinds, wipe
from akw.forget.sessions import erase_sessions
from akw.forget.text import erase_hashed
from akw.journal import drafts, erase, notes, sessions
from akw.markdown.page import Page, load_pages
from akw.pages import archive
from akw.vault import tombstones
from akw.vault.scan import scan
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace


def undone(space: Workspace) -> Tombstones:
    """What was forgotten or purged, and may be back in the vault. It writes nothing."""
    return tombstones.from_files(rollback.undone_tombstones(space.reader, space.locations.vault).values())


def carry_out(space: Workspace) -> int:
    """Put the lost tombstones back, and remove once more what they stand for. Returns how many they were."""
    db = space.journal
    rollback.keep_tombstones(db, space.vault)
    copies = rollback.undone_tombstones(db, space.vault.root)
    if not copies:
        return 0
    known = tombstones.from_files(copies.values())
    if known.stretches:
        _purge(space, known)
    if known.sessions:
        _forget_sessions(space, known)
    if known.texts:
        erase_hashed(space, known.texts, known.names)
    rollback.note_carried_out(space.journal, space.vault, set(copies))
    return len(copies)


def returned_sessions(space: Workspace, known: Tombstones) -> dict[str, str]:
    """By path, the session of each draft that these tombstones cover, unless it was left for the curator to decide."""
    if not known.sessions:
        return {}
    left = json.loads(notes.get(space.reader, notes.FORGOTTEN_AND_EDITED) or "{}")
    found = {}
    for page in _drafts(space):
        session_id, started = kinds.session_of(page.path, page.text.encode(errors="replace"))
        if session_id and started <= known.until(session_id) and page.path not in left:
            found[page.path] = session_id
    return found


def _forget_sessions(space: Workspace, known: Tombstones) -> None:
    returned = returned_sessions(space, known)
    quoted = {each for page in filter(kinds.is_proposal, _drafts(space)) for each in page.get_list("sessions")}
    # A session that went on may be quoted for what it said afterwards.
    ended = {each for each in quoted if known.until(each) and not sessions.of_group(space.reader, each)}
    until = {session_id: known.until(session_id) for session_id in ended.union(returned.values())}
    if until:
        erase_sessions(space, until, set(returned), keep=set())


def _purge(space: Workspace, known: Tombstones) -> None:
    """Delete the purged drafts, wherever the older vault had them."""
    in_journal = {archive.draft_name(record.path) for record in drafts.every(space.reader)}
    pages = [page for page in _drafts(space) if kinds.is_session(page) and _was_purged(known, page)]
    # The journal lost a draft's turns with the purge, so one that it has is a later draft of the same name.
    paths = [page.path for page in pages if archive.draft_name(page.path) not in in_journal]
    if not paths:
        return
    with space.vault.change("Purged") as change:
        for path in paths:
            erase.erase_history(space.journal, path, rows_too=True)
            change.erase(path)
        kept_copies.erase_all(space.journal, space.vault, known)
    wipe.remove_copies(space)


def _was_purged(known: Tombstones, page: Page) -> bool:
    """Whether a tombstone names a page. One from release 0.3.0 names none, and must span the page's times."""
    if known.purged(archive.draft_name(page.path), "0"):
        return True
    start = clock.normalise(page.get("segment_start_at")) or ""
    end = clock.normalise(page.get("segment_end_at")) or start
    stretches = known.stretches.get(tombstones.key(page.get("session_id", "group_id")), [])
    return any(first <= start and end <= last for first, last in stretches)


def _drafts(space: Workspace) -> Iterable[Page]:
    root = space.locations.vault
    return load_pages(root, filter(kinds.may_be_draft, sorted(scan(root).stamps)))
