"""`akw source`: adding, listing and removing the folders that are searched beside the vault."""

from __future__ import annotations

import itertools
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from akw.base.errors import Conflict, Invalid, NotFound
from akw.base.json_files import JsonFile
from akw.base.locations import is_inside
from akw.base.locks import locked
from akw.base.source import PREFIX, RECORD, Source, from_setting, is_name
from akw.base.text import clean
from akw.current_project import project_given
from akw.vault import filenames, source_scan
from akw.vault.exclusions import Exclusions
from akw.vault.scan import Scan
from akw.workspace import Workspace

if TYPE_CHECKING:
    from akw.index.index import Progress


@dataclass(frozen=True)
class Listed:
    """A source and its state. The fields are the keys of `--json`."""

    name: str
    path: str
    trust: str
    project: str | None
    pages: int
    missing: bool
    problem: str | None
    """Why it gives no notes, in words that follow its path."""
    vaults: list[str]
    """The folders in it that are left out because each is an akw vault, apart from the one in use."""


def every(space: Workspace) -> list[Listed]:
    """The sources, in the order in which they were added."""
    return [_listed(space, source) for source in space.sources()]


def add(
    space: Workspace, path: str, *, trust: str = RECORD, project: str = "", name: str = "", progress: Progress = iter
) -> Listed:
    """Make a folder a source. One that is a source already gets this trust and project in place of its own."""
    from akw.search.source_index import index_notes  # `akw status` lists the sources, and needs no index.

    space.actor.require_curator("add a source")
    space.require_initialised()
    folder = _folder_meant(space, path)
    project = project_given(space, project.strip()).name if project.strip() else ""
    with locked(space.locations.vault_lock, wait=space.wait, what="the settings"):
        sources = space.sources()
        earlier = next((source for source in sources if _is_at(source, folder)), None)
        taken = {source.name.casefold() for source in sources if source is not earlier}
        name = name.strip() or (earlier.name if earlier else _free_name(folder, taken))
        _check_name(name, taken)
        added = Source(name, folder, trust, clean(project))
        if fault := source_scan.fault_of(space.locations, added):
            raise Invalid(f"{clean(folder)} {fault}.", hint="Give a folder of notes, outside the vault.")
        _save(space, earlier, added)
    if earlier:
        space.remarks.append(f"{clean(folder)} was a source already. Its trust and project are now as given.")
    index_notes(space, progress)  # Now, since a prompt's recall has time for only a few.
    return _listed(space, added)


def remove(space: Workspace, given: str) -> Listed:
    """Stop searching a source, given its name or its folder, and take its text out of the index and the vectors."""
    from akw.search.semantic.embed import drop_unused_vectors
    from akw.search.source_index import index_notes

    space.actor.require_curator("remove a source")
    with locked(space.locations.vault_lock, wait=space.wait, what="the settings"):
        source = _source_meant(space, given)
        listed = _listed(space, source)
        _save(space, source, None)
    index_notes(space)
    drop_unused_vectors(space)
    return listed


def _listed(space: Workspace, source: Source) -> Listed:
    fault = source_scan.fault_of(space.locations, source)
    found = Scan() if fault else source_scan.scan_source(space.locations, source, space.sources())
    return Listed(
        name=source.name,
        path=source.path,
        trust=source.trust,
        project=source.project or None,
        pages=len(found.stamps) - len(Exclusions(source.folder).among(found.stamps)),
        missing=bool(fault),
        problem=fault or (None if found.stamps else source_scan.NO_NOTES),
        vaults=source_scan.vaults_in(found),
    )


def _folder_meant(space: Workspace, path: str) -> str:
    if not path.strip() or "\0" in path:
        raise Invalid(f"{path!r} is not a path.", hint="Give a folder of notes.")
    return os.path.realpath(os.path.join(space.folder, os.path.expanduser(path)))


def _is_at(source: Source, folder: str) -> bool:
    return is_inside(source.folder, folder) and is_inside(folder, source.folder)


def _source_meant(space: Workspace, given: str) -> Source:
    sources = space.sources()
    name = given.removeprefix(PREFIX).rstrip("/").casefold()
    by_name = [source for source in sources if source.name.casefold() == name]
    found = by_name or [source for source in sources if _is_at(source, _folder_meant(space, given))]
    if not found:
        names = ", ".join(source.name for source in sources)
        hint = f"The sources are {names}." if names else "There is none. `akw source add` adds one."
        raise NotFound(f"{clean(given)} is not a source.", hint=hint)
    return found[0]


def _free_name(folder: str, taken: set[str]) -> str:
    """The folder's name. If that is taken, its parent's name goes before it, and then a number after it."""
    parent, own = (clean(name) for name in os.path.split(folder))
    short = filenames.slug(own) or "notes"
    long = filenames.slug(f"{os.path.basename(parent)} {short}")
    names = itertools.chain((short, long), (f"{long}-{number}" for number in itertools.count(2)))
    return next(name for name in names if is_name(name) and name.casefold() not in taken)


def _check_name(name: str, taken: set[str]) -> None:
    if not is_name(name):
        raise Invalid(f"A source cannot be named {clean(name)!r}.", hint="Use letters, digits and hyphens.")
    if name.casefold() in taken:
        raise Conflict(f"Another source is named {name}.", hint="Give another --name, or remove that source.")


def _save(space: Workspace, old: Source | None, new: Source | None) -> None:
    """Put one entry of the settings in place of another. Entries that akw could not read stay as they are."""
    settings = JsonFile(space.locations.settings)
    entries = settings.section("sources", list)
    at = len(entries)
    for position, source in enumerate(map(from_setting, entries)):
        if old and source and vars(source) == vars(old):
            at = position
    entries[at : at + 1] = [{key: value for key, value in vars(new).items() if value}] if new else []
    if not entries:
        del settings.values["sources"]
    settings.save()
