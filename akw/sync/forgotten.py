"""Carrying out here what was forgotten on another machine."""

from collections.abc import Collection, Iterable, Iterator

from akw.base import clock, files
from akw.forget.sessions import erase_sessions
from akw.forget.text import erase_text
from akw.journal import drafts, notes, sessions
from akw.pages import archive
from akw.review import inbox_conflicts
from akw.sync.disk import Listing, Writes, as_page, read
from akw.sync.git_remote import blob_id
from akw.vault import tiers, tombstones
from akw.vault.scan import scan
from akw.vault.store import digest
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace


def _forgotten_session(known: Tombstones, path: str, data: bytes | None) -> str:
    """The forgotten session that the page is from, or "" if it is not a forgotten page."""
    if not known.sessions or not tiers.is_session(path):
        return ""
    page = as_page(path, data)
    session, started = page.get("session_id", "group_id"), clock.normalise(page.get("segment_start_at")) or "0"
    return session if session and started <= known.until(session) else ""


def is_forgotten(known: Tombstones, path: str, data: bytes | None) -> bool:
    return bool(_forgotten_session(known, path, data))


def pages_among(root: str, known: Tombstones, paths: Iterable[str]) -> dict[str, str]:
    """The session of each page whose session is forgotten."""
    held = ((path, read(root, path)) for path in paths if known.sessions and tiers.is_session(path))
    return {path: session for path, data in held if (session := _forgotten_session(known, path, data))}


def edited_here(space: Workspace, paths: Collection[str], base: Listing) -> set[str]:
    """By the journal's hash for a draft that was written here, and by the last shared version for any other."""
    if not paths:
        return set()
    written: dict[str, set[str]] = {}
    for each in drafts.every(space.reader):
        written.setdefault(each.path, set()).update((each.hash, each.next_hash))
    shared, noted = set(base.values()), notes.get(space.reader, notes.EDITED_SESSIONS).split()

    def is_edited(path: str, data: bytes) -> bool:
        is_changed = digest(data) not in written[path] if path in written else blob_id(data) not in shared
        return is_changed or _key(path) in noted

    return {path for path in paths if is_edited(path, read(space.locations.vault, path) or b"")}


def note_edits(space: Workspace, outgoing: Writes, base: Listing) -> None:
    """Call it before a push, after which an edit made here looks like any shared version."""
    changed = [path for path, data in outgoing.items() if data and tiers.is_session(path) and path in base]
    if edited := edited_here(space, changed, base):
        notes.put(
            space.journal,
            notes.EDITED_SESSIONS,
            " ".join({*notes.get(space.reader, notes.EDITED_SESSIONS).split(), *map(_key, edited)}),
        )


def _key(path: str) -> str:
    return tombstones.key(archive.draft_name(path))


def carry_out(space: Workspace, known: Tombstones, doomed: dict[str, str], edited: set[str]) -> list[str]:
    """`doomed` has each forgotten page's session. An edited one waits in the inbox. Returns the sessions that went."""
    in_journal = {
        each.group_id for each in sessions.every(space.reader) if each.started_at <= known.until(each.group_id)
    }
    gone = sorted(in_journal | {session for path, session in doomed.items() if path not in edited})
    if edited:
        inbox_conflicts.note_forgotten(space, edited)
    if gone:
        erase_sessions(space, {each: known.until(each) for each in gone}, set(doomed), keep=edited)
    done = notes.get(space.reader, notes.FORGOTTEN_TEXTS).split()
    if new := [entry for entry in known.texts if entry[2] not in done]:
        for text in set(_spelt_out(space, Tombstones(texts=new))):
            erase_text(space, text)
            space.remarks.append("Some text was forgotten on another machine, and is now replaced here too.")
        notes.put(space.journal, notes.FORGOTTEN_TEXTS, " ".join(entry[2] for entry in known.texts))
    return gone


def _spelt_out(space: Workspace, known: Tombstones) -> Iterator[str]:
    """A tombstone has only a hash, so the text is looked for in what this machine holds."""
    root = space.locations.vault
    for path in scan(root, "1_drafts").stamps:
        yield from known.found_in(files.decode(read(root, path) or b"").text)
    for segment in sessions.every(space.reader):
        for turn in sessions.turns(space.reader, segment.id):
            yield from (found for entry in turn.entries for found in known.found_in(entry.text))
