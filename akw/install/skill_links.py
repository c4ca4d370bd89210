"""Making skills and personas available to the hosts, by flat links into the vault."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass

from akw import hosts, skills
from akw.base import files
from akw.base.text import clean
from akw.install.connect import Outcome, present_hosts
from akw.skills import SKILL, Item
from akw.vault import starter, tiers
from akw.workspace import Workspace

LINKED, UNLINKED, UNCHANGED, REFUSED = "linked", "unlinked", "unchanged", "refused"

_SHIPPED_DOMAIN = "akw"
_SHIPPED = f"{tiers.SKILLS}/{_SHIPPED_DOMAIN}/"
_COPY_OF = "# `akw agent link` made this from "


@dataclass(frozen=True)
class Link:
    name: str
    link: str
    state: str


def link(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Link these, or all. A file that is someone else's is never replaced."""
    space.actor.require_curator(f"give a {kind} to the hosts")
    items = [skills.find(space, kind, name) for name in names] or skills.every(space, kind)
    for item in items:
        held = space.vault.read(item.path)
        if missing := [key for key in ("name", "description") if not held.get(key)]:
            space.remarks.append(
                f"{item.path} has no {' or '.join(missing)} property. Some hosts skip it until it does."
            )
    return [add(space, item, folder, dry_run=dry_run) for item in items for folder in folders(kind)]


def unlink(space: Workspace, kind: str, names: list[str], *, dry_run: bool = False) -> list[Link]:
    """Remove the links for these, or all, that lead into the vault. One whose page is gone can still be named."""
    space.actor.require_curator(f"take a {kind} from the hosts")
    removed = []
    for folder in folders(kind):
        for entry in sorted(os.listdir(folder)) if os.path.isdir(folder) else []:
            path = os.path.join(folder, entry)
            source = _source_of(space, path)
            name = source.split("/", 2)[-1].removesuffix(".md")
            if source and (not names or {name, name.rpartition("/")[2], source, f"{source}/SKILL.md"} & {*names}):
                removed.append(Link(name, path, UNLINKED))
                if not dry_run:
                    files.remove(path)
    return removed


def kinds_still_linked(space: Workspace) -> list[str]:
    """Those with a link that the person made, as against one that `akw install` did."""

    def sources(kind: str) -> Iterator[str]:
        listed = ((folder, os.listdir(folder)) for folder in folders(kind) if os.path.isdir(folder))
        return filter(
            None, (_source_of(space, os.path.join(folder, name)) for folder, names in listed for name in names)
        )

    return [kind for kind in (SKILL, skills.AGENT) if any(not each.startswith(_SHIPPED) for each in sources(kind))]


def folders(kind: str) -> list[str]:
    """Claude Code reads only its own skills folder, and the other hosts share one."""
    if kind == SKILL:
        return [os.path.join(hosts.load("claude").folder(), "skills"), os.path.expanduser("~/.agents/skills")]
    return [hosts.load(name).personas_folder() for name in present_hosts() or ["claude"]]


def add(space: Workspace, item: Item, folder: str, *, dry_run: bool = False) -> Link:
    as_toml = item.kind != SKILL and folder == hosts.load("codex").personas_folder()
    path = os.path.join(folder, item.slug if item.kind == SKILL else f"{item.slug}.{'toml' if as_toml else 'md'}")
    source, content = _source_of(space, path), _as_toml(space, item) if as_toml else None
    if source == item.source and (content is None or content == files.read_bytes(path)):
        return Link(item.name, path, UNCHANGED)
    if os.path.lexists(path) and source != item.source and (not source or space.vault.exists(source)):
        return Link(item.name, path, REFUSED)
    if not dry_run:
        os.makedirs(folder, exist_ok=True)
        files.remove(path)  # A link of ours whose page has moved.
        if content:
            files.write_atomic(path, content)
        else:
            os.symlink(os.path.join(space.locations.vault, item.source), path, target_is_directory=item.kind == SKILL)
    return Link(item.name, path, LINKED)


def _as_toml(space: Workspace, item: Item) -> bytes:
    """Codex takes a persona only as TOML, so it gets a copy that names its source."""
    held = space.vault.read(item.path)
    values = {
        "name": held.get("name") or item.slug,
        "description": held.summary,
        "developer_instructions": held.body.strip(),
    }
    lines = [f"{key} = {json.dumps(clean(value), ensure_ascii=False)}\n" for key, value in values.items()]
    return f"{_COPY_OF}{os.path.join(space.locations.vault, item.source)}\n{''.join(lines)}".encode()


def _source_of(space: Workspace, path: str) -> str:
    """Where in the vault a link leads; "" for anything that is not such a link."""
    prefix = space.locations.vault + os.sep
    target = os.readlink(path).removeprefix("\\\\?\\") if os.path.islink(path) else ""
    if not target and path.endswith(".toml") and os.path.isfile(path):
        target = files.read_text(path).partition("\n")[0].removeprefix(_COPY_OF)
    return target.removeprefix(prefix).replace(os.sep, "/") if target.startswith(prefix) else ""


def with_shipped_skills(space: Workspace, outcomes: list[Outcome], *, connect: bool, dry_run: bool) -> None:
    """Link akw's own skills into the hosts that were connected, or take them out of those that were not."""
    if connect and not dry_run and any(not outcome.error for outcome in outcomes):
        space.locations.make(space.locations.vault)
        starter.plant(space.vault)
    shipped = [item for item in skills.every(space, SKILL) if item.domain == _SHIPPED_DOMAIN]
    sharing = {name for name in present_hosts() if name != "claude"}
    for outcome in (outcome for outcome in outcomes if not outcome.error):
        folder = folders(SKILL)[outcome.host != "claude"]
        if connect:
            try:
                made = [add(space, item, folder, dry_run=dry_run) for item in shipped]
            except OSError as error:  # As on Windows without developer mode.
                space.remarks.append(f"akw's skills could not be linked into {folder}: {error.strerror}.")
                continue
            changed = [each.name.partition("/")[2] for each in made if each.state == LINKED]
        elif outcome.host == "claude" or sharing <= {each.host for each in outcomes}:
            changed = _remove_shipped(space, folder, dry_run)
        else:
            continue  # Another host still reads that folder.
        if changed:
            outcome.changes.append(f"{'linked' if connect else 'unlinked'} the skills {', '.join(changed)}")


def _remove_shipped(space: Workspace, folder: str, dry_run: bool) -> list[str]:
    listed = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    ours = [name for name in listed if _source_of(space, os.path.join(folder, name)).startswith(_SHIPPED)]
    if not dry_run:
        for name in ours:
            files.remove(os.path.join(folder, name))
        if ours and ours == listed and not os.path.islink(folder):
            os.rmdir(folder)
            if os.path.basename(parent := os.path.dirname(folder)) == ".agents" and not os.listdir(parent):
                os.rmdir(parent)
    return ours
