"""Keeping personal pages out of a team's sync: ours stay here, and another person's stay on the remote."""

import os
from collections.abc import Collection
from typing import NamedTuple

from akw.base import files
from akw.base.old_encodings import decode_stored
from akw.base.text import clean, folded
from akw.journal import notes
from akw.markdown import frontmatter, links
from akw.markdown.page import Page, Unreadable, parse_page
from akw.pages import move
from akw.skills import sources
from akw.sync import disk, losses
from akw.sync.disk import Listing, Writes
from akw.sync.git_remote import Repository
from akw.vault import filenames, personal, tiers, unshared
from akw.work import plan_page
from akw.workspace import Workspace

_SKILL_PAGE = "/SKILL.md"
_SUCCESSOR = "superseded_by"


class Split(NamedTuple):
    """The personal files of one sync."""

    own: set[str]
    """Those that stay here, whatever the remote does."""
    foreign: set[str]
    """Those that another machine pushed. They stay on the remote, since deleting them would reach that machine."""


class Finder:
    """Finds the personal files in a listing. It reads each version of a page once."""

    def __init__(self, space: Workspace, store: Repository) -> None:
        self._space = space
        self._root = space.locations.vault
        self._store = store
        self._is_marked: dict[str, bool] = {}

    def here(self, ours: Listing, theirs: Listing) -> dict[str, str]:
        """For each personal file here, the page whose mark covers it."""
        for path, blob in self._unread(ours).items():
            self._is_marked[blob] = _is_marked(path, disk.read(self._root, path) or b"")
        found = self._covered(ours)
        if not found:
            return found
        found = self._skills_built_from(found, ours) | found
        resolver = links.Resolver(ours)
        for path in ours.keys() - found.keys():
            if path.startswith(tiers.CONFLICTS + "/"):
                page = filenames.original_of(path)
                if path in theirs and page not in theirs:
                    continue  # It is a teammate's edit to a page that was withdrawn, and theirs to settle.
            elif path.startswith(tiers.MERGED + "/"):
                merged_into = disk.as_page(path, disk.read(self._root, path)).get("merged_into")
                page = resolver.resolve(links.target_of(merged_into), path) or ""
            else:
                continue
            if page in found:
                found[path] = found[page]
        return found

    def split(self, base_commit: str, base: Listing, ours: Listing, theirs: Listing) -> Split:
        """Tell this person's personal files from those of others."""
        here = self.here(ours, theirs)
        unread = self._unread(theirs)
        contents = self._store.blobs(unread.values())
        for path, blob in unread.items():
            self._is_marked[blob] = _is_marked(path, contents[blob])
        there = self._covered(theirs)

        # Release 0.3.0 shared marked pages like any other, so one that is here may be a teammate's.
        exchanged = {page for page in here.values() if ours[page] == base.get(page)}
        exchanged |= {page for page in there.values() if theirs[page] == base.get(page) and page in ours}
        received = {page for page in exchanged if self._store.is_by_another(base_commit, page, personal.KEY)}
        sent = exchanged - received
        own = {path for path, page in here.items() if page not in received or ours[path] != base.get(path)}
        foreign = {path for path, page in there.items() if page not in sent or theirs[page] != base.get(page)}
        return Split(own, foreign)

    def make_way(self, base: Listing, ours: Listing, theirs: Listing) -> bool:
        """Rename each personal page or skill at whose path another has arrived. Returns whether any was renamed."""
        moves = self.clashes(base, ours, theirs)
        for old, new in moves.items():
            with self._space.vault.change("Renamed a personal page", by_rule=True) as change:
                if old.endswith(_SKILL_PAGE):
                    folder, new_folder = (path.removesuffix("SKILL.md") for path in (old, new))
                    inside = [path for path in ours if path.startswith(folder)]
                    moved = {path: new_folder + path.removeprefix(folder) for path in inside}
                    move.move(self._space, change, moved, action="move")
                    if self._space.vault.read(new).is_utf8:
                        change.set_properties(new, {"name": new.split("/")[-2]})
                else:
                    move.move(self._space, change, {old: new}, action="move")
            self._space.remarks.append(clean(f"A teammate's page arrived at {old}, so your personal one is now {new}."))
        return bool(moves)

    def clashes(self, base: Listing, ours: Listing, theirs: Listing) -> dict[str, str]:
        """A free path for each personal page that has the path of a different, shared one."""
        arrived = {folded(path) for path in theirs.keys() - base.keys() if theirs[path] != ours.get(path)}
        taken = set(map(folded, ours | theirs))
        moves = {}
        for page in sorted(set(self.here(ours, theirs).values())):
            if folded(page) in arrived and page not in base:
                moves[page] = _free_path(page, taken)
        return moves

    def _skills_built_from(self, marked: dict[str, str], ours: Listing) -> dict[str, str]:
        """The files of each skill that holds the words of a page that has been marked since."""
        found: dict[str, str] = {}
        for skill in [path for path in ours if path.endswith(_SKILL_PAGE) and _has_own_folder(path)]:
            for source in sources.listed_in(disk.as_page(skill, disk.read(self._root, skill))):
                if source.path in marked:
                    folder = skill.removesuffix("SKILL.md")
                    found |= {path: marked[source.path] for path in ours if path.startswith(folder)}
        return found

    def _unread(self, listing: Listing) -> Listing:
        return {path: blob for path, blob in listing.items() if _is_a_page(path) and blob not in self._is_marked}

    def _covered(self, listing: Listing) -> dict[str, str]:
        """The marked pages, and the files in the folders of marked skills and plans."""
        found = {path: path for path, blob in listing.items() if _is_a_page(path) and self._is_marked[blob]}
        for page in [path for path in found if _has_own_folder(path)]:
            folder = page.rpartition("/")[0] + "/"
            found |= {path: page for path in listing if path.startswith(folder)}
        return found


def note_kept(space: Workspace, own: Collection[str]) -> None:
    """Remember which files a sync kept here."""
    notes.put(space.journal, notes.SYNC_KEPT_HERE, unshared.as_list(own).decode())


def kept_before(space: Workspace, paths: Collection[str]) -> set[str]:
    """Those of these files that the last sync kept here."""
    keys = set(notes.get(space.reader, notes.SYNC_KEPT_HERE).split())
    return {path for path in paths if unshared.key_of(path) in keys}


def without_successions(root: str, pages: Writes, ours: Listing, withheld: Collection[str]) -> Writes:
    """The new content of each shared page that says it is superseded by one that teammates will not get.

    `pages` has contents that are not on disk yet.
    """
    changed: Writes = {}
    for path, (data, _) in _superseded(root, pages, ours, withheld).items():
        decoded = files.decode(data)
        text = frontmatter.set_properties(decoded.text, {_SUCCESSOR: None}, decoded.newline)
        changed[path] = decoded.encode(text.removeprefix(f"---{decoded.newline}" * 2))
    return changed


def move_successions(space: Workspace, ours: Listing, withheld: Collection[str]) -> bool:
    """Leave it to each personal page to say what it supersedes, so that the shared page stays current for teammates.

    Returns whether any page changed.
    """
    root = space.locations.vault
    superseded = _superseded(root, {}, ours, withheld)
    if not superseded:
        return False
    with space.vault.change("Kept a personal page's succession here", by_rule=True) as change:
        for path, (_, successor) in superseded.items():
            if successor not in ours:
                continue
            listed = disk.as_page(successor, disk.read(root, successor)).get_list("supersedes")
            if links.to(path) not in listed:
                change.set_properties(successor, {"supersedes": [*listed, links.to(path)]})
        for path, data in without_successions(root, {}, ours, withheld).items():
            change.write_derived(path, data or b"")
    return True


def withdrawn(root: str, store: Repository, own: Collection[str], theirs: Listing, leaving: Writes) -> list[str]:
    """The files that leave the remote because they are personal now, perhaps under another name."""
    gone = [path for path, data in leaving.items() if data is None and path in theirs]
    if not own or not gone:
        return []
    contents = store.blobs(theirs[path] for path in gone)
    deleted = {path: contents[theirs[path]] for path in gone if path not in own}
    unrelated = losses.unmoved(deleted, {path: disk.read(root, path) or b"" for path in own})
    return [clean(path) for path in gone if path not in unrelated]


def _superseded(root: str, pages: Writes, ours: Listing, withheld: Collection[str]) -> dict[str, tuple[bytes, str]]:
    """The content and the successor, by path, of each shared page whose successor is withheld."""
    if not withheld:
        return {}
    resolver = links.Resolver({*ours, *withheld})
    found = {}
    for path in sorted(ours):
        if path in withheld or not _is_a_page(path) or not tiers.is_curated(path):
            continue
        data = pages[path] if path in pages else disk.read(root, path)
        decoded = files.decode(data or b"")
        if not data or _SUCCESSOR not in decoded.text or not decoded.is_valid:
            continue
        successor = _successor_of(disk.as_page(path, data), resolver)
        if successor in withheld:
            found[path] = data, successor
    return found


def _successor_of(page: Page, resolver: links.Resolver) -> str:
    target = links.target_of(page.get(_SUCCESSOR))
    return (resolver.resolve(target, page.path) or "") if target else ""


def _is_marked(path: str, data: bytes) -> bool:
    text = decode_stored(data).text
    if personal.KEY not in text.lower():
        return False
    try:
        return personal.is_personal(parse_page(path, text))
    except Unreadable:
        return personal.is_marked_in_text(text)


def _is_a_page(path: str) -> bool:
    return path.lower().endswith(".md")


def _has_own_folder(path: str) -> bool:
    """Whether this is a plan's page, or a skill's in a folder that is not one of the vault's own."""
    if path.startswith(tiers.WORK + "/"):
        return path.split("/")[3:] == [plan_page.PLAN]
    return path.endswith(_SKILL_PAGE) and path.removesuffix(_SKILL_PAGE) not in (*tiers.FOLDERS, tiers.REJECTIONS)


def _free_path(page: str, taken: Collection[str]) -> str:
    ending = _SKILL_PAGE if page.endswith(_SKILL_PAGE) else os.path.splitext(page)[1]
    stem = page.removesuffix(ending)
    path = f"{stem}-personal{ending}"
    number = 1
    while folded(path) in taken:
        number += 1
        path = f"{stem}-personal-{number}{ending}"
    return path
