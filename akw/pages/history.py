"""Showing and undoing the changes that were made through akw."""

import difflib
import re
from dataclasses import dataclass

from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.old_encodings import decode_stored
from akw.base.text import clean
from akw.journal import drafts, edits
from akw.journal.edits import Edit
from akw.vault.store import Change, digest
from akw.workspace import Workspace

_EDIT_ID = re.compile("[0-9a-f]{4,32}")


@dataclass(frozen=True)
class Shown:
    """A change, with the difference that it made to every page."""

    id: str
    page_path: str
    action: str
    summary: str
    created_at: str
    diff: str


@dataclass(frozen=True)
class Undone:
    id: str
    summary: str
    pages: list[str]


def listed(space: Workspace, path: str | None = None, limit: int = 20) -> list[Edit]:
    """The latest edits to a page, or to any page, newest first."""
    space.require_initialised()
    resolved = space.vault.resolve(path) if path else None
    return edits.listed(space.reader, path=resolved, limit=limit)


def diff(space: Workspace, target: str | None = None) -> Shown:
    """Show a change. `target` is an edit's id, or a page for its latest change. By default it is the latest of all."""
    edit = _find(space, target)
    text = "".join(
        _diff_of(space, each) or f"The words of {each.page_path} are the same.\n"
        for each in edits.of_change(space.reader, edit)
    )
    return Shown(edit.id, edit.page_path, edit.action, edit.summary, edit.created_at, text)


def unified(path: str, before: str | None, after: str | None) -> str:
    """A unified diff of two texts of a page. None means that the page does not exist."""
    lines = difflib.unified_diff(
        clean(before or "").splitlines(),
        clean(after or "").splitlines(),
        fromfile="/dev/null" if before is None else f"a/{path}",
        tofile="/dev/null" if after is None else f"b/{path}",
        lineterm="",
    )
    return "".join(f"{line}\n" for line in lines)


def undo(space: Workspace, target: str | None = None, *, force: bool = False) -> Undone:
    """Reverse a whole change, chosen as `diff` chooses it.

    Each further undo goes one change further back. An undo is a change too, and can be undone by its id.
    """
    space.actor.require_curator("undo a change")
    with space.vault.change("Undo"):
        edit = _find(space, target)
        made = edits.of_change(space.journal, edit)
        # All is checked before anything is reversed, so that an undo is never left half done.
        for path, expected_hash in _hashes_after(space, made).items():
            _check_untouched(space, path, expected_hash, force=force)
        with space.vault.change(f"Undid: {edit.summary}") as change:
            change.undoes = edit.change_id
            for each in reversed(made):
                _reverse(space, change, each)
    pages = dict.fromkeys(each.moved_from or each.page_path for each in made)
    return Undone(edit.id, edit.summary, list(pages))


def _find(space: Workspace, target: str | None) -> Edit:
    if target and _EDIT_ID.fullmatch(target):
        matching = edits.with_id(space.reader, target)
        if len(matching) > 1:
            raise Invalid(f"Several edits start with {target}.", hint="Give more of the id.")
        found = matching[0] if matching else None
    else:
        path = space.vault.resolve(target) if target else None
        found = edits.latest_standing(space.reader, path)
    if found is None:
        change = f"change for {clean(target)}" if target else "change"
        raise NotFound(
            f"There is no {change} that can be shown or undone.",
            hint=f"`akw memory history` lists what was changed through akw. {edits.BOUND}",
        )
    return found


def _diff_of(space: Workspace, edit: Edit) -> str:
    if edit.moved_from:
        return f"moved {edit.moved_from} → {edit.page_path}\n"
    before, after = edits.contents(space.reader, edit)
    if before is None and after is None:
        return f"{edit.action} {edit.page_path}: no content was kept\n"
    return unified(edit.page_path, _as_text(before), _as_text(after))


def _as_text(content: bytes | None) -> str | None:
    return None if content is None else decode_stored(content).text


def _hashes_after(space: Workspace, made: list[Edit]) -> dict[str, str]:
    """The hash that a change left at each path, or "" where it left no page. Raises if it cannot be undone."""
    hashes = {}
    for edit in made:
        if not edit.after_hash:
            before, _ = edits.contents(space.journal, edit)
            if before is None:
                raise Invalid(
                    f"No content was kept for the {edit.action} of {edit.page_path}.",
                    hint=f"It cannot be undone. {edits.BOUND}",
                )
        if edit.moved_from:
            hashes[edit.moved_from] = ""
        hashes[edit.page_path] = edit.after_hash
    return hashes


def _check_untouched(space: Workspace, path: str, expected_hash: str, *, force: bool) -> None:
    """Raise `Conflict` if a page is not as the change left it. `force` overlooks an edit, but nothing else."""
    actual_hash = digest(space.vault.read_bytes(path)) if space.vault.exists(path) else ""
    if actual_hash == expected_hash:
        return
    if not actual_hash:
        raise Conflict(f"{path} is gone since that edit.", hint="Put that right first.")
    if not expected_hash:
        raise Conflict(f"{path} exists again since that edit.", hint="Put that right first.")
    if not force:
        raise Conflict(
            f"{path} was changed since that edit.",
            hint="Add --force to undo all the same; history keeps what it holds now.",
        )


def _reverse(space: Workspace, change: Change, edit: Edit) -> None:
    before, _ = edits.contents(space.journal, edit)
    if edit.moved_from:
        change.move(edit.page_path, edit.moved_from)
        drafts.note_move(space.journal, edit.page_path, edit.moved_from)
        drafts.set_archive_time(space.journal, edit.page_path, None)
    elif before is None:
        change.delete(edit.page_path)
    elif edit.action == "delete":
        change.restore(edit.page_path, before)
    else:
        change.replace(edit.page_path, before, any_encoding=True)
        drafts.follow_rewrite(space.journal, edit.page_path, edit.after_hash, digest(before))
