"""Connecting akw to a host, and disconnecting it."""

import os
from dataclasses import dataclass, field
from typing import Any

from akw import hosts
from akw.base import clock, extras, files, json_file
from akw.base.errors import AkwError
from akw.base.json_file import JsonFile
from akw.base.locations import Locations
from akw.base.text import count
from akw.install import hook_entries, mcp_entries, own_files, permission_rules, receipt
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
        extras.require("mcp")
    needing = mcp_entries.NEEDED_BY if extras.has("mcp") else ()
    return [_attempt(locations, name, connect=True, mcp=mcp or name in needing, dry_run=dry_run) for name in names]


def uninstall(locations: Locations, names: list[str], *, dry_run: bool = False) -> list[Outcome]:
    return [_attempt(locations, name, connect=False, mcp=True, dry_run=dry_run) for name in names]


def _attempt(locations: Locations, name: str, *, connect: bool, mcp: bool, dry_run: bool) -> Outcome:
    outcome = Outcome(name, hosts.load(name).hooks_file())
    try:
        if mcp and not connect:  # First, so that a file that has both can go back to its very bytes.
            outcome.changes += mcp_entries.change(locations, name, connect=False, dry_run=dry_run)
        if "hooks" in hook_entries.template(name):
            (_connect if connect else _disconnect)(locations, outcome, dry_run)
        for path, content in own_files.wanted(name, locations).items():
            change = (
                own_files.put(path, content, dry_run=dry_run) if connect else own_files.take_out(path, dry_run=dry_run)
            )
            if change:
                outcome.changes.append(change)
        if connect and outcome.changes:
            outcome.next_step = hosts.load(name).APPROVAL or None
        if mcp and connect:
            outcome.changes += mcp_entries.change(locations, name, connect=True, dry_run=dry_run)
    except AkwError as error:
        outcome.changes, outcome.error, outcome.next_step = [], error.message, error.hint
    except OSError as error:
        outcome.changes, outcome.error = [], f"{outcome.file} could not be changed: {error.strerror}."
        outcome.next_step = "Check its permissions, then run the command again."
    return outcome


def _connect(locations: Locations, outcome: Outcome, dry_run: bool) -> None:
    settings = JsonFile(outcome.file)
    earlier = receipt.load(locations, outcome.file)
    was_connected = any(map(hook_entries.is_ours, _every_command(settings)))
    if old := hook_entries.take_out(settings, hook_entries.is_agent_knowledge):
        outcome.changes.append(f"removed agent-knowledge's hooks for {', '.join(old)}")
    if events := hook_entries.put(settings, hook_entries.wanted_hooks(outcome.host, locations)):
        outcome.changes.append(f"{'updated' if was_connected else 'added'} hooks for {', '.join(events)}")
    wanted = permission_rules.wanted(outcome.host)
    ours = (
        earlier.rules
        if earlier
        else [rule for rule in wanted if was_connected and rule in permission_rules.present(settings)]
    )
    added = [rule for rule in wanted if rule not in permission_rules.present(settings)]
    if outdated := permission_rules.take_out(settings, [rule for rule in ours if rule not in wanted]):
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
    if events := hook_entries.take_out(settings, hook_entries.is_ours):
        outcome.changes.append(f"removed hooks for {', '.join(events)}")
    rules = given.rules if given else permission_rules.wanted(outcome.host) if events else []
    if removed := permission_rules.take_out(settings, rules):
        outcome.changes.append(f"removed {count(removed, 'permission rule')}")
    if dry_run:
        return
    if outcome.changes:
        before = files.read_bytes(given.backup) if given and given.backup else None
        first = json_file.parse(outcome.file, files.decode(before or b"").text)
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
    return [command for listed in hook_entries.commands(settings.values).values() for command in listed]


def _back_up(settings: JsonFile) -> str | None:
    """Beside the file and private, since settings can hold keys."""
    if settings.original is None:
        return None
    path = f"{settings.path}.akw-backup-{clock.for_name(clock.now())}"
    files.write_atomic(path, settings.original)
    return path
