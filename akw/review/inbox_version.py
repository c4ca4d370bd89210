"""Marks of what a person was shown, so that a decision is refused once that has changed."""

from akw.base.errors import Conflict
from akw.review import inbox_conflicts, inbox_stale, inbox_work
from akw.review.decision import page_superseded_by
from akw.review.inbox_item import Item
from akw.vault.store import digest
from akw.workspace import Workspace

_LOOK_AGAIN = "Nothing was decided. Look at it again."
_BETWEEN = "."


def of_item(space: Workspace, item: Item) -> str:
    """A mark of an item as it is now, and of the page that deciding on it would change."""
    cited = inbox_stale.files_mark(space, item.path) if item.kind == inbox_stale.STALE else ""
    own = digest(space.vault.read_bytes(item.path) + cited.encode(errors="replace"))
    other = _page_at_stake(space, item)
    return f"{own}{_BETWEEN}{of_page(space, other)}" if other else own


def of_page(space: Workspace, path: str) -> str:
    """A mark of a page as it is now, which may be that there is none."""
    return digest(space.vault.read_bytes(path)) if space.vault.exists(path) else "absent"


def check_item(space: Workspace, item: Item, shown: str) -> None:
    """Raise `Conflict` unless the item still has the mark that it was shown with."""
    now = of_item(space, item)
    if now == shown:
        return
    is_itself_unchanged = now.partition(_BETWEEN)[0] == shown.partition(_BETWEEN)[0]
    other = _page_at_stake(space, item) if is_itself_unchanged else None
    raise _changed(other or item.path)


def check_page(space: Workspace, path: str, shown: str) -> None:
    """Raise `Conflict` unless the page still has the mark that it was shown with."""
    if of_page(space, path) != shown:
        raise _changed(path)


def _changed(path: str) -> Conflict:
    return Conflict(f"{path} changed while it was on show.", hint=_LOOK_AGAIN)


def _page_at_stake(space: Workspace, item: Item) -> str | None:
    """The page in dispute, the page that a draft asks to replace, or the plan whose spec this is."""
    if item.kind == inbox_conflicts.CONFLICT:
        return item.id
    if item.is_a_draft:
        return page_superseded_by(space, space.vault.read(item.path))
    return inbox_work.plan_of(space, item).path if item.kind == inbox_work.SPEC else None
