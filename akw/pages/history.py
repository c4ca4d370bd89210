"""Showing and undoing the changes that were made through akw."""

import difflib
import re
from dataclasses import dataclass, replace
from itertools import islice

from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.old_encodings import decode_stored
from akw.base.text import clean
from akw.journal import drafts, edits, notes
from akw.journal.edits import Edit
from akw.pages.lineage import Lineage
from akw.vault.store import Change, digest
from akw.workspace import Workspace

_EDIT_ID = re.compile("[0-9a-f]{4,32}")


@dataclass(frozen=True, kw_only=True)
class Listed(Edit):
    afterwards: str = ""
    """In one page's history, what then happened to the page without akw, such as "Renamed outside akw"."""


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


def listed(space: Workspace, path: str | None = None, limit: int = 20) -> list[Listed]:
    """The latest edits to a page, or to any page, newest first.

    A page's edits follow it when it is renamed, even outside akw. A new page at its path does not inherit them.
    """
    space.require_initialised()
    if not path:
        return [Listed(**vars(edit)) for edit in edits.listed(space.reader, limit=limit)]
    steps = islice(Lineage(space).steps(space.vault.resolve(path)), limit if limit >= 0 else None)
    return [Listed(**vars(step.edit), afterwards=_outside(space, step.afterwards)) for step in steps]


def replacement(space: Workspace, path: str) -> str:
    """For a page with no history, a sentence that says so if it has taken the place of one that had."""
    last = edits.previous(space.reader, clean(path), None)
    if not last or last.action == "delete" or last.page_path != clean(path):
        return ""
    return (
        f"{_outside(space, 'Replaced')}. The page that was here before has a history of its own, up to {last.id[:8]}."
    )


def _outside(space: Workspace, happened: str) -> str:
    """Say that something happened outside akw. A sync leaves no record either, so it may have been that."""
    if not happened:
        return ""
    return f"{happened} outside akw" + (", or by a sync" if notes.get(space.reader, notes.LAST_SYNC) else "")


def diff(space: Workspace, target: str | None = None) -> Shown:
    """Show a change. `target` is an edit's id, or a page for its latest change. By default it is the latest of all."""
    edit = _find(space, target)
    steps = Lineage(space).steps(_page_named(space, target) or edit.page_path)
    if happened := next((step.afterwards for step in steps if step.edit.id == edit.id), ""):
        space.remarks.append(f"Since this change: {_outside(space, happened).lower()}.")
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
        made = _where_they_are(space, edit, _page_named(space, target))
        # All is checked before anything is reversed, so that an undo is never left half done.
        for path, expected_hash in _hashes_after(space, made).items():
            _check_untouched(space, path, expected_hash, force=force)
        with space.vault.change(f"Undid: {edit.summary}") as change:
            change.undoes = edit.change_id
            for each in reversed(made):
                _reverse(space, change, each)
    pages = dict.fromkeys(each.moved_from or each.page_path for each in made)
    return Undone(edit.id, edit.summary, list(pages))


def _page_named(space: Workspace, target: str | None) -> str | None:
    """The path that a target gives, unless it is an edit's id."""
    return space.vault.resolve(target) if target and not _EDIT_ID.fullmatch(target) else None


def _find(space: Workspace, target: str | None) -> Edit:
    hint = f"`akw memory history` lists what was changed through akw. {edits.BOUND}"
    if path := _page_named(space, target):
        own = [step.edit for step in Lineage(space).steps(path)]
        found = edits.latest_standing(space.reader, own)
        hint = hint if own else replacement(space, path) or hint
    elif target:
        matching = edits.with_id(space.reader, target)
        if len(matching) > 1:
            raise Invalid(f"Several edits start with {target}.", hint="Give more of the id.")
        found = matching[0] if matching else None
    else:
        found = edits.latest_standing(space.reader)
    if found is None:
        change = f"change for {clean(target)}" if target else "change"
        raise NotFound(f"There is no {change} that can be shown or undone.", hint=hint)
    return found


def _where_they_are(space: Workspace, edit: Edit, named: str | None) -> list[Edit]:
    """The edits of a change, each at the path that its page was since given outside akw. `named` is that of `edit`."""
    made = edits.of_change(space.journal, edit)
    lineage = Lineage(space)
    last_at = {each.page_path: each for each in made}
    renamed = {
        path: lineage.renamed_to(last, named if path == edit.page_path else None) for path, last in last_at.items()
    }
    return [replace(each, page_path=renamed.get(each.page_path) or each.page_path) for each in made]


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
        is_replaced = not any(Lineage(space).steps(path))
        raise Conflict(
            f"{path} was changed since that edit" + (", and is now another page." if is_replaced else "."),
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
