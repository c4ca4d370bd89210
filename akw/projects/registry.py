"""The curator's side of the project registry."""

import os

from akw.base.checkout import Checkout
from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.json_files import JsonFile
from akw.base.locations import is_inside
from akw.capture import privacy
from akw.journal import database, projects
from akw.journal.projects import Project
from akw.workspace import Workspace


def add(space: Workspace, name: str, path: str, tags: list[str]) -> Project:
    """Register a folder under a name. Doing it again only adds the tags."""
    if not name.strip():
        raise Invalid("The project's name is empty.", hint="Give one with --name.")
    folder = os.path.abspath(os.path.join(space.folder, os.path.expanduser(path)))
    with database.transaction(db := space.journal):
        checkout, taken = Checkout(folder), projects.named(db, name)
        if taken and not is_inside(folder, taken.path) and getattr(projects.find(db, checkout), "id", "") != taken.id:
            raise Conflict(
                f"The name {taken.name} is already used, by the project at {taken.path}.",
                hint="Choose another name. If they are one project, add it under any name and run `akw project merge`.",
            )
        project = projects.register(db, checkout, name)
        projects.set_details(
            db, project, list(dict.fromkeys([*project.tags, *map(privacy.scrub_id, tags)])), project.metadata
        )
    return project


def merge(space: Workspace, source: str, target: str) -> tuple[Project, int]:
    """Make two projects one. Returns it, and how many segments moved. Pages that name the old one still count."""
    space.actor.require_curator("merge projects")
    with database.transaction(db := space.journal):
        leaving, staying = required(space, source), required(space, target)
        if leaving.id == staying.id:
            raise Invalid(f"{source} and {target} are the same project.", hint="`akw project ls` lists them.")
        return staying, projects.merge(db, leaving, staying)


def ignore(space: Workspace, name: str | None, *, undo: bool = False) -> tuple[str, list[str]]:
    """Stop recording a project or a folder, or start again. Returns the entry, and the whole list."""
    space.actor.require_curator("choose what is recorded")
    name = (name or ".").strip()
    is_folder = name in (".", "..") or name.startswith("~") or "/" in name or os.sep in name
    checkout = Checkout(os.path.join(space.folder, os.path.expanduser(name)))
    known = projects.find(space.reader, checkout) if is_folder else projects.named(space.reader, name)
    entry = checkout.root if is_folder else known.name if known else name
    if name == "." and known:
        entry = known.name
    same = {
        entry.lower(),
        name.lower(),
        *([known.path.lower(), *projects.spellings(space.reader, known)] if known else []),
    }
    settings = JsonFile(space.locations.settings)
    listed = space.settings.ignore
    if undo:
        listed = [each for each in listed if each.lower() not in same]
    elif entry not in listed:
        listed = [*listed, entry]
        if not known and not is_folder:
            space.remarks.append(f"No project is named {entry} yet. Any that gets this name is not recorded.")
    settings.values["ignore"] = listed
    space.locations.make(space.locations.data)
    settings.save()
    return entry, listed


def required(space: Workspace, name: str) -> Project:
    """By name, id, or the start of an id as `project ls` shows it."""
    by_prefix = [each for each in projects.every(space.reader) if len(name) >= 6 and each.id.startswith(name)]
    if project := projects.named(space.reader, name) or (by_prefix[0] if len(by_prefix) == 1 else None):
        return project
    raise NotFound(f"Project not found: {name}", hint="`akw project ls` lists them.")
