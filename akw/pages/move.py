"""Moving pages so that every link to them, and from them, still leads where it did."""

import posixpath
from contextlib import nullcontext
from functools import partial

from akw.base import files
from akw.base.errors import NotFound
from akw.base.text import clean, folded
from akw.journal import drafts
from akw.markdown import canvas, links
from akw.markdown.page import Unreadable
from akw.pages.link_map import LinkMap, link_map
from akw.vault.neighbours import Neighbours
from akw.vault.scan import READ_ENDINGS
from akw.vault.store import Change, digest, remove_empty_folders
from akw.workspace import Workspace


def move(space: Workspace, change: Change, moves: dict[str, str], *, action: str, known: LinkMap | None = None) -> None:
    """Move files, and mend the links. `moves` has each file's new path. If one of those is taken, nothing is moved.

    A caller that makes many moves passes one map as `known`, so that the vault is surveyed once.
    """
    moves = {source: change.free(target, carried=source) for source, target in moves.items()}
    with nullcontext(known) if known else link_map(space) as surveyed:
        _relink(space, change, moves, surveyed, merging=False)
        for source, target in moves.items():
            change.move(source, target, action=action)
            drafts.note_move(space.journal, source, target)
            surveyed.note_move(source, target)
    for source in moves:
        remove_empty_folders(space.vault.root, source)


def relink_for_merge(space: Workspace, change: Change, moves: dict[str, str]) -> None:
    """Point links at the page that each of these is to become part of. The merged page's own links stay."""
    with link_map(space) as known:
        _relink(space, change, moves, known, merging=True)


def _relink(space: Workspace, change: Change, moves: dict[str, str], known: LinkMap, *, merging: bool) -> None:
    paths = known.linking_to({links.name_of(path) for path in (*moves, *moves.values())})
    if not merging:
        paths += [path for path in moves if path.endswith(READ_ENDINGS)]
    mender = _LinkMender(known, moves, Neighbours(space.vault.root))
    for path in dict.fromkeys(paths):
        _relink_page(space, change, mender, path)
        known.note_links(path)


class _LinkMender:
    """Compares where each link leads before the moves with where it would lead after them."""

    def __init__(self, known: LinkMap, moves: dict[str, str], neighbours: Neighbours) -> None:
        self._known = known
        self._neighbours = neighbours
        self._moves = moves

    def mended(self, path: str, text: str) -> str:
        """The text of the page or the canvas at `path`, with each link that would go astray rewritten."""
        if not path.endswith(canvas.ENDING):
            return self._mended_markdown(path, text)
        text = canvas.edited(text, "text", partial(self._mended_markdown, path))
        return canvas.edited(text, "file", self._mended_card)

    def _mended_card(self, file: str) -> str:
        """A file card has a whole path, from the top of Obsidian's vault."""
        prefix = self._neighbours.prefix
        new_paths = {folded(prefix + source): prefix + target for source, target in self._moves.items()}
        return new_paths.get(folded(file), file)

    def _mended_markdown(self, path: str, text: str) -> str:
        new_path = self._moves.get(path, path)
        for link in reversed(list(links.found_in(text))):  # From the end, so that the earlier positions hold.
            if link.target and (new_target := self._new_target(link.target, path, new_path)):
                text = text[: link.start] + links.written(link, new_target) + text[link.end :]
        return text

    def _new_target(self, target: str, path: str, new_path: str) -> str | None:
        """What a link must name once its page is at `new_path`, or None if it can stay as it is."""
        namesakes = self._known.named(links.name_of(target))
        old_target = self._neighbours.resolver_among(namesakes).resolve(target, path)
        if not old_target:
            return _way_out(target, path, new_path)
        new_target = self._moves.get(old_target, old_target)
        after = self._neighbours.resolver_among([*(namesakes - self._moves.keys()), *self._moves.values()])
        return None if after.resolve(target, new_path) == new_target else new_target


def _way_out(target: str, path: str, new_path: str) -> str | None:
    """For a relative link that leaves the vault, the way to the same file from `new_path`. None for any other link."""
    from_root = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    if not from_root.startswith("../") or path.count("/") == new_path.count("/"):
        return None
    return "../" * new_path.count("/") + from_root


def _relink_page(space: Workspace, change: Change, mender: _LinkMender, path: str) -> None:
    try:
        before = space.vault.read_bytes(path)
    except (Unreadable, NotFound):
        return
    decoded = files.decode(before)
    if mender.mended(path, decoded.text) == decoded.text:
        return
    if not decoded.is_valid:
        space.remarks.append(f"{clean(path)} is not UTF-8, so its links were not updated.")
        return
    change.edit(path, lambda text, _newline: mender.mended(path, text))
    drafts.follow_rewrite(space.journal, path, digest(before), digest(space.vault.read_bytes(path)))
