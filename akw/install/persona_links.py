"""Giving a persona to a host in the host's own format, and keeping what was given true to its page."""

import os
from contextlib import suppress
from dataclasses import dataclass

from akw import hosts, skills
from akw.base.errors import AkwError
from akw.base.text import clean
from akw.hosts import known_profiles, profiles
from akw.hosts.contract import Persona, PersonaFormat
from akw.hosts.profiles import Profile
from akw.install import links, targets
from akw.install.links import Link
from akw.markdown.page import Page
from akw.skills import AGENT, Item
from akw.vault import place
from akw.workspace import Workspace

# What can be wrong with a persona in a host's folder.
UNFIT_LINK = "unfit link"
STALE = "stale"
EDITED = "edited"
GONE = "gone"


@dataclass(frozen=True)
class Fault:
    path: str
    kind: str
    item: Item | None
    """The persona that belongs at this path, or None if its page is gone."""


def by_folder(space: Workspace) -> dict[str, Profile]:
    """The folders for personas of the hosts that are in use, or else the default host's, each with its profile."""
    present = known_profiles.present(space.locations) or [profiles.current(hosts.DEFAULT)]
    return targets.by_path(present, lambda setup: setup.personas_folder())


def link(space: Workspace, item: Item, *, dry_run: bool) -> list[Link]:
    """Give a persona to every host."""
    made = []
    for folder, profile in by_folder(space).items():
        persona_format = hosts.load_setup(profile.host).PERSONA_FORMAT
        path = os.path.join(folder, item.slug + persona_format.suffix)
        made.append(links.place(space, item, path, text=_text(space, item, persona_format), dry_run=dry_run))
    return made


def given(space: Workspace, host_name: str) -> dict[str, str]:
    """The personas that a host was given: each one's path, with that of its page."""
    return links.in_folder(space.locations.vault, hosts.load_setup(host_name).personas_folder())


def faults(space: Workspace, host_name: str) -> list[Fault]:
    """The host's personas that are not what linking would make of their pages now. None without the vault."""
    sources = given(space, host_name)
    if not sources or place.fault(space.locations):
        return []
    persona_format = hosts.load_setup(host_name).PERSONA_FORMAT
    items = skills.every(space, AGENT)
    found = []
    for path, source in sources.items():
        item = _item_for(source, items)
        if item is None:
            if not space.vault.exists(source):
                found.append(Fault(path, GONE, None))
        elif item.source != source or not links.holds(path, _text(space, item, persona_format)):
            found.append(Fault(path, _kind_of_fault(path, has_moved=item.source != source), item))
    return found


def mend(space: Workspace, host_name: str, found: list[Fault], *, dry_run: bool = False) -> list[str]:
    """Write these personas again, or remove those whose pages are gone. Returns what changed."""
    persona_format = hosts.load_setup(host_name).PERSONA_FORMAT
    changes = []
    for fault in found:
        if fault.item:
            text = _text(space, fault.item, persona_format)
            if links.place(space, fault.item, fault.path, text=text, dry_run=dry_run).state == links.LINKED:
                changes.append(f"rewrote the persona {fault.path} from its page")
            continue
        if not dry_run:
            links.remove(space, fault.path)
        changes.append(f"removed the persona {fault.path}, whose page is gone")
    return changes


def mend_everywhere(space: Workspace, kinds: tuple[str, ...]) -> list[str]:
    """Mend the faults of these kinds in every host. Returns a sentence on each."""
    changes = []
    for profile in by_folder(space).values():
        with profile.chosen(), suppress(AkwError, OSError):  # `akw doctor` reports what is left.
            found = [fault for fault in faults(space, profile.host) if fault.kind in kinds]
            changes += mend(space, profile.host, found)
    return [f"{change[0].upper()}{change[1:]}." for change in changes]


def _item_for(source: str, items: list[Item]) -> Item | None:
    """The persona at this path in the vault, or else the only one with that file name: it was moved."""
    found = [item for item in items if item.source == source]
    found = found or [item for item in items if f"{item.slug}.md" == os.path.basename(source)]
    return found[0] if len(found) == 1 else None


def _kind_of_fault(path: str, *, has_moved: bool) -> str:
    if copy := links.copy_at(path):
        return EDITED if copy.is_edited else STALE
    return STALE if has_moved else UNFIT_LINK


def _text(space: Workspace, item: Item, persona_format: PersonaFormat) -> str | None:
    """A persona in a host's own format. None if the host reads the page itself."""
    page = space.vault.read(item.path)
    if persona_format.render is None or (persona_format.links_complete_pages and _is_complete(page)):
        return None
    description = " ".join((page.get("description") or page.summary or page.title).split())
    persona = Persona(
        name=" ".join((page.get("name") or clean(item.slug)).split()),
        description=description,
        instructions=clean(page.body.strip()) or description,
        slug=item.slug,
        properties=page.properties,
    )
    return persona_format.render(persona)


def _is_complete(page: Page) -> bool:
    """Whether a page opens with valid properties that give a name and a description."""
    has_both = all(isinstance(page.properties.get(key), str) and page.get(key) for key in ("name", "description"))
    return has_both and page.text.startswith("---") and not page.fault
