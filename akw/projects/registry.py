"""What `akw project` does: list the projects, register one by hand, merge two, or stop recording one."""

import os
from typing import NamedTuple

from akw.base.checkout import Checkout
from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.json_files import JsonFile
from akw.base.locations import is_inside
from akw.capture import privacy
from akw.capture.ignore import has_wildcard, matches_anything, remember_worktrees
from akw.journal import arrival, database, projects
from akw.journal.database import Database
from akw.journal.projects import Project
from akw.workspace import Workspace

_MIN_ID_PREFIX = 6


class Merged(NamedTuple):
    project: Project
    segments_moved: int


class IgnoreList(NamedTuple):
    entry: str
    """The project or folder that was added or taken out."""
    entries: list[str]
    """The whole list as it is now."""


def every(space: Workspace) -> list[Project]:
    """The registered projects, newest first."""
    space.require_initialised()
    return projects.every(space.reader)


def is_ignored(space: Workspace, project: Project) -> bool:
    """Whether the project's sessions go unrecorded."""
    return privacy.is_opted_out(space.locations, space.settings, space.reader, project.path, project.name)


def required(space: Workspace, name: str) -> Project:
    """The project with this name or id, or whose id starts so, as `project ls` shows it. Raises `NotFound`."""
    if project := projects.named(space.reader, name):
        return project
    if len(name) >= _MIN_ID_PREFIX:
        by_prefix = [project for project in projects.every(space.reader) if project.id.startswith(name)]
        if len(by_prefix) == 1:
            return by_prefix[0]
    raise NotFound(f"Project not found: {name}", hint="`akw project ls` lists them.")


def add(space: Workspace, name: str, path: str, tags: list[str]) -> Project:
    """Register a folder under a name. Doing it again only adds the tags."""
    if not name.strip():
        raise Invalid("The project's name is empty.", hint="Give one with --name.")
    folder = os.path.abspath(os.path.join(space.folder, os.path.expanduser(path)))
    db = space.journal
    with database.transaction(db):
        checkout = Checkout(folder)
        _check_name_is_free(db, name, folder, checkout)
        project = arrival.register(db, checkout, name)
        all_tags = list(dict.fromkeys([*project.tags, *map(privacy.scrub_id, tags)]))
        projects.set_details(db, project, all_tags, project.metadata)
    return project


def merge(space: Workspace, source: str, target: str) -> Merged:
    """Make the project `source` part of `target`. Pages that name the old one still count."""
    space.actor.require_curator("merge projects")
    with database.transaction(space.journal):
        leaving = required(space, source)
        staying = required(space, target)
        if leaving.id == staying.id:
            raise Invalid(f"{source} and {target} are the same project.", hint="`akw project ls` lists them.")
        return Merged(staying, projects.merge(space.journal, leaving, staying))


def ignore(space: Workspace, name: str | None, *, undo: bool = False) -> IgnoreList:
    """Stop recording a project or a folder, by default the caller's. With `undo`, record it again."""
    space.actor.require_curator("choose what is recorded")
    name = (name or ".").strip()
    is_folder = name in (".", "..") or name.startswith("~") or "/" in name or os.sep in name
    path = os.path.normpath(os.path.join(space.folder, os.path.expanduser(name)))
    if has_wildcard(name) and not os.path.isdir(path):
        known = None
        entry = path if is_folder and not name.startswith("*") else name
    elif is_folder:
        checkout = Checkout(path)
        known = projects.find(space.reader, checkout)
        entry = known.name if known and name == "." else checkout.root
    else:
        known = projects.named(space.reader, name)
        entry = known.name if known else name

    settings = JsonFile(space.locations.settings)
    entries = space.settings.ignore
    if undo:
        spellings = {entry.lower(), name.lower()}
        if known:
            spellings |= {known.path.lower(), *projects.spellings(space.reader, known)}
        entries = [each for each in entries if each.lower() not in spellings]
    elif entry not in entries:
        entries = [*entries, entry]
        if not known and not is_folder and not has_wildcard(entry):
            space.remarks.append(f"No project is named {entry} yet. Any that gets this name is not recorded.")
        elif not matches_anything(entry, space.reader):
            space.remarks.append(f"Nothing matches {entry} yet. Whatever comes to match it is not recorded.")
        with database.transaction(space.journal):
            remember_worktrees(space.journal, Checkout(known.path if known and known.path else path))
    settings.values["ignore"] = entries
    space.locations.make(space.locations.data)
    settings.save()
    return IgnoreList(entry, entries)


def _check_name_is_free(db: Database, name: str, folder: str, checkout: Checkout) -> None:
    """Raise `Conflict` if the name belongs to a project other than the folder's own."""
    holder = projects.named(db, name)
    if holder is None or is_inside(folder, holder.path):
        return
    own = projects.find(db, checkout)
    if own is None or own.id != holder.id:
        raise Conflict(
            f"The name {holder.name} is already used, by the project at {holder.path}.",
            hint="Choose another name. If they are one project, add it under any name and run `akw project merge`.",
        )
