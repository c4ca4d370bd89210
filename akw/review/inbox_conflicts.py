"""The inbox items that a sync leaves: the other version of a page, or an edited copy of a forgotten session."""

import json
from collections.abc import Iterator

from akw.base import files
from akw.base.errors import Refused
from akw.base.text import clean
from akw.index import part_files
from akw.journal import erase, notes
from akw.markdown import frontmatter
from akw.markdown.page import Page, Unreadable, load_page, parse_page
from akw.pages import history
from akw.pages.find import find_page
from akw.review.inbox_item import Detail, Item
from akw.vault import conflict_copy, filenames, personal, tiers
from akw.vault.scan import every_file
from akw.workspace import Workspace

CONFLICT = "conflict"
FORGOTTEN = "forgotten_session"
KINDS = (CONFLICT, FORGOTTEN)


def note_forgotten(space: Workspace, paths: set[str]) -> None:
    """Queue pages that were edited here and forgotten elsewhere. One that the person chose to keep stays settled."""
    _save_forgotten(space, dict.fromkeys(paths, True) | _forgotten(space))


def items(space: Workspace, *, with_names: bool = True) -> Iterator[Item]:
    """The conflicts, then the forgotten sessions that the person has not decided on. Names may take a run of git."""
    for copy in sorted(every_file(space.locations.vault, tiers.CONFLICTS)):
        yield _conflict_item(space, copy, _sides(space, copy) if with_names else None)
    for path, is_waiting in _forgotten(space).items():
        if is_waiting and space.vault.exists(path):
            yield Item(path, FORGOTTEN, f"Forgotten on another machine, and edited here: {path}")


def named(space: Workspace, given: str) -> Item | None:
    """The conflict whose copy `given` names, or None if it names some other page."""
    path = find_page(space, given)
    is_copy = path.startswith(tiers.CONFLICTS + "/") and path in every_file(space.locations.vault, tiers.CONFLICTS)
    return _conflict_item(space, path, _sides(space, path)) if is_copy else None


def refuse_if_forgotten(space: Workspace, path: str) -> None:
    """Raise for a forgotten session that waits in the inbox. Promoting it would turn it into shared guidance."""
    if _forgotten(space).get(path):
        raise Refused(
            f"{path} was forgotten on another machine, and edited here.",
            hint="Decide on it in `akw review`, or delete it for good with `akw forget --session`.",
        )


def note_if_disputed(space: Workspace, path: str) -> None:
    """Add a remark if another version of this page waits for review."""
    folder = path.rpartition("/")[0]
    copies = every_file(space.locations.vault, f"{tiers.CONFLICTS}/{folder}")
    if path in map(filenames.original_of, copies):
        space.remarks.append("It was also changed on another machine. `akw review` shows that version.")


def describe(space: Workspace, shown: Detail) -> None:
    """Fill in what each choice would do, and the difference that accepting makes."""
    item = shown.item
    copy_text = _text(space, item.path)
    if item.kind == FORGOTTEN:
        shown.text = "Accept to delete your copy for good. Reject to keep it, on this machine only."
        shown.diff = history.unified(item.path, copy_text, None)
        return
    page_text = _text(space, item.id) if space.vault.exists(item.id) else None
    shown.text = (
        "The page has the version that was shared first. Accept to use the other, as below. "
        "Reject to keep the page as it is. Or edit the page first."
    )
    shown.sides = _sides(space, item.path)
    if sides := shown.sides:
        shown.text = (
            f"The page is as {sides.page_by} left it. Accept to use the version by {sides.copy_by}, as below. "
            "Reject to keep the page as it is. Or edit the page first."
        )
    copy_text = files.decode(_other_version(space, item)).text
    if page_text is None:
        _describe_deletion(space, shown, copy_text)
    shown.diff = history.unified(item.id, page_text, copy_text)


def accept(space: Workspace, item: Item) -> str:
    """Use the other version of a page, or delete the copy of a forgotten session for good."""
    space.actor.require_curator("settle a conflict")
    with space.vault.change(f"Settled {item.path}") as change:
        if item.kind == FORGOTTEN:
            erase.erase_history(space.journal, item.path, rows_too=True)
            erase.erase_from_inbox(space.journal, {item.path})
            change.erase(item.path)
            part_files.remove_all(space.locations.index)
            return f"Deleted {item.path} for good"
        other_version = _other_version(space, item)
        has_page = space.vault.exists(item.id)
        if has_page:
            change.replace(item.id, other_version, any_encoding=True)  # One whole file for another.
        else:
            change.restore(item.id, other_version)
        change.delete(item.path)
    return f"Used the other version of {item.id}" if has_page else f"Brought back {item.id}"


def reject(space: Workspace, item: Item, reason: str) -> str:
    """Keep the page as it is on this machine. History keeps the reason."""
    space.actor.require_curator("settle a conflict")
    if item.kind == FORGOTTEN:
        _save_forgotten(space, _forgotten(space) | {item.path: False})
        return f"Kept {item.path}"
    because = f": {' '.join(reason.split())}" if reason.strip() else ""
    with space.vault.change(f"Settled {item.path}{because}") as change:
        change.delete(item.path)
    return f"Kept {item.id} as it is" if space.vault.exists(item.id) else f"Left {item.id} deleted"


def _other_version(space: Workspace, item: Item) -> bytes:
    """What accepting a conflict puts in the page. A personal page stays personal."""
    data = conflict_copy.unlabelled(space.vault.read_bytes(item.path))
    page, copy = _page_if_readable(space, item.id), _page_if_readable(space, item.path)
    if not (page and copy and copy.is_utf8) or not personal.is_personal(page) or personal.is_personal(copy):
        return data
    decoded = files.decode(data)
    mark = {"metadata": {personal.KEY: "true"}} if item.id.endswith("/SKILL.md") else {personal.KEY: True}
    return decoded.encode(frontmatter.set_properties(decoded.text, mark, decoded.newline))


def _conflict_item(space: Workspace, copy: str, sides: conflict_copy.Sides | None) -> Item:
    path = filenames.original_of(copy)
    what = "A task was changed or claimed on two machines" if "/tasks/" in path else "Changed on two machines"
    if path.startswith(tiers.WORK + "/"):
        project = path.split("/")[1]
    else:
        page = _page_if_readable(space, copy)
        project = page.get("project") if page else ""
    whose = f" (the page by {sides.page_by}, the copy by {sides.copy_by})" if sides else ""
    if not space.vault.exists(path):
        what = "Deleted on one machine, and changed on another"
        whose = f" (the copy by {sides.copy_by})" if sides else ""
    return Item(copy, CONFLICT, clean(f"{what}: {path}{whose}"), project=project or None, id=path)


def _sides(space: Workspace, copy: str) -> conflict_copy.Sides | None:
    page = _page_if_readable(space, copy)
    labels = conflict_copy.sides_of(page) if page else None
    return labels or conflict_copy.sides_in_history(space.locations.vault, copy)


def _describe_deletion(space: Workspace, shown: Detail, copy_text: str) -> None:
    item = shown.item
    shown.is_page_gone = True
    if shown.sides and not conflict_copy.was_shared_beside(space.locations.vault, item.path, item.id):
        shown.deleted_by = shown.sides.page_by
    version = f"the version by {shown.sides.copy_by}" if shown.sides else "the other version"
    shown.text = f"The page is gone. Accept to bring it back, in {version}. Reject to leave it deleted."
    shown.warnings.append(_why_gone(space, copy_text, shown.deleted_by))


def _why_gone(space: Workspace, copy_text: str, deleted_by: str) -> str:
    """Explain a conflict whose page does not exist here: its proposal was rejected, or the page was deleted."""
    promoted_from = parse_page("", copy_text).get("promoted_from")
    proposal_name = promoted_from.rpartition("/")[2]
    rejection = _page_if_readable(space, f"{tiers.REJECTIONS}/{proposal_name}") if proposal_name else None
    if rejection is None:
        return f"The page itself was deleted {f'by {deleted_by}' if deleted_by else 'on one machine'}."
    reason = rejection.get("reason") or "no reason given"
    return (
        f"It was accepted on one machine and rejected on another{f', by {deleted_by}' if deleted_by else ''}: {reason}"
    )


def _page_if_readable(space: Workspace, path: str) -> Page | None:
    try:
        return load_page(space.locations.vault, path)
    except (Unreadable, FileNotFoundError):
        return None


def _text(space: Workspace, path: str) -> str:
    return files.decode(space.vault.read_bytes(path)).text


def _forgotten(space: Workspace) -> dict[str, bool]:
    """For each page that was edited here and forgotten elsewhere, whether it still waits for a decision."""
    return dict(json.loads(notes.get(space.reader, notes.FORGOTTEN_AND_EDITED) or "{}"))


def _save_forgotten(space: Workspace, is_waiting: dict[str, bool]) -> None:
    notes.put(space.journal, notes.FORGOTTEN_AND_EDITED, json.dumps(is_waiting))
