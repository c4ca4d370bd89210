"""Making skills and personas available to the hosts, by flat links into the vault."""

import os

from akw import hosts, skills
from akw.base import files
from akw.base.errors import AkwError
from akw.hosts import conventions
from akw.install import links, persona_links
from akw.install.connect import Outcome, present_hosts
from akw.install.links import LINKED, UNLINKED
from akw.install.links import REFUSED as REFUSED
from akw.install.links import Link as Link
from akw.skills import AGENT, SKILL, Item
from akw.vault import place, starter, tiers
from akw.workspace import Workspace

_SHIPPED_DOMAIN = "akw"
_SHIPPED_FOLDER = f"{tiers.SKILLS}/{_SHIPPED_DOMAIN}/"


def link(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Link the skills or personas with these names, or all of them. A file that is someone else's is never replaced."""
    space.actor.require_curator(f"give a {kind} to the hosts")
    items = [skills.find(space, kind, name) for name in names] or skills.every(space, kind)
    for item in items:
        _remark_on_missing_properties(space, item)
    made = []
    for item in items:
        if kind == SKILL:
            made += [_link_skill(space, item, folder, dry_run=dry_run) for folder in _skills_folders()]
        else:
            made += [persona_links.link(space, item, host_name, dry_run=dry_run) for host_name in _persona_hosts()]
    return made


def unlink(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Remove the links into the vault that have these names, or all. One whose page is gone can still be named."""
    space.actor.require_curator(f"take a {kind} from the hosts")
    removed = []
    for folder in _folders(kind):
        for path, source in links.in_folder(space.locations.vault, folder).items():
            name = source.split("/", 2)[-1].removesuffix(".md")  # It follows the two folders of the tier.
            slug = name.rpartition("/")[2]
            if names and {name, slug, source, f"{source}/SKILL.md"}.isdisjoint(names):
                continue
            removed.append(Link(name, path, UNLINKED))
            if not dry_run:
                links.remove(space, path)
    return removed


def kinds_still_linked(space: Workspace) -> list[str]:
    """The kinds that have a link which the person made, as against one that `akw install` made."""
    kinds = []
    for kind in (SKILL, AGENT):
        sources = [
            source for folder in _folders(kind) for source in links.in_folder(space.locations.vault, folder).values()
        ]
        if any(not source.startswith(_SHIPPED_FOLDER) for source in sources):
            kinds.append(kind)
    return kinds


def follow_move(space: Workspace, old_vault: str) -> None:
    """Point the links and copies that came from the vault's old folder at its present one."""
    for kind in (SKILL, AGENT):
        for folder in _folders(kind):
            for path, source in links.in_folder(old_vault, folder).items():
                try:
                    links.point_at(path, os.path.join(space.locations.vault, source))
                except OSError as error:
                    space.remarks.append(f"{path} still leads to the old folder: {error.strerror}. Link it again.")


def with_shipped_skills(space: Workspace, outcomes: list[Outcome], *, connect: bool, dry_run: bool) -> None:
    """Link akw's own skills into the hosts that were just connected, or unlink them from those just disconnected.

    Their personas are brought up to date, or taken away. What changes is added to each host's outcome.
    """
    for outcome in outcomes:
        try:
            update = _mend_personas if connect else _unlink_personas
            outcome.changes += update(space, outcome.host, dry_run=dry_run)
        except (AkwError, OSError) as error:
            space.remarks.append(f"The personas of {hosts.named(outcome.host).label} were left as they are: {error}")
    succeeded = [outcome for outcome in outcomes if not outcome.error]
    if connect:
        _link_shipped(space, succeeded, dry_run=dry_run)
    else:
        staying = set(present_hosts()) - {outcome.host for outcome in outcomes}
        _unlink_shipped(space, succeeded, staying, dry_run=dry_run)


def _mend_personas(space: Workspace, host_name: str, *, dry_run: bool) -> list[str]:
    """A copy that was edited by hand is left for `akw doctor` to report, since an upgrade runs this unasked."""
    faults = [fault for fault in persona_links.faults(space, host_name) if fault.kind != persona_links.EDITED]
    return persona_links.mend(space, host_name, faults, dry_run=dry_run)


def _unlink_personas(space: Workspace, host_name: str, *, dry_run: bool) -> list[str]:
    paths = list(persona_links.given(space, host_name))
    if not paths:
        return []
    if not dry_run:
        for path in paths:
            links.remove(space, path)
        _remove_if_empty(os.path.dirname(paths[0]))
    return [f"removed the personas {', '.join(map(os.path.basename, paths))}"]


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
            made = [_link_skill(space, item, folder, dry_run=dry_run) for item in shipped]
        except OSError as error:  # As on Windows without developer mode.
            space.remarks.append(f"akw's skills could not be linked into {folder}: {error.strerror}.")
            continue
        if slugs := [each.name.partition("/")[2] for each in made if each.state == LINKED]:
            outcome.changes.append(f"linked the skills {', '.join(slugs)}")


def _unlink_shipped(space: Workspace, outcomes: list[Outcome], staying_hosts: set[str], *, dry_run: bool) -> None:
    """A folder that one of the staying hosts reads too keeps its links."""
    still_read = {hosts.load_setup(name).skills_folder() for name in staying_hosts}
    for outcome in outcomes:
        folder = hosts.load_setup(outcome.host).skills_folder()
        if folder in still_read:
            continue
        linked = links.in_folder(space.locations.vault, folder)
        paths = [path for path, source in linked.items() if source.startswith(_SHIPPED_FOLDER)]
        if not paths:
            continue
        if not dry_run:
            for path in paths:
                files.remove(path)
            _remove_if_empty(folder)
        outcome.changes.append(f"unlinked the skills {', '.join(map(os.path.basename, paths))}")


def _remove_if_empty(folder: str) -> None:
    """Remove an empty folder. The shared one for skills takes its parent with it, since that belongs to no host."""
    if os.path.islink(folder) or os.listdir(folder):
        return
    os.rmdir(folder)
    parent = os.path.dirname(folder)
    if folder == conventions.shared_skills_folder() and not os.listdir(parent):
        os.rmdir(parent)


def _remark_on_missing_properties(space: Workspace, item: Item) -> None:
    page = space.vault.read(item.path)
    if missing := [key for key in ("name", "description") if not page.get(key)]:
        effect = "Some hosts skip it until it does." if item.kind == SKILL else "akw supplies what the hosts need."
        space.remarks.append(f"{item.path} has no {' or '.join(missing)} property. {effect}")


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
    return links.place(space, item, os.path.join(folder, item.slug), dry_run=dry_run)
