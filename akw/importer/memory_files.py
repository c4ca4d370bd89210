"""Finding the memory that a person already has: a host's notes, and the files of instructions that they name."""

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from akw import hosts
from akw.base import clock, dates, files
from akw.base.checkout import Checkout
from akw.base.errors import Invalid
from akw.base.locations import is_inside
from akw.base.text import clean
from akw.capture import ignore, privacy
from akw.current_project import Scope, project_given, project_named
from akw.export import block
from akw.hosts import known_profiles
from akw.hosts.contract import MemoryFolder
from akw.importer import memory_items, own_history, scrub
from akw.importer.memory_items import Item
from akw.importer.memory_offer import Offer
from akw.journal import append, database, projects
from akw.redaction.redact import redact
from akw.vault import tombstones
from akw.vault.tombstones import Tombstones
from akw.workspace import Workspace

MAX_BYTES = 200_000

_NO_PROJECT = "its project is not known here. Run `akw import` in that project's folder"


@dataclass
class Offered:
    files: int = 0
    proposals: int = 0
    skipped: list[tuple[str, str]] = field(default_factory=list)
    """Each path with the reason."""


@dataclass(frozen=True)
class _File:
    path: str
    owner: MemoryFolder
    """Whose it is. For a file of instructions, only the project's folder and `is_global` are set."""
    index: str = ""
    """The name of the index in its folder, if it is one of a host's notes."""
    is_named: bool = False


def is_markdown(path: str) -> bool:
    return path.lower().endswith(".md") and os.path.isfile(path)


def offer(space: Workspace, paths: list[str], *, host: str | None, since: str, project: str, dry_run: bool) -> Offered:
    """Propose what is new in the files at these paths, or with none, in the hosts' own notes.

    `project` chooses among the notes, and says whose a named file is.
    """
    result = Offered()
    found = list(_find(space, [os.path.abspath(path) for path in paths], host))
    if not found:
        return result
    offering = Offer(space, dry_run=dry_run)
    for file in found:
        try:
            changed_at = clock.from_epoch(os.path.getmtime(file.path))
            if changed_at < dates.span_of(since)[0] or not _is_wanted(space, file, project):
                continue
            items = _items(file)
            result.files += 1
            scope = _scope(space, file, project, register=False)
            if scope and changed_at <= _forgotten_until(space, offering.removed, scope, file.owner):
                continue
            if items and not dry_run:
                scope = _scope(space, file, project, register=True)
        except (OSError, Invalid) as error:
            reason = error.message if isinstance(error, Invalid) else scrub.reason(error)
            result.skipped.append((clean(file.path), reason))
            continue
        result.proposals += offering.add(scope, redact(clean(os.path.basename(file.path))), items)
    return result


def _find(space: Workspace, paths: list[str], only_host: str | None) -> Iterator[_File]:
    known = [Checkout(space.folder).root, *(project.path for project in projects.every(space.reader) if project.path)]
    named = dict.fromkeys(filter(is_markdown, paths))
    for name in hosts.names_with(hosts.MEMORY):
        memory = hosts.load_memory(name)
        for path in list(named):
            parent = os.path.dirname(path)
            for folder in [
                *memory.folders_in(parent, known),
                *own_history.memory_folders(space.locations, name, known),
            ]:
                if folder.path == parent and path in named:
                    del named[path]
                    yield _File(path, folder, memory.INDEX, is_named=True)
        if only_host in (None, name):
            given = [folder for path in filter(os.path.isdir, paths) for folder in memory.folders_in(path, known)]
            for folder in given if paths else own_history.memory_folders(space.locations, name, known):
                notes = sorted(glob.glob(os.path.join(glob.escape(folder.path), "**", "*.md"), recursive=True))
                yield from (_File(path, folder, memory.INDEX) for path in filter(os.path.isfile, notes))
    yield from (_File(path, _owner_of_instructions(space, path), is_named=True) for path in named)


def _owner_of_instructions(space: Workspace, path: str) -> MemoryFolder:
    """A file in a host's own folder holds in every project, and so does the file that one there is a link to."""
    folder = os.path.dirname(path)
    for host_folder in (profile.folder for profile in known_profiles.present(space.locations)):
        is_linked = os.path.realpath(os.path.join(host_folder, os.path.basename(path))) == os.path.realpath(path)
        if is_linked or folder == host_folder or is_inside(folder, os.path.join(host_folder, "rules")):
            return MemoryFolder("", is_global=True)
    if folder == os.path.expanduser("~"):
        return MemoryFolder("", is_global=True)
    return MemoryFolder(
        "", folder if Checkout(folder).is_git else f"{folder}{os.sep}".split(f"{os.sep}.claude{os.sep}")[0]
    )


def _is_wanted(space: Workspace, file: _File, only_project: str) -> bool:
    """Whether the options and the settings let a file in. Raises `Invalid` where the person should know why not."""
    folder = file.owner.project_folder
    known = _known_project(space, file.owner)
    is_ignored = bool(folder) and privacy.is_opted_out(space.locations, space.settings, space.reader, folder)
    for project in (known, _chosen_project(space, only_project) if file.is_named else None):
        is_ignored = is_ignored or (bool(project) and _is_ignored(space, project))
    if is_ignored and file.is_named:
        raise Invalid("its project is ignored, or it is in the vault")
    if is_ignored:
        return False
    if only_project:
        return file.is_named or _is_chosen(space, only_project, known, folder)
    if not (known or folder or file.owner.is_global):
        raise Invalid(_NO_PROJECT)
    return True


def _is_ignored(space: Workspace, project: projects.Project | None) -> bool:
    return project is not None and ignore.covers_project(space.settings.ignore, space.reader, project)


def _is_chosen(space: Workspace, chosen: str, known: projects.Project | None, folder: str) -> bool:
    meant = _chosen_project(space, chosen)
    if known and meant:
        return known.id == meant.id
    checkout = Checkout(folder)
    return bool(folder) and (chosen.lower() == checkout.name.lower() or os.path.realpath(chosen) == checkout.root)


def _chosen_project(space: Workspace, chosen: str) -> projects.Project | None:
    """The registered project that `--project` means, by its name or its folder."""
    named = projects.named(space.reader, chosen) if chosen else None
    if named or not os.path.isdir(chosen):
        return named
    return projects.find(space.reader, Checkout(os.path.abspath(chosen)))


def _known_project(space: Workspace, owner: MemoryFolder) -> projects.Project | None:
    """Where the folder is gone, the project that its sessions went to says more than its path."""
    if not os.path.isdir(owner.project_folder):
        for session_id in owner.sessions:
            segment = append.latest_segment(space.reader, privacy.scrub_id(session_id))
            if segment and segment["project_id"]:
                return projects.named(space.reader, segment["project_id"])
    return projects.find(space.reader, Checkout(owner.project_folder)) if owner.project_folder else None


def _scope(space: Workspace, file: _File, chosen: str, *, register: bool) -> Scope | None:
    """The project that a file's proposals are for. None stands for every project."""
    folder = file.owner.project_folder
    known = _known_project(space, file.owner)
    if chosen and file.is_named:
        known = _chosen_project(space, chosen)
        if not known and not os.path.isdir(chosen):
            return project_given(space, chosen) if register else project_named(space, chosen)
        folder = os.path.abspath(chosen)
    elif file.owner.is_global:
        return None
    if known:
        return project_named(space, known.id)
    checkout = Checkout(folder)
    if register:
        with database.transaction(space.journal):
            return project_named(space, projects.register(space.journal, checkout).id)
    project_id = projects.id_for(checkout)  # A project that was forgotten is known only by this.
    return Scope(checkout.name, project_id, frozenset([checkout.name.lower(), project_id]))


def _forgotten_until(space: Workspace, removed: Tombstones, project: Scope, owner: MemoryFolder) -> str:
    """The time until which a project is forgotten, or "". Once its folder is gone, only its sessions may show that."""
    times = [removed.projects.get(tombstones.key(project.id), "")]
    if not projects.named(space.reader, project.id):
        times += [removed.until(privacy.scrub_id(session_id)) for session_id in owner.sessions]
    return max(times)


def _items(file: _File) -> list[Item]:
    if os.path.getsize(file.path) > MAX_BYTES:
        raise Invalid(f"it is larger than the limit of {MAX_BYTES:,} bytes for a file of memory")
    text = block.left_out(clean(files.read_text(file.path)), os.path.basename(file.path))
    text = redact(text)  # Whole, since a secret or a private part may span items.
    folder, name = os.path.split(file.path)
    if not file.index:
        return memory_items.of_instructions(text)
    if name == file.index:
        return memory_items.of_index(text, os.listdir(folder))
    return memory_items.of_note(text)
