"""Carrying out here what was forgotten on another machine."""

from collections.abc import Collection, Iterable, Iterator

from akw.base import clock, files
from akw.forget.sessions import erase_sessions
from akw.forget.text import erase_text
from akw.journal import drafts, notes, sessions
from akw.pages import archive
from akw.review import inbox_conflicts
from akw.sync import disk
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import blob_id
from akw.vault import tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import digest
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace


def is_forgotten(known: Tombstones, path: str, data: bytes | None) -> bool:
    """Whether a file with this content is a page of a forgotten session."""
    return bool(_forgotten_session(known, path, data))


def pages_among(root: str, known: Tombstones, paths: Iterable[str]) -> dict[str, str]:
    """Those of these files that are pages of forgotten sessions, each with its session's id."""
    if not known.sessions:
        return {}
    found = {}
    for path in filter(tiers.is_session, paths):
        if session_id := _forgotten_session(known, path, disk.read(root, path)):
            found[path] = session_id
    return found


def edited_here(space: Workspace, paths: Collection[str], base: Listing) -> set[str]:
    """Those of these session pages that a person has edited on this machine.

    A draft that was written here is compared with the journal's hashes, and any other with the last shared version.
    """
    if not paths:
        return set()
    own_hashes: dict[str, set[str]] = {}
    for record in drafts.every(space.reader):
        own_hashes.setdefault(record.path, set()).update((record.hash, record.next_hash))
    shared_blobs = set(base.values())
    noted = _noted_edits(space)

    edited = set()
    for path in paths:
        data = disk.read(space.locations.vault, path) or b""
        is_as_written = digest(data) in own_hashes[path] if path in own_hashes else blob_id(data) in shared_blobs
        if not is_as_written or _edit_key(path) in noted:
            edited.add(path)
    return edited


def note_edits(space: Workspace, outgoing: Writes, base: Listing) -> None:
    """Note which outgoing session pages were edited here. Call it before a push, which makes them look shared."""
    changed = [path for path, data in outgoing.items() if data and tiers.is_session(path) and path in base]
    if edited := edited_here(space, changed, base):
        keys = _noted_edits(space).union(map(_edit_key, edited))
        notes.put(space.journal, notes.EDITED_SESSIONS, " ".join(keys))


def carry_out(space: Workspace, known: Tombstones, doomed: dict[str, str], edited: set[str]) -> list[str]:
    """Remove the sessions and texts that the tombstones name. Returns the ids of the sessions that went.

    `doomed` is what `pages_among` found. Those of its pages that are in `edited` stay, and wait in the inbox.
    """
    gone = {session_id for path, session_id in doomed.items() if path not in edited}
    for segment in sessions.every(space.reader):
        if segment.started_at <= known.until(segment.group_id):
            gone.add(segment.group_id)
    if edited:
        inbox_conflicts.note_forgotten(space, edited)
    if gone:
        until = {session_id: known.until(session_id) for session_id in sorted(gone)}
        erase_sessions(space, until, set(doomed), keep=edited)
    _erase_new_texts(space, known)
    return sorted(gone)


def _forgotten_session(known: Tombstones, path: str, data: bytes | None) -> str:
    """The forgotten session that the page is from, or "" if it is not a forgotten page."""
    if not known.sessions or not tiers.is_session(path):
        return ""
    page = disk.as_page(path, data)
    session_id = page.get("session_id", "group_id")
    started = clock.normalise(page.get("segment_start_at")) or "0"  # With no time, it is older than any tombstone.
    return session_id if session_id and started <= known.until(session_id) else ""


def _noted_edits(space: Workspace) -> set[str]:
    return set(notes.get(space.reader, notes.EDITED_SESSIONS).split())


def _edit_key(path: str) -> str:
    return tombstones.key(archive.draft_name(path))


def _erase_new_texts(space: Workspace, known: Tombstones) -> None:
    """Replace the forgotten texts that this machine has not yet looked for. It knows each by its tombstone's salt."""
    salts = [salt for _, _, salt, _ in known.texts]
    done = notes.get(space.reader, notes.FORGOTTEN_TEXTS).split()
    new = [entry for entry, salt in zip(known.texts, salts, strict=True) if salt not in done]
    if not new:
        return
    for text in set(_spelt_out(space, Tombstones(texts=new))):
        erase_text(space, text)
        space.remarks.append("Some text was forgotten on another machine, and is now replaced here too.")
    notes.put(space.journal, notes.FORGOTTEN_TEXTS, " ".join(salts))


def _spelt_out(space: Workspace, known: Tombstones) -> Iterator[str]:
    """The forgotten texts as this machine's drafts and turns spell them, since a tombstone has only a hash."""
    root = space.locations.vault
    for path in scan(root, "1_drafts").stamps:
        decoded = files.decode(disk.read(root, path) or b"")
        if decoded.is_valid:  # Any other page is never edited.
            yield from known.found_in(decoded.text)
    for segment in sessions.every(space.reader):
        for turn in sessions.turns(space.reader, segment.id):
            for entry in turn.entries:
                yield from known.found_in(entry.text)
