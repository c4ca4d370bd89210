"""What a sync sends: choosing it, saying so first, and keeping secrets back."""

from collections import Counter

from akw.base.errors import Refused
from akw.base.old_encodings import decode_stored
from akw.base.text import clean, count
from akw.markdown.page import is_binary
from akw.redaction.redact import secret_lines
from akw.sync import disk, forgotten
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import Repository
from akw.sync.personal_pages import Split
from akw.vault import found_page, lesson_turn, session_page, tiers, tombstones
from akw.workspace import Workspace

_SECRETS_NAMED_IN_A_FILE = 3
_SECRETS_NAMED = 20


def plan(
    space: Workspace,
    store: Repository,
    ours: Listing,
    theirs: Listing,
    unwritten: Writes,
    personal: Split,
    *,
    sessions: bool,
) -> Writes:
    """Work out the writes that bring the remote up to date. `unwritten` is what a dry run would have written here.

    A session's page leaves only if `sessions` is set, and a forgotten one is taken off the remote either way.
    So is a `personal` file of this person's.
    """
    root = space.locations.vault
    known = tombstones.load(root)
    differing = {path for path in ours.keys() | theirs.keys() if ours.get(path) != theirs.get(path)}
    differing.update(unwritten, personal.own & theirs.keys())
    their_sessions = _their_session_pages(store, theirs, differing) if known.sessions else {}
    differing -= store.ignored(root) - theirs.keys()  # Ignoring a file does not take it back once it is shared.

    leaving: Writes = {}
    for path in sorted(differing):
        if not disk.is_shared(root, path):
            continue
        data = _our_content(root, ours, unwritten, path)
        if path in personal.foreign:
            if data is not None and path not in personal.own:
                space.remarks.append(f"{path} is not shared: another person's personal page has that path. Rename it.")
            continue
        if path in personal.own or any(
            forgotten.is_forgotten(known, path, version) for version in (data, their_sessions.get(path))
        ):
            data = None
        elif _is_found_here(path, data) or (not sessions and tiers.is_session(path)):
            continue
        elif not sessions and _is_a_moved_session(path, data):
            space.remarks.append(f"{path} is a conversation, so it stays here unless you promote it.")
            continue
        if data and path.lower().endswith(".md"):
            data = lesson_turn.bytes_without(data)  # The file still has it in a dry run, or if it is a conflict's copy.
        if disk.blob_id_of(data) != theirs.get(path):
            leaving[path] = data
    return leaving


def describe(leaving: Writes, remote: str, *, sessions: bool, personal: bool) -> str:
    """Tell a person what will leave, by folder, and what never does."""
    counts = Counter(_listed_folder(path) for path, data in leaving.items() if data is not None)
    listed = "".join(f"\n  {clean(folder)}/: {count(number, 'file')}" for folder, number in sorted(counts.items()))
    if sessions:
        drafts = "Session drafts are shared too."
    else:
        drafts = "Session drafts stay here; proposals keep their short quotations."
    marked = "Personal pages are shared too." if personal else "Personal pages stay here."
    never = "The journal and the index never leave."
    return f"This will leave for {remote}:{listed or ' nothing new.'}\n{drafts} {marked} {never}"


def refuse_secrets(leaving: Writes) -> None:
    """Raise `Refused`, naming the lines, if a text file that would leave seems to hold a secret."""
    found = []
    for path, data in leaving.items():
        text = decode_stored(data or b"").text
        if is_binary(text):
            continue
        for line, kind in secret_lines(text)[:_SECRETS_NAMED_IN_A_FILE]:
            found.append(f"\n  {clean(path)}:{line} ({kind})")
    if found:
        raise Refused(
            f"Nothing was pushed, because this looks like a secret:{''.join(found[:_SECRETS_NAMED])}",
            hint="Take it out, or write <password> or $NAME in its place. Then sync again.",
        )


def _their_session_pages(store: Repository, theirs: Listing, paths: set[str]) -> dict[str, bytes]:
    """By path, the remote's version of each session page among these files."""
    blobs = {path: theirs[path] for path in paths & theirs.keys() if tiers.is_session(path)}
    contents = store.blobs(blobs.values())
    return {path: contents[blob] for path, blob in blobs.items()}


def _our_content(root: str, ours: Listing, unwritten: Writes, path: str) -> bytes | None:
    if path in unwritten:
        return unwritten[path]
    return disk.read(root, path) if path in ours else None


def _is_found_here(path: str, data: bytes | None) -> bool:
    """Whether a file is a proposal that akw found itself, and that nobody has accepted. It may have been moved."""
    if not data or tiers.is_session(path):
        return False
    return path.lower().endswith(".md") and found_page.stays_here(disk.as_page(path, data))


def _is_a_moved_session(path: str, data: bytes | None) -> bool:
    """Whether a file is a session's page that was moved to a folder that is not curated.

    To move one among the curated pages is to choose to share it.
    """
    if not data or not path.endswith(".md"):
        return False
    if tiers.tier_of(path.removeprefix(tiers.CONFLICTS + "/")) in tiers.CURATED:
        return False
    return session_page.is_captured(disk.as_page(path, data))


def _listed_folder(path: str) -> str:
    """The folder that a file is counted under: its top one, or for a draft the one below that."""
    folders = path.split("/")[:-1]
    depth = 2 if path.startswith("1_") else 1
    return "/".join(folders[:depth]) or "."
