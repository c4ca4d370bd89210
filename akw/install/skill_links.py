"""Making skills and personas available to the hosts, by flat links into the vault."""

import os

from akw import hosts, skills
from akw.hosts import known_profiles
from akw.install import links, persona_links, shipped_links, targets
from akw.install.links import REFUSED as REFUSED
from akw.install.links import UNLINKED
from akw.install.links import Link as Link
from akw.skills import AGENT, SKILL, Item
from akw.workspace import Workspace


def link(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Link the skills or personas with these names, or all of them. A file that is someone else's is never replaced."""
    space.actor.require_curator(f"give a {kind} to the hosts")
    items = [skills.find(space, kind, name) for name in names] or skills.every(space, kind)
    for item in items:
        _remark_on_missing_properties(space, item)
    made = []
    for item in items:
        if kind == SKILL:
            made += [_link_skill(space, item, folder, dry_run=dry_run) for folder in _folders(space, SKILL)]
        else:
            made += persona_links.link(space, item, dry_run=dry_run)
    if kind == AGENT and not dry_run:  # Another persona's unfit link would still keep a host from starting.
        space.remarks += persona_links.mend_everywhere(space, (persona_links.UNFIT_LINK,))
    return made


def unlink(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Remove the links into the vault that have these names, or all. One whose page is gone can still be named."""
    space.actor.require_curator(f"take a {kind} from the hosts")
    removed = []
    for folder in _folders(space, kind):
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
    """The kinds that have a link which an uninstall leaves to the person.

    Those are the skills that they linked, and the personas of a host that is not connected.
    """
    vault = space.locations.vault
    skill_sources = [source for folder in _folders(space, SKILL) for source in links.in_folder(vault, folder).values()]
    kinds = [SKILL] if any(not source.startswith(shipped_links.FOLDER) for source in skill_sources) else []
    for folder, profile in persona_links.by_folder(space).items():
        if links.in_folder(vault, folder) and not known_profiles.is_connected(space.locations, profile):
            return [*kinds, AGENT]
    return kinds


def follow_move(space: Workspace, old_vault: str) -> None:
    """Point the links and copies that came from the vault's old folder at its present one."""
    for kind in (SKILL, AGENT):
        for folder in _folders(space, kind):
            for path, source in links.in_folder(old_vault, folder).items():
                try:
                    links.point_at(path, os.path.join(space.locations.vault, source))
                except OSError as error:
                    space.remarks.append(f"{path} still leads to the old folder: {error.strerror}. Link it again.")


def _remark_on_missing_properties(space: Workspace, item: Item) -> None:
    page = space.vault.read(item.path)
    if missing := [key for key in ("name", "description") if not page.get(key)]:
        effect = "Some hosts skip it until it does." if item.kind == SKILL else "akw supplies what the hosts need."
        space.remarks.append(f"{item.path} has no {' or '.join(missing)} property. {effect}")


def _folders(space: Workspace, kind: str) -> list[str]:
    """The hosts' folders for a kind, a shared one once. Skills go to every host, whether or not it is in use."""
    if kind == AGENT:
        return list(persona_links.by_folder(space))
    every = [profile for name in hosts.names_with(hosts.SETUP) for profile in targets.in_use(space.locations, name)]
    return list(targets.by_path(every, lambda setup: setup.skills_folder()))


def _link_skill(space: Workspace, item: Item, folder: str, *, dry_run: bool) -> Link:
    return links.place(space, item, os.path.join(folder, item.slug), dry_run=dry_run)
