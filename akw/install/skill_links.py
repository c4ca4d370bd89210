"""Making skills and personas available to the hosts, by flat links into the vault."""

import os
from dataclasses import dataclass

from akw import hosts, skills
from akw.base import files
from akw.base.text import clean
from akw.hosts import conventions
from akw.hosts.contract import Persona, PersonaFormat
from akw.install.connect import Outcome, present_hosts
from akw.skills import AGENT, SKILL, Item
from akw.vault import place, starter, tiers
from akw.workspace import Workspace

LINKED = "linked"
UNLINKED = "unlinked"
UNCHANGED = "unchanged"
REFUSED = "refused"

_SHIPPED_DOMAIN = "akw"
_SHIPPED_FOLDER = f"{tiers.SKILLS}/{_SHIPPED_DOMAIN}/"
_COPY_HEADER = "# `akw agent link` made this from "
_WINDOWS_LONG_PATH = "\\\\?\\"


@dataclass(frozen=True)
class Link:
    """What became of one skill or persona in one host's folder."""

    name: str
    link: str
    state: str


def link(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Link the skills or personas with these names, or all of them. A file that is someone else's is never replaced."""
    space.actor.require_curator(f"give a {kind} to the hosts")
    items = [skills.find(space, kind, name) for name in names] or skills.every(space, kind)
    for item in items:
        _remark_on_missing_properties(space, item)
    links = []
    for item in items:
        if kind == SKILL:
            links += [_link_skill(space, item, folder, dry_run=dry_run) for folder in _skills_folders()]
        else:
            links += [_link_persona(space, item, host_name, dry_run=dry_run) for host_name in _persona_hosts()]
    return links


def unlink(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Remove the links into the vault that have these names, or all. One whose page is gone can still be named."""
    space.actor.require_curator(f"take a {kind} from the hosts")
    removed = []
    for folder in _folders(kind):
        for path, source in _links_in(space.locations.vault, folder).items():
            name = source.split("/", 2)[-1].removesuffix(".md")  # It follows the two folders of the tier.
            slug = name.rpartition("/")[2]
            if names and {name, slug, source, f"{source}/SKILL.md"}.isdisjoint(names):
                continue
            removed.append(Link(name, path, UNLINKED))
            if not dry_run:
                files.remove(path)
    return removed


def kinds_still_linked(space: Workspace) -> list[str]:
    """The kinds that have a link which the person made, as against one that `akw install` made."""
    kinds = []
    for kind in (SKILL, AGENT):
        sources = [source for folder in _folders(kind) for source in _links_in(space.locations.vault, folder).values()]
        if any(not source.startswith(_SHIPPED_FOLDER) for source in sources):
            kinds.append(kind)
    return kinds


def follow_move(space: Workspace, old_vault: str) -> None:
    """Point the links and copies that came from the vault's old folder at its present one."""
    for kind in (SKILL, AGENT):
        for folder in _folders(kind):
            for path, source in _links_in(old_vault, folder).items():
                try:
                    _point_at(path, os.path.join(space.locations.vault, source), is_folder=kind == SKILL)
                except OSError as error:
                    space.remarks.append(f"{path} still leads to the old folder: {error.strerror}. Link it again.")


def _point_at(path: str, source: str, *, is_folder: bool) -> None:
    if os.path.islink(path):
        scratch = f"{path}.akw-new"
        files.remove(scratch)
        os.symlink(source, scratch, target_is_directory=is_folder)
        files.replace(scratch, path)
    else:
        content = files.read_text(path).partition("\n")[2]
        files.write_atomic(path, f"{_COPY_HEADER}{source}\n{content}".encode())


def with_shipped_skills(space: Workspace, outcomes: list[Outcome], *, connect: bool, dry_run: bool) -> None:
    """Link akw's own skills into the hosts that were just connected, or unlink them from those just disconnected.

    What changes is added to each host's outcome.
    """
    succeeded = [outcome for outcome in outcomes if not outcome.error]
    if connect:
        _link_shipped(space, succeeded, dry_run=dry_run)
    else:
        staying = set(present_hosts()) - {outcome.host for outcome in outcomes}
        _unlink_shipped(space, succeeded, staying, dry_run=dry_run)


def _link_shipped(space: Workspace, outcomes: list[Outcome], *, dry_run: bool) -> None:
    if outcomes and not dry_run:
        if place.fault(space.locations):
            return  # The command names it. The hooks are in place, and record without the vault.
        space.locations.make(space.locations.vault)
        starter.plant(space.vault)
    shipped = [item for item in skills.every(space, SKILL) if item.domain == _SHIPPED_DOMAIN]
    for outcome in outcomes:
        folder = hosts.load_setup(outcome.host).skills_folder()
        try:
            links = [_link_skill(space, item, folder, dry_run=dry_run) for item in shipped]
        except OSError as error:  # As on Windows without developer mode.
            space.remarks.append(f"akw's skills could not be linked into {folder}: {error.strerror}.")
            continue
        if slugs := [each.name.partition("/")[2] for each in links if each.state == LINKED]:
            outcome.changes.append(f"linked the skills {', '.join(slugs)}")


def _unlink_shipped(space: Workspace, outcomes: list[Outcome], staying_hosts: set[str], *, dry_run: bool) -> None:
    """A folder that one of the staying hosts reads too keeps its links."""
    still_read = {hosts.load_setup(name).skills_folder() for name in staying_hosts}
    for outcome in outcomes:
        folder = hosts.load_setup(outcome.host).skills_folder()
        if folder in still_read:
            continue
        linked = _links_in(space.locations.vault, folder)
        paths = [path for path, source in linked.items() if source.startswith(_SHIPPED_FOLDER)]
        if not paths:
            continue
        if not dry_run:
            for path in paths:
                files.remove(path)
            _remove_if_empty(folder)
        outcome.changes.append(f"unlinked the skills {', '.join(map(os.path.basename, paths))}")


def _remove_if_empty(folder: str) -> None:
    """Remove an empty skills folder. The shared one takes its parent with it, since that belongs to no host."""
    if os.path.islink(folder) or os.listdir(folder):
        return
    os.rmdir(folder)
    parent = os.path.dirname(folder)
    if folder == conventions.shared_skills_folder() and not os.listdir(parent):
        os.rmdir(parent)


def _remark_on_missing_properties(space: Workspace, item: Item) -> None:
    page = space.vault.read(item.path)
    if missing := [key for key in ("name", "description") if not page.get(key)]:
        space.remarks.append(f"{item.path} has no {' or '.join(missing)} property. Some hosts skip it until it does.")


def _folders(kind: str) -> list[str]:
    if kind == SKILL:
        return _skills_folders()
    return [hosts.load_setup(name).personas_folder() for name in _persona_hosts()]


def _skills_folders() -> list[str]:
    """Every host's skills folder, whether or not the host is in use. A shared one is listed once."""
    folders = (hosts.load_setup(name).skills_folder() for name in hosts.names_with(hosts.SETUP))
    return list(dict.fromkeys(folders))


def _persona_hosts() -> list[str]:
    return present_hosts() or [hosts.DEFAULT]


def _link_skill(space: Workspace, item: Item, folder: str, *, dry_run: bool) -> Link:
    return _place(space, item, os.path.join(folder, item.slug), copy=None, dry_run=dry_run)


def _link_persona(space: Workspace, item: Item, host_name: str, *, dry_run: bool) -> Link:
    setup = hosts.load_setup(host_name)
    path = os.path.join(setup.personas_folder(), item.slug + setup.PERSONA_FORMAT.suffix)
    return _place(space, item, path, copy=_persona_copy(space, item, setup.PERSONA_FORMAT), dry_run=dry_run)


def _persona_copy(space: Workspace, item: Item, persona_format: PersonaFormat) -> bytes | None:
    """A persona in a host's own format, under a line that names its source. None if the host reads the page itself."""
    if persona_format.render is None:
        return None
    page = space.vault.read(item.path)
    persona = Persona(clean(page.get("name") or item.slug), clean(page.summary), clean(page.body.strip()))
    source = os.path.join(space.locations.vault, item.source)
    return f"{_COPY_HEADER}{source}\n{persona_format.render(persona)}".encode()


def _place(space: Workspace, item: Item, path: str, *, copy: bytes | None, dry_run: bool) -> Link:
    """Put a link to the item at this path, or the copy if there is one."""
    source = _source_of(space.locations.vault, path)
    if source == item.source:
        if copy is None or copy == files.read_bytes(path):
            return Link(item.name, path, UNCHANGED)
    elif os.path.lexists(path):
        is_stale_link = bool(source) and not space.vault.exists(source)  # It is akw's, and its page has moved.
        if not is_stale_link:
            return Link(item.name, path, REFUSED)
    if not dry_run:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.remove(path)
        if copy is None:
            os.symlink(os.path.join(space.locations.vault, item.source), path, target_is_directory=item.kind == SKILL)
        else:
            files.write_atomic(path, copy)
    return Link(item.name, path, LINKED)


def _links_in(vault: str, folder: str) -> dict[str, str]:
    """The links and copies in a folder that come from the vault: each one's path, with its source."""
    if not os.path.isdir(folder):
        return {}
    links = {}
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if source := _source_of(vault, path):
            links[path] = source
    return links


def _source_of(vault: str, path: str) -> str:
    """The path in the vault that a link leads to, or that a copy was made from. "" for any other file."""
    if os.path.islink(path):
        target = os.readlink(path).removeprefix(_WINDOWS_LONG_PATH)
    elif path.endswith(_copy_suffixes()) and os.path.isfile(path):
        first_line = files.read_text(path).partition("\n")[0]
        target = first_line.removeprefix(_COPY_HEADER)
    else:
        return ""
    if not target.startswith(vault + os.sep):
        return ""
    return target.removeprefix(vault + os.sep).replace(os.sep, "/")


def _copy_suffixes() -> tuple[str, ...]:
    formats = (hosts.load_setup(name).PERSONA_FORMAT for name in hosts.names_with(hosts.SETUP))
    return tuple(each.suffix for each in formats if each.render)
