"""The links that go with connecting a host: akw's own skills, and the personas that the host was given."""

import os
from collections.abc import Callable
from contextlib import suppress

from akw import hosts, skills
from akw.base.errors import AkwError
from akw.hosts import conventions, known_profiles
from akw.hosts.contract import Setup
from akw.hosts.profiles import Profile
from akw.install import connect, links, persona_links, targets
from akw.install.outcome import Outcome
from akw.skills import SKILL, Item
from akw.vault import place, starter, tiers
from akw.workspace import Workspace

_DOMAIN = "akw"
FOLDER = f"{tiers.SKILLS}/{_DOMAIN}/"
_TAKEN_AWAY: list[tuple[str, str, Callable[[Setup], str]]] = [
    ("skills", FOLDER, lambda setup: setup.skills_folder()),
    ("personas", tiers.AGENTS, lambda setup: setup.personas_folder()),
]
"""What a disconnected host loses: the word for it, its folder in the vault, and its folder in the host."""


def add(space: Workspace, outcomes: list[Outcome], *, dry_run: bool) -> None:
    """Link akw's skills into the hosts that were just connected, and bring their personas up to date."""
    if any(not outcome.error for outcome in outcomes) and not dry_run:
        if place.fault(space.locations):
            return  # The command names it. The hooks are in place, and record without the vault.
        space.locations.make(space.locations.vault)
        starter.plant(space.vault)
    shipped = [item for item in skills.every(space, SKILL) if item.domain == _DOMAIN]
    for outcome in outcomes:
        with Profile(outcome.host, outcome.profile).chosen():
            if not outcome.error:
                outcome.changes += _link_skills(space, outcome.host, shipped, dry_run=dry_run)
            outcome.changes += _mend_personas(space, outcome.host, dry_run=dry_run)


def take_away(space: Workspace, outcomes: list[Outcome], *, dry_run: bool) -> None:
    """Unlink skills and personas from the hosts that were just disconnected, but not where a connected one reads."""
    staying = connect.staying(space.locations, outcomes)
    leaving = [Profile(outcome.host, outcome.profile) for outcome in outcomes]
    emptied = []
    for outcome, profile in zip(outcomes, leaving, strict=True):
        for noun, source_folder, folder_of in _TAKEN_AWAY:
            folder = targets.path_in(profile, folder_of)
            if outcome.error or targets.sharing(folder, staying, folder_of):
                continue
            if changes := _unlink(space, folder, source_folder, noun, dry_run=dry_run):
                outcome.changes += changes
                emptied.append(folder)
    if not dry_run:
        _remove_empty_folders(space, emptied, leaving)


def _link_skills(space: Workspace, host_name: str, items: list[Item], *, dry_run: bool) -> list[str]:
    folder = hosts.load_setup(host_name).skills_folder()
    try:
        made = [links.place(space, item, os.path.join(folder, item.slug), dry_run=dry_run) for item in items]
    except OSError as error:  # As on Windows without developer mode.
        space.remarks.append(f"akw's skills could not be linked into {folder}: {error.strerror}.")
        return []
    slugs = [each.name.partition("/")[2] for each in made if each.state == links.LINKED]
    return [f"linked the skills {', '.join(slugs)}"] if slugs else []


def _mend_personas(space: Workspace, host_name: str, *, dry_run: bool) -> list[str]:
    """A copy that was edited by hand is left for `akw doctor` to report, since an upgrade runs this unasked."""
    try:
        faults = [fault for fault in persona_links.faults(space, host_name) if fault.kind != persona_links.EDITED]
        return persona_links.mend(space, host_name, faults, dry_run=dry_run)
    except (AkwError, OSError) as error:
        space.remarks.append(f"The personas of {hosts.named(host_name).label} could not be updated: {error}")
        return []


def _unlink(space: Workspace, folder: str, source_folder: str, noun: str, *, dry_run: bool) -> list[str]:
    """Remove from a host's folder what came from this folder of the vault."""
    linked = links.in_folder(space.locations.vault, folder)
    paths = [path for path, source in linked.items() if source.startswith(source_folder)]
    if not paths:
        return []
    if not dry_run:
        try:
            for path in paths:
                links.remove(space, path)
        except OSError as error:
            space.remarks.append(f"The {noun} in {folder} could not be unlinked: {error.strerror}.")
            return []
    return [f"unlinked the {noun} {', '.join(map(os.path.basename, paths))}"]


def _remove_empty_folders(space: Workspace, emptied: list[str], leaving: list[Profile]) -> None:
    """Remove these folders if they are empty, but for one that some profile has a link to."""
    every = [*leaving, *known_profiles.present(space.locations)]
    for folder in emptied:
        namesakes = [os.path.join(profile.folder, os.path.basename(folder)) for profile in every]
        linked_to = [os.path.realpath(path) for path in namesakes if os.path.islink(path)]
        if os.path.realpath(folder) not in linked_to:
            with suppress(OSError):
                _remove_if_empty(folder)


def _remove_if_empty(folder: str) -> None:
    """Remove an empty folder. The shared one for skills takes its parent with it, since that belongs to no host."""
    if os.path.islink(folder) or os.listdir(folder):
        return
    os.rmdir(folder)
    parent = os.path.dirname(folder)
    if folder == conventions.shared_skills_folder() and not os.listdir(parent):
        os.rmdir(parent)
