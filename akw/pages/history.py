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


@dataclass(frozen=True)
class Shown:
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
    """Newest first."""
    space.require_initialised()
    return edits.listed(space.reader, path=space.vault.resolve(path) if path else None, limit=limit)


def diff(space: Workspace, target: str | None = None) -> Shown:
    """The change with this id, else the latest to this page, else the latest of all."""
    edit = _find(space, target)
    pieces = []
    for each in edits.of_change(space.reader, edit):
        before, after = edits.contents(space.reader, each)
        if each.moved_from:
            pieces.append(f"moved {each.moved_from} → {each.page_path}\n")
        elif before is None and after is None:
            pieces.append(f"{each.action} {each.page_path}: no content was kept\n")
        else:
            old, new = (None if data is None else decode_stored(data).text for data in (before, after))
            pieces.append(unified(each.page_path, old, new))
    return Shown(edit.id, edit.page_path, edit.action, edit.summary, edit.created_at, "".join(pieces))


def unified(path: str, before: str | None, after: str | None) -> str:
    old, new = (clean(text or "").splitlines() for text in (before, after))
    names = "/dev/null" if before is None else f"a/{path}", "/dev/null" if after is None else f"b/{path}"
    return "".join(f"{line}\n" for line in difflib.unified_diff(old, new, *names, lineterm=""))


def undo(space: Workspace, target: str | None = None, *, force: bool = False) -> Undone:
    """Reverse a whole change. Again, it goes one further back. An undo is a change too, and can be undone by its id."""
    space.actor.require_curator("undo a change")
    with space.vault.change("Undo"):
        edit = _find(space, target)
        made = edits.of_change(space.journal, edit)
        _check_untouched(space, made, force)
        with space.vault.change(f"Undid: {edit.summary}") as change:
            change.undoes = edit.change_id
            for each in reversed(made):
                _reverse(space, change, each)
    return Undone(edit.id, edit.summary, list(dict.fromkeys(each.moved_from or each.page_path for each in made)))


def _find(space: Workspace, target: str | None) -> Edit:
    if target and re.fullmatch("[0-9a-f]{4,32}", target):
        matching = edits.with_id(space.reader, target)
        if len(matching) > 1:
            raise Invalid(f"Several edits start with {target}.", hint="Give more of the id.")
        found = next(iter(matching), None)
    else:
        found = edits.latest_standing(space.reader, space.vault.resolve(target) if target else None)
    if found is None:
        raise NotFound(
            f"There is no change{f' for {clean(target)}' if target else ''} that can be shown or undone.",
            hint="`akw memory history` lists what was changed through akw.",
        )
    return found


def _check_untouched(space: Workspace, made: list[Edit], force: bool) -> None:
    """All is checked before anything is reversed, so that an undo is never left half done."""
    expected: dict[str, str] = {}
    for each in made:
        if not each.after_hash and edits.contents(space.journal, each)[0] is None:
            raise Invalid(
                f"No content was kept for the {each.action} of {each.page_path}.", hint="It cannot be undone."
            )
        expected |= {each.moved_from: ""} if each.moved_from else {}
        expected[each.page_path] = each.after_hash
    for path, wanted in expected.items():
        held = digest(space.vault.read_bytes(path)) if space.vault.exists(path) else ""
        if held != wanted and not (force and held and wanted):
            what = "was changed" if held and wanted else "exists again" if held else "is gone"
            hint = "Add --force to undo all the same; history keeps what it holds now."
            raise Conflict(f"{path} {what} since that edit.", hint=hint if held and wanted else "Put that right first.")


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
