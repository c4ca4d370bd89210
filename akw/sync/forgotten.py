"""Carrying out here what was forgotten on another machine."""

from collections.abc import Iterable, Iterator

from akw.base import files
from akw.curation import conflicts
from akw.forgetting import matching_text, whole_sessions
from akw.journal import database, drafts, sessions
from akw.sync.disk import Listing, read
from akw.sync.repository import blob_id
from akw.vault import page as pages
from akw.vault import tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import digest
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace

_TEXTS_DONE = "forgotten_texts"


def _session_of(path: str, data: bytes | None) -> str:
    try:
        return (
            pages.parse(path, files.decode(data or b"").text).get("session_id", "group_id")
            if tiers.is_session(path)
            else ""
        )
    except pages.Unreadable:
        return ""


def is_forgotten(known: Tombstones, path: str, data: bytes | None) -> bool:
    return (
        bool(known.sessions) and bool(session := _session_of(path, data)) and tombstones.key(session) in known.sessions
    )


def pages_among(root: str, known: Tombstones, paths: Iterable[str]) -> dict[str, str]:
    """The session of each page whose session is forgotten."""
    held = ((path, read(root, path)) for path in paths if known.sessions and tiers.is_session(path))
    return {path: _session_of(path, data) for path, data in held if is_forgotten(known, path, data)}


def edited_here(space: Workspace, path: str, base: Listing) -> bool:
    """By the journal's hash for a draft that was written here, and by the last shared version for any other."""
    data = read(space.locations.vault, path) or b""
    written = [
        hashed for each in drafts.every(space.reader) if each.path == path for hashed in (each.hash, each.next_hash)
    ]
    return digest(data) not in written if written else blob_id(data) != base.get(path)


def carry_out(space: Workspace, known: Tombstones, doomed: dict[str, str], edited: set[str]) -> list[str]:
    """`doomed` has each forgotten page's session. An edited one waits in the inbox. Returns the sessions that went."""
    in_journal = {
        each.group_id for each in sessions.every(space.reader) if tombstones.key(each.group_id) in known.sessions
    }
    if gone := sorted(in_journal | {session for path, session in doomed.items() if path not in edited}):
        conflicts.note_forgotten(space, edited)
        whole_sessions.erase_sessions(space, gone, set(doomed), keep=edited)
    elif edited:
        conflicts.note_forgotten(space, edited)
    done = database.note(space.reader, _TEXTS_DONE).split()
    if new := [entry for entry in known.texts if entry[2] not in done]:
        for text in set(_spelt_out(space, Tombstones(texts=new))):
            matching_text.erase_text(space, text)
        database.set_note(space.journal, _TEXTS_DONE, " ".join(entry[2] for entry in known.texts))
    return gone


def _spelt_out(space: Workspace, known: Tombstones) -> Iterator[str]:
    """A tombstone has only a hash, so the text is looked for in what this machine holds."""
    root = space.locations.vault
    for path in scan(root, "1_drafts").stamps:
        yield from known.found_in(files.decode(read(root, path) or b"").text)
    for segment in sessions.every(space.reader):
        for turn in sessions.turns(space.reader, segment.id):
            yield from (found for _, text in turn.entries for found in known.found_in(text))
