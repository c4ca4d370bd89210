"""Moving pages so that every link to them, and from them, still leads where it did."""

from functools import partial

from akw.base import files
from akw.base.text import clean
from akw.journal import drafts
from akw.markdown import links
from akw.markdown.page import Unreadable
from akw.pages import backlinks
from akw.search import refresh
from akw.vault.scan import every_file
from akw.vault.store import Change, digest, remove_empty_folders
from akw.workspace import Workspace


def move(space: Workspace, change: Change, moves: dict[str, str], *, action: str) -> None:
    """`moves` has each file's new path. If one is taken, none is moved."""
    moves = {source: change.free(target, carried=source) for source, target in moves.items()}
    relink(space, change, moves)
    for source, target in moves.items():
        change.move(source, target, action=action)
        drafts.note_move(space.journal, source, target)
    for source in moves:
        remove_empty_folders(space.vault.root, source)


def relink(space: Workspace, change: Change, moves: dict[str, str], *, merging: bool = False) -> None:
    """Call it before the move. With `merging`, each page is to become part of its target."""
    names = {links.name_of(path) for pair in moves.items() for path in pair}
    with refresh.index_of_disk(space) as index:
        linking = list(backlinks.linking_to(index, names))
    moved = [path for path in moves if path.endswith(".md") and not merging]
    every = list(every_file(space.vault.root))
    before, after = links.Resolver(every), links.Resolver({moves.get(path, path) for path in every})

    def mended(path: str, text: str, _newline: str) -> str:
        for link in reversed(list(links.found_in(text))):
            was = before.resolve(link.target, path) if link.target else None
            if was and after.resolve(link.target, moves.get(path, path)) != moves.get(was, was):
                text = text[: link.start] + links.written(link, moves.get(was, was)) + text[link.end :]
        return text

    for path in dict.fromkeys([*(page.path for page in linking), *moved]):
        try:
            held = space.vault.read_bytes(path)
        except Unreadable:
            continue
        decoded = files.decode(held)
        if not decoded.is_valid:
            if mended(path, decoded.text, decoded.newline) != decoded.text:
                space.remarks.append(f"{clean(path)} is not UTF-8, so its links were not updated.")
            continue
        change.edit(path, partial(mended, path))
        drafts.follow_rewrite(space.journal, path, digest(held), digest(space.vault.read_bytes(path)))
