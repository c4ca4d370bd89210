"""What a sync leaves for a person: the other version of a page, or their edited copy of a forgotten session."""

import json
import os
import re
from collections.abc import Iterator

from akw.base import files
from akw.base.text import clean
from akw.index import part_files
from akw.journal import erase, notes
from akw.markdown.page import load_pages, parse_page
from akw.pages import history
from akw.pages.find import find_page
from akw.review.inbox_item import Detail, Item
from akw.vault import tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

CONFLICT, FORGOTTEN = KINDS = ("conflict", "forgotten_session")


def copy_path(path: str, content_hash: str) -> str:
    """Outside every tier, so that no agent is given it."""
    stem, extension = os.path.splitext(path)
    return f"{tiers.CONFLICTS}/{stem}.conflict-{content_hash[:6]}{extension}"


def original_of(copy: str) -> str:
    return re.sub(r"\.conflict-[0-9a-f]{6}(?=(?:\.[^./]*)?$)", "", copy.removeprefix(tiers.CONFLICTS + "/"))


def note_forgotten(space: Workspace, paths: set[str]) -> None:
    notes.put(space.journal, notes.FORGOTTEN_AND_EDITED, json.dumps(dict.fromkeys(paths, True) | _asking(space)))


def items(space: Workspace) -> Iterator[Item]:
    for copy in sorted(every_file(space.locations.vault, tiers.CONFLICTS)):
        path = original_of(copy)
        what = "A task was changed or claimed on two machines" if "/tasks/" in path else "Changed on two machines"
        page = next(load_pages(space.locations.vault, [copy]), None)
        project = path.split("/")[1] if path.startswith(tiers.WORK + "/") else page and page.get("project")
        yield Item(copy, CONFLICT, clean(f"{what}: {path}"), project=project or None, id=path)
    for path, is_open in _asking(space).items():
        if is_open and space.vault.exists(path):
            yield Item(path, FORGOTTEN, f"Forgotten on another machine, and edited here: {path}")


def named(space: Workspace, given: str) -> Item | None:
    """The conflict whose copy this is."""
    path = find_page(space, given)
    return next((item for item in items(space) if item.kind == CONFLICT and item.path == path), None)


def note_if_disputed(space: Workspace, path: str) -> None:
    copies = every_file(space.locations.vault, f"{tiers.CONFLICTS}/{path.rpartition('/')[0]}")
    if path in map(original_of, copies):
        space.remarks.append("It was also changed on another machine. `akw review` shows that version.")


def describe(space: Workspace, shown: Detail) -> None:
    item, text = shown.item, files.decode(space.vault.read_bytes(shown.item.path)).text
    if item.kind == FORGOTTEN:
        shown.text = "Accept to delete your copy for good. Reject to keep it, on this machine only."
        shown.diff = history.unified(item.path, text, None)
        return
    current = files.decode(space.vault.read_bytes(item.id)).text if space.vault.exists(item.id) else None
    shown.text = (
        "The page has the version that was shared first. Accept to use the other, as below. "
        "Reject to keep the page as it is. Or edit the page first."
    )
    if current is None:
        shown.warnings.append(_why_gone(space, text))
    shown.diff = history.unified(item.id, current, text)


def accept(space: Workspace, item: Item) -> str:
    space.actor.require_curator("settle a conflict")
    with space.vault.change(f"Settled {item.path}") as change:
        if item.kind == FORGOTTEN:
            erase.erase_history(space.journal, item.path, rows_too=True)
            change.erase(item.path)
            part_files.remove_all(space.locations.index)
            return f"Deleted {item.path} for good"
        (change.replace if space.vault.exists(item.id) else change.restore)(item.id, space.vault.read_bytes(item.path))
        change.delete(item.path)
    return f"Used the other version of {item.id}"


def reject(space: Workspace, item: Item, _reason: str) -> str:
    space.actor.require_curator("settle a conflict")
    if item.kind == FORGOTTEN:
        notes.put(space.journal, notes.FORGOTTEN_AND_EDITED, json.dumps(_asking(space) | {item.path: False}))
        return f"Kept {item.path}"
    with space.vault.change(f"Settled {item.path}") as change:
        change.delete(item.path)
    return f"Kept {item.id} as it is"


def _why_gone(space: Workspace, text: str) -> str:
    proposal = parse_page("", text).get("promoted_from").rpartition("/")[2]
    for rejected in load_pages(space.locations.vault, [f"{tiers.REJECTIONS}/{proposal}"] if proposal else []):
        return f"It was accepted on one machine and rejected on another: {rejected.get('reason') or 'no reason given'}"
    return "The page itself was deleted on one machine."


def _asking(space: Workspace) -> dict[str, bool]:
    return dict(json.loads(notes.get(space.reader, notes.FORGOTTEN_AND_EDITED) or "{}"))
