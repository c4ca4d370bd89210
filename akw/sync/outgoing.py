"""What a sync sends: choosing it, saying so first, and keeping secrets back."""

from collections import Counter

from akw.base import files
from akw.base.errors import Refused
from akw.base.text import clean, count
from akw.markdown.page import is_binary
from akw.redaction.redact import secret_lines
from akw.sync import disk, forgotten
from akw.sync.disk import Listing, Writes, read
from akw.sync.git_remote import Repository, blob_id
from akw.vault import session_page, tiers, tombstones
from akw.workspace import Workspace


def changes(
    space: Workspace, store: Repository, ours: Listing, theirs: Listing, unwritten: Writes, *, sessions: bool
) -> Writes:
    """A session's page leaves only by choice, and a forgotten one is taken off the remote whatever the choice."""
    root, known = space.locations.vault, tombstones.load(space.locations.vault)
    differing = {path for path in ours.keys() | theirs.keys() if ours.get(path) != theirs.get(path)} | {*unwritten}
    sessions_there = (theirs[path] for path in differing & theirs.keys() if tiers.is_session(path))
    shared = store.blobs(sessions_there if known.sessions else ())
    leaving: Writes = {}
    differing -= store.ignored(root) - theirs.keys()
    for path in sorted(path for path in differing if disk.is_shared(root, path)):
        data = unwritten[path] if path in unwritten else read(root, path) if path in ours else None
        if any(forgotten.is_forgotten(known, path, each) for each in (data, shared.get(theirs.get(path, "")))):
            data = None
        elif tiers.is_session(path) and not sessions:
            continue
        elif not sessions and _is_a_moved_session(path, data):
            space.remarks.append(f"{path} is a conversation, so it stays here unless you promote it.")
            continue
        if (None if data is None else blob_id(data)) != theirs.get(path):
            leaving[path] = data
    return leaving


def _is_a_moved_session(path: str, data: bytes | None) -> bool:
    """To move one among the curated pages is to choose to share it."""
    if not data or not path.endswith(".md") or tiers.tier_of(path.removeprefix(tiers.CONFLICTS + "/")) in tiers.CURATED:
        return False
    return session_page.is_captured(disk.as_page(path, data))


def described(outgoing: Writes, remote: str, *, sessions: bool) -> str:
    folders = Counter("/".join(path.split("/")[:-1][: 1 + path.startswith("1_")]) or "." for path in outgoing)
    listed = "".join(f"\n  {clean(folder)}/: {count(number, 'file')}" for folder, number in sorted(folders.items()))
    drafts = (
        "Session drafts are shared too."
        if sessions
        else "Session drafts stay here; proposals keep their short quotations."
    )
    return f"This will leave for {remote}:{listed or ' nothing new.'}\n{drafts} The journal and the index never leave."


def refuse_secrets(outgoing: Writes) -> None:
    found = []
    for path, data in outgoing.items():
        text = files.decode(data or b"").text
        secrets = [] if is_binary(text) else secret_lines(text)
        found += [f"\n  {clean(path)}:{line} ({kind})" for line, kind in secrets[:3]]
    if found:
        raise Refused(
            f"Nothing was pushed, because this looks like a secret:{''.join(found[:20])}",
            hint="Take it out, or write <password> or $NAME in its place. Then sync again.",
        )
