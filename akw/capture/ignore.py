"""The `ignore` setting: which folders its entries cover.

An entry is a project's name or id, or a folder, and may hold the wildcards `*`, `?` and `[…]`. It covers all that is in
the project or below the folder: submodules, worktrees anywhere, and worktrees that have since been removed.
"""

import json
import os
import re
import sqlite3
from contextlib import suppress
from fnmatch import fnmatchcase

from akw.base import layouts
from akw.base.checkout import Checkout, network_remote
from akw.base.locations import is_inside
from akw.base.text import folded
from akw.journal import notes, projects
from akw.journal.database import Database


def covers(entries: list[str], db: Database | None, folder: str, project: str = "", remote: str = "") -> bool:
    """Whether an entry covers a session in `folder`.

    `project` is a name that overrides the folder's own, and `remote` the address that a transcript gives.
    Where `db` can be written, each entry that covers the session is noted as one that works.
    """
    if not _covers(entries, db, folder, project, remote):
        return False
    if db:
        with suppress(sqlite3.Error):  # The session is left out all the same, and the next one tries again.
            for entry in entries:
                if not notes.get(db, notes.ignore_matched(entry)) and _covers([entry], db, folder, project, remote):
                    notes.put(db, notes.ignore_matched(entry), "yes")
    return True


def _covers(entries: list[str], db: Database | None, folder: str, project: str, remote: str) -> bool:
    checkout = Checkout(folder)
    if _covers_checkout(entries, db, checkout, project, network_remote(remote)):
        return True
    outer = checkout.enclosing()
    while outer:
        if _covers_checkout(entries, db, outer):
            return True
        outer = outer.enclosing()
    is_gone = not checkout.is_git and not os.path.isdir(folder)
    return is_gone and _covers_removed_worktree(entries, db, checkout.folder, network_remote(remote))


def matches_anything(entry: str, db: Database) -> bool:
    """Whether an entry has covered a session, or covers a folder that exists or a project that akw knows."""
    if notes.get(db, notes.ignore_matched(entry)) or _folders_of(entry):
        return True
    return any(covers_project([entry], db, project) for project in projects.every(db))


def names_repository(entries: list[str], folder: str) -> bool:
    """Whether an entry is the very name or path of the repository that a folder's path points to."""
    layout = layouts.of(folder)
    paths = [layouts.with_slashes(path) for path in map(_as_folder, entries) if path]
    if layout.home in paths:
        return True
    if not layouts.is_telling(layout.name) or not _names(entries, layout.name):
        return False
    return layout.is_worktree or not _is_subfolder_of_a_checkout(folder)


def folders_named(entries: list[str]) -> list[str]:
    """The existing folders that the entries name, and the repositories directly inside them."""
    return [folder for entry in entries for folder in _folders_of(entry)]


def has_wildcard(entry: str) -> bool:
    return any(mark in entry for mark in "*?[")


def remember_worktrees(db: Database, checkout: Checkout) -> None:
    """Note the worktrees of an ignored repository, so that their sessions are still known once they are removed."""
    known = _remembered_worktrees(db)
    present = dict.fromkeys(checkout.linked_worktrees(), checkout.root)
    if not present.items() <= known.items():
        notes.put(db, notes.IGNORED_WORKTREES, json.dumps(known | present))


def _covers_checkout(
    entries: list[str], db: Database | None, checkout: Checkout, project: str = "", remote: str = ""
) -> bool:
    name = project or checkout.named_project()
    known = projects.find(db, checkout, name) if db else None
    if _holds(entries, checkout.folder) or _holds(entries, checkout.root):
        return True
    if db and known and (name or not layouts.is_mount(checkout.root) or not _has_other_remote(db, known, remote)):
        return covers_project(entries, db, known)
    return _names(entries, name or checkout.name)


def covers_project(entries: list[str], db: Database, project: projects.Project) -> bool:
    """Whether an entry covers a project, under its name or one from before a merge. A wildcard is not for its id."""
    spellings = projects.spellings(db, project)
    names = [name for name in spellings if not re.fullmatch("[0-9a-f]{32}", name)]
    if any(entry.lower() in spellings for entry in entries) or any(_names(entries, name) for name in names):
        return True
    return bool(project.path) and _holds(entries, project.path)


def _covers_removed_worktree(entries: list[str], db: Database | None, folder: str, remote: str) -> bool:
    """Whether a folder that is gone shows any sign of having been a worktree of an ignored repository."""
    remembered = _remembered_worktrees(db) if db else {}
    for worktree, root in remembered.items():
        if is_inside(folder, worktree) and _covers_checkout(entries, db, Checkout(root)):
            return True
    checkouts = [Checkout(found) for found in folders_named(entries)]
    # An entry for one folder inside a repository does not ignore that whole repository.
    repositories = [(each, each.marks()) for each in checkouts if _holds(entries, each.top)]
    gone = _gone_folders(folder)
    repositories += [(each, each.marks()) for each in _repositories_beside(gone) if _covers_checkout(entries, db, each)]
    for project in projects.every(db) if db else []:
        if db and covers_project(entries, db, project):
            was_used = any(is_inside(folder, used) for used in projects.folders_used(db, project))
            if was_used and not _has_other_remote(db, project, remote):
                return True
            repositories.append((Checkout(project.path or os.sep), projects.marks_of(db, project)))
    if any(_was_worktree_of(checkout, marks, folder, remote) for checkout, marks in repositories):
        return True
    if db and remote and projects.sharing_a_mark(db, [f"remote:{remote}"]):
        return False  # It belongs to a known project, which is not ignored.
    # Any of the folders that are gone may have been the repository's top.
    names = [*_repository_names(folder), *map(os.path.basename, gone), remote.rpartition("/")[2]]
    return any(_names(entries, name) for name in names if name)


def _gone_folders(folder: str) -> list[str]:
    """A folder and those above it, as far as they are gone and lie below their user's folder."""
    gone = []
    while not os.path.isdir(folder) and not layouts.is_user_folder(folder) and folder not in gone:
        gone.append(folder)
        folder = os.path.dirname(folder)
    return gone


def _repositories_beside(folders: list[str]) -> list[Checkout]:
    """The repositories whose names these folders' names begin with, as `shop` for `shop-hotfix`."""
    tops = []
    for parent, name in map(os.path.split, folders):
        tops += [os.path.join(parent, name[: mark.start()]) for mark in re.finditer(r"(?<=.)[._-]", name)]
    return [Checkout(top) for top in tops if os.path.exists(os.path.join(top, ".git"))]


def _is_subfolder_of_a_checkout(folder: str) -> bool:
    if not os.path.isabs(folder):
        return False
    checkout = Checkout(folder)
    return checkout.is_git and checkout.folder != checkout.top


def _was_worktree_of(repository: Checkout, marks: list[str], folder: str, remote: str) -> bool:
    """Remotes settle it where both are known. Otherwise git's own list, an app's layout or a name beside it does."""
    remotes = [mark.removeprefix("remote:") for mark in marks if mark.startswith("remote:")]
    if remote and remotes:
        return remote in remotes
    if not repository.is_git:
        return False
    if any(is_inside(folder, worktree) for worktree in repository.linked_worktrees()):
        return True
    is_beside = re.match(rf"{re.escape(repository.root)}[._-]", folder) is not None  # As in `../shop-hotfix`.
    return is_beside or folded(repository.name) in map(folded, _repository_names(folder))


def _repository_names(folder: str) -> list[str]:
    """The name that a folder's path gives for its repository, if it is laid out as a worktree."""
    layout = layouts.of(folder)
    return [layout.name] if layout.is_worktree and layout.name else []


def _has_other_remote(db: Database, project: projects.Project, remote: str) -> bool:
    """Whether a session with this remote is of another repository, though it ran at one of the project's paths."""
    return (
        bool(remote) and projects.has_remote(db, project) and f"remote:{remote}" not in projects.marks_of(db, project)
    )


def _names(entries: list[str], name: str) -> bool:
    """Whether an entry is this name, or a pattern for it."""
    name = folded(name)
    patterns = [folded(entry) for entry in entries if not _as_folder(entry)]
    return any(name == pattern or (has_wildcard(pattern) and fnmatchcase(name, pattern)) for pattern in patterns)


def _holds(entries: list[str], folder: str) -> bool:
    """Whether an entry is this folder or one above it, or a pattern for one of those."""
    for path in filter(None, map(_as_folder, entries)):
        if os.path.isabs(path) and is_inside(folder, path):
            return True
        if has_wildcard(path):
            pattern = os.path.realpath(path) if os.path.isabs(path) else os.path.join("*", path.rstrip("/"))
            if fnmatchcase(folded(folder + os.sep), folded(os.path.join(pattern, "*"))):
                return True
    return False


def _as_folder(entry: str) -> str:
    """The entry as a path or a pattern for paths, or "" if it is a name."""
    path = os.path.expanduser(entry)
    return path if os.path.isabs(path) or ("/" in path and has_wildcard(path)) else ""


def _folders_of(entry: str) -> list[str]:
    """The existing folders that an entry names, and the repositories directly inside them."""
    import glob

    path = _as_folder(entry)
    if not os.path.isabs(path):
        return []
    folders = [path] if os.path.isdir(path) else [found for found in glob.glob(path) if os.path.isdir(found)]
    markers = [marker for folder in folders for marker in glob.glob(os.path.join(glob.escape(folder), "*", ".git"))]
    inner = [os.path.dirname(marker) for marker in markers]
    return folders + inner


def _remembered_worktrees(db: Database) -> dict[str, str]:
    remembered: dict[str, str] = json.loads(notes.get(db, notes.IGNORED_WORKTREES) or "{}")
    return remembered
