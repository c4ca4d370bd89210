"""Connecting akw to a host, and disconnecting it."""

import os
from dataclasses import dataclass, field
from typing import Any

from akw import hosts
from akw.base import clock, files, installation, json_files
from akw.base.errors import AkwError
from akw.base.json_files import JsonFile
from akw.base.locations import Locations
from akw.base.text import count
from akw.install import hooks, permissions, plugin_files, receipt
from akw.install.mcp import NEEDED_BY, change_entry
from akw.install.receipt import Receipt


@dataclass
class Outcome:
    host: str
    file: str
    changes: list[str] = field(default_factory=list)
    backup: str | None = None
    next_step: str | None = None
    error: str | None = None


def present_hosts() -> list[str]:
    return [name for name in hosts.NAMES if os.path.isdir(hosts.load(name).folder())]


def install(locations: Locations, names: list[str], *, mcp: bool = False, dry_run: bool = False) -> list[Outcome]:
    """One host's bad file is reported, and the others are still connected."""
    if mcp:
        installation.require_extra("mcp")
    needing = NEEDED_BY if installation.has_extra("mcp") else ()
    return [_attempt(locations, name, connect=True, mcp=mcp or name in needing, dry_run=dry_run) for name in names]


def uninstall(locations: Locations, names: list[str], *, dry_run: bool = False) -> list[Outcome]:
    return [_attempt(locations, name, connect=False, mcp=True, dry_run=dry_run) for name in names]


def _attempt(locations: Locations, name: str, *, connect: bool, mcp: bool, dry_run: bool) -> Outcome:
    outcome = Outcome(name, hosts.load(name).hooks_file())
    try:
        if mcp and not connect:  # First, so that a file that has both can go back to its very bytes.
            outcome.changes += change_entry(locations, name, connect=False, dry_run=dry_run)
        if "hooks" in hooks.template(name):
            (_connect if connect else _disconnect)(locations, outcome, dry_run)
        for path, content in plugin_files.wanted(name, locations).items():
            change = (
                plugin_files.put(path, content, dry_run=dry_run)
                if connect
                else plugin_files.take_out(path, dry_run=dry_run)
            )
            if change:
                outcome.changes.append(change)
        if connect and outcome.changes:
            outcome.next_step = hosts.load(name).APPROVAL or None
        if mcp and connect:
            outcome.changes += change_entry(locations, name, connect=True, dry_run=dry_run)
    except AkwError as error:
        outcome.changes, outcome.error, outcome.next_step = [], error.message, error.hint
    except OSError as error:
        outcome.changes, outcome.error = [], f"{outcome.file} could not be changed: {error.strerror}."
        outcome.next_step = "Check its permissions, then run the command again."
    return outcome


def _connect(locations: Locations, outcome: Outcome, dry_run: bool) -> None:
    settings = JsonFile(outcome.file)
    earlier = receipt.load(locations, outcome.file)
    was_connected = any(map(hooks.is_ours, _every_command(settings)))
    if old := hooks.take_out(settings, hooks.is_agent_knowledge):
        outcome.changes.append(f"removed agent-knowledge's hooks for {', '.join(old)}")
    if events := hooks.put(settings, hooks.wanted_hooks(outcome.host, locations)):
        outcome.changes.append(f"{'updated' if was_connected else 'added'} hooks for {', '.join(events)}")
    wanted = permissions.wanted(outcome.host)
    ours = (
        earlier.rules
        if earlier
        else [rule for rule in wanted if was_connected and rule in permissions.present(settings)]
    )
    added = [rule for rule in wanted if rule not in permissions.present(settings)]
    if outdated := permissions.take_out(settings, [rule for rule in ours if rule not in wanted]):
        outcome.changes.append(f"removed {count(outdated, 'outdated permission rule')}")
    if added:
        settings.section("allow", list, settings.section("permissions", dict)).extend(added)
        outcome.changes.append(f"pre-approved agent-safe commands ({count(len(added), 'rule')})")
    if dry_run or not settings.is_changed:
        return
    outcome.backup = _back_up(settings)
    kept = [rule for rule in wanted if rule in ours or rule in added]
    receipt.save(locations, outcome.file, Receipt(kept, earlier.backup if earlier else outcome.backup or ""))
    settings.save()


def _disconnect(locations: Locations, outcome: Outcome, dry_run: bool) -> None:
    settings = JsonFile(outcome.file)
    given = receipt.load(locations, outcome.file)
    if events := hooks.take_out(settings, hooks.is_ours):
        outcome.changes.append(f"removed hooks for {', '.join(events)}")
    rules = given.rules if given else permissions.wanted(outcome.host) if events else []
    if removed := permissions.take_out(settings, rules):
        outcome.changes.append(f"removed {count(removed, 'permission rule')}")
    if dry_run:
        return
    if outcome.changes:
        before = files.read_bytes(given.backup) if given and given.backup else None
        first = json_files.parse(outcome.file, files.decode(before or b"").text)
        _restore_empty(settings.values, first)
        if settings.values != first or given is None:
            outcome.backup = _back_up(settings)
            settings.save()
        elif before is not None:
            files.write_atomic(outcome.file, before)  # Nothing else changed, so every byte goes back.
        elif given.backup or os.path.islink(outcome.file):
            settings.save()
        else:
            files.remove(outcome.file)
    receipt.save(locations, outcome.file, None)


def _restore_empty(values: dict[str, Any], first: dict[str, Any]) -> None:
    """An empty section stays if it was there before akw, and goes if it was not."""
    for section in ("hooks", "permissions"):
        now, then = values.get(section), first.get(section)
        if isinstance(now, dict):
            if now.get("allow") == []:
                del now["allow"]
            now |= {key: [] for key, value in then.items() if value == [] and key not in now} if then else {}
            if not now and then is None:
                del values[section]


def _every_command(settings: JsonFile) -> list[str]:
    return [command for listed in hooks.commands(settings.values).values() for command in listed]


def _back_up(settings: JsonFile) -> str | None:
    """Beside the file and private, since settings can hold keys."""
    if settings.original is None:
        return None
    path = f"{settings.path}.akw-backup-{clock.for_name(clock.now())}"
    files.write_atomic(path, settings.original)
    return path
