"""Carrying out here what was forgotten on another machine."""

from collections.abc import Collection, Iterable

from akw.capture import draft_text
from akw.capture.drafts import is_as_composed
from akw.forget import kinds
from akw.forget.sessions import erase_sessions, in_history_only
from akw.forget.text import erase_hashed
from akw.journal import drafts, notes, sessions
from akw.pages import archive
from akw.review import inbox_conflicts
from akw.sync import disk
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import blob_id
from akw.vault import tiers, tombstones
from akw.vault.store import digest
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace

_REPLACED = "Some text was forgotten on another machine, and is now replaced here too."


def is_forgotten(known: Tombstones, path: str, data: bytes | None) -> bool:
    """Whether a file with this content is a page of a forgotten session."""
    return bool(_forgotten_session(known, path, data))


def pages_among(root: str, known: Tombstones, paths: Iterable[str]) -> dict[str, str]:
    """Those of these files that are pages of forgotten sessions, each with its session's id."""
    if not known.sessions:
        return {}
    found = {}
    for path in filter(kinds.may_be_draft, paths):
        if session_id := _forgotten_session(known, path, disk.read(root, path)):
            found[path] = session_id
    return found


def edited_here(space: Workspace, paths: Collection[str], base: Listing) -> set[str]:
    """Those of these session pages that a person has edited on this machine.

    A draft that was written here is compared with what the journal says of it, and any other with the last shared
    version. To move or rename a page is not to edit it.
    """
    if not paths:
        return set()
    records = [record for record in drafts.every(space.reader) if record.hash != drafts.NOT_OURS]
    own_paths = {record.path for record in records}
    own_hashes = {each for record in records for each in (record.hash, record.next_hash)}
    shared_blobs = set(base.values())
    noted = _noted_edits(space)

    edited = set()
    for path in paths:
        data = disk.read(space.locations.vault, path) or b""
        is_as_shared = path not in own_paths and blob_id(data) in shared_blobs
        is_as_written = digest(data) in own_hashes or is_as_shared or _is_as_composed(space, path, data)
        if not is_as_written or not noted.isdisjoint(_edit_keys(path, data)):
            edited.add(path)
    return edited


def note_edits(space: Workspace, outgoing: Writes, base: Listing) -> None:
    """Note which outgoing session pages were edited here. Call it before a push, which makes them look shared."""
    pages = [path for path, data in outgoing.items() if kinds.is_session_file(path, data)]
    changed = [path for path in pages if path in base or not tiers.is_session(path)]
    if edited := edited_here(space, changed, base):
        keys = _noted_edits(space).union(*(_edit_keys(path, outgoing[path] or b"") for path in edited))
        notes.put(space.journal, notes.EDITED_SESSIONS, " ".join(keys))


def carry_out(space: Workspace, known: Tombstones, doomed: dict[str, str], edited: set[str]) -> list[str]:
    """Remove the sessions and texts that the tombstones name. Returns the ids of the sessions that went.

    `doomed` is what `pages_among` found. Those of its pages that are in `edited` stay, and wait in the inbox.
    """
    gone = {session_id for path, session_id in doomed.items() if path not in edited}
    for segment in sessions.every(space.reader):
        if segment.started_at <= known.until(segment.group_id):
            gone.add(segment.group_id)
    if known.sessions:
        gone.update(in_history_only(space, known.until).values())
    if edited:
        inbox_conflicts.note_forgotten(space, edited)
    if gone:
        until = {session_id: known.until(session_id) for session_id in sorted(gone)}
        erase_sessions(space, until, set(doomed), keep=edited)
    erase_texts(space, new_texts(space, known))
    notes.put(space.journal, notes.FORGOTTEN_TEXTS, " ".join(each.salt for each in known.texts + known.names))
    return sorted(gone)


def new_texts(space: Workspace, known: Tombstones) -> Tombstones:
    """The forgotten texts that this machine has not yet looked for. It knows each by its tombstone's salt."""
    done = set(notes.get(space.reader, notes.FORGOTTEN_TEXTS).split())
    return Tombstones(
        texts=[each for each in known.texts if each.salt not in done],
        names=[each for each in known.names if each.salt not in done],
    )


def erase_texts(space: Workspace, known: Tombstones) -> dict[str, str]:
    """Replace the texts of these tombstones here. Returns the new path of each page that is renamed, by the old."""
    if not known.texts:
        return {}
    erased = erase_hashed(space, known.texts, known.names)
    if erased.was_held and _REPLACED not in space.remarks:
        space.remarks.append(_REPLACED)
    return erased.new_paths


def _forgotten_session(known: Tombstones, path: str, data: bytes | None) -> str:
    """The forgotten session that the page is from, or "" if it is not a forgotten page."""
    if not known.sessions:
        return ""
    session_id, started = kinds.session_of(path, data)
    return session_id if session_id and started <= known.until(session_id) else ""


def _noted_edits(space: Workspace) -> set[str]:
    return set(notes.get(space.reader, notes.EDITED_SESSIONS).split())


def _edit_keys(path: str, data: bytes) -> set[str]:
    """The keys by which an edited page is known again: its name, and its segment in case it is renamed."""
    session_id, started = kinds.session_of(path, data)
    names = [archive.draft_name(path), f"{session_id} {started}"] if session_id else [archive.draft_name(path)]
    return set(map(tombstones.key, names))


def _is_as_composed(space: Workspace, path: str, data: bytes) -> bool:
    """Whether a page is just what its turns make. The journal keeps no hash of a draft that was moved.

    A page in an earlier release's layout counts as edited, so that a person is asked before it goes.
    """
    session_id, started = kinds.session_of(path, data)
    for segment in sessions.of_group(space.reader, session_id):
        if segment.started_at == started:
            composed = draft_text.compose(segment, sessions.turns(space.reader, segment.id))
            return is_as_composed(data.decode(errors="replace"), composed)
    return False
