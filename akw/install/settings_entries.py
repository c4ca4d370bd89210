"""Adding akw's hooks and permission rules to a host's settings, and taking them out again, with a backup."""

import glob
import os
from contextlib import suppress
from typing import Any

from akw import hosts
from akw.base import clock, files, json_comments, json_files
from akw.base.json_files import JsonFile
from akw.base.locations import Locations
from akw.base.text import count
from akw.install import hooks, host_settings, host_version, permissions, receipt
from akw.install.host_version import Version
from akw.install.outcome import Outcome, writing
from akw.install.permissions import ALLOW, ASK, KINDS
from akw.install.receipt import Receipt

_PURPOSE_OF_RULES = {ALLOW: "pre-approved agent-safe commands", ASK: "made it ask about files and the curator's acts"}


def own_rules(name: str, locations: Locations, settings: JsonFile) -> dict[str, list[str]]:
    """The permission rules of each kind that akw has put in a host's settings."""
    installed = receipt.load(locations, hosts.load_setup(name).hooks_file())
    if installed:
        return {ALLOW: installed.rules, ASK: installed.ask_rules}
    is_connected = hooks.has_ours(settings)
    return {kind: permissions.ever_added(name, kind, settings) if is_connected else [] for kind in KINDS}


def add(locations: Locations, outcome: Outcome, version: Version | None, *, dry_run: bool) -> None:
    left_out = host_version.unknown_events(outcome.host, version)
    wanted = {kind: permissions.wanted(outcome.host, kind) for kind in KINDS}
    if host_version.bar_to_approval(outcome.host, version):
        wanted[ALLOW] = []

    settings = host_settings.read(outcome.host, outcome.file)
    earlier = receipt.load(locations, outcome.file)
    earlier_rules = own_rules(outcome.host, locations, settings)
    was_connected = hooks.has_ours(settings)
    if events := hooks.take_out(settings, hooks.is_agent_knowledge):
        outcome.changes.append(f"removed agent-knowledge's hooks for {', '.join(events)}")
    if events := hooks.take_out(settings, hooks.is_ours, left_out):
        outcome.changes.append(f"removed hooks for {', '.join(events)}, which this version may not know")
    if events := hooks.put(settings, hooks.wanted(outcome.host, locations, without=left_out)):
        verb = "updated" if was_connected else "added"
        outcome.changes.append(f"{verb} hooks for {', '.join(events)}")
    our_rules = {kind: _update_rules(settings, outcome, kind, wanted[kind], earlier_rules[kind]) for kind in KINDS}
    if dry_run or not settings.is_changed:
        return

    outcome.backup = _back_up(settings)
    first_backup = (earlier.backup if earlier else outcome.backup) or ""
    # Until the settings are saved, the old rules are still there, and must still be known as akw's.
    both = {kind: list(dict.fromkeys(earlier_rules[kind] + our_rules[kind])) for kind in KINDS}
    _save_receipt(locations, outcome.file, Receipt(both[ALLOW], first_backup, both[ASK]))
    settings.save()
    with suppress(OSError):  # The longer receipt serves too.
        receipt.save(locations, outcome.file, Receipt(our_rules[ALLOW], first_backup, our_rules[ASK]))


def remove(locations: Locations, outcome: Outcome, *, dry_run: bool) -> None:
    settings = host_settings.read(outcome.host, outcome.file)
    installed = receipt.load(locations, outcome.file)
    our_rules = own_rules(outcome.host, locations, settings)
    if events := hooks.take_out(settings, hooks.is_ours):
        outcome.changes.append(f"removed hooks for {', '.join(events)}")
    if removed := sum(permissions.take_out(settings, kind, our_rules[kind]) for kind in KINDS):
        outcome.changes.append(f"removed {count(removed, 'permission rule')}")
    if dry_run:
        return

    if outcome.changes:
        _save_or_restore(settings, outcome, installed)
    _save_receipt(locations, outcome.file, None)


def backup_name(path: str, time: str) -> str:
    return f"{path}.akw-backup-{time}"


def backups_of(path: str) -> list[str]:
    """The copies that akw has made of a settings file, and that are still there."""
    return glob.glob(backup_name(glob.escape(path), "*"))


def _save_receipt(locations: Locations, path: str, kept: Receipt | None) -> None:
    with writing(locations.receipt):
        receipt.save(locations, path, kept)


def _update_rules(settings: JsonFile, outcome: Outcome, kind: str, wanted: list[str], earlier: list[str]) -> list[str]:
    """Remove akw's outdated rules and add the missing ones. Returns the rules that are now akw's to take away."""
    missing = [rule for rule in wanted if rule not in permissions.present(settings, kind)]
    outdated = [rule for rule in earlier if rule not in wanted]
    if removed := permissions.take_out(settings, kind, outdated):
        outcome.changes.append(f"removed {count(removed, 'outdated permission rule')}")
    if missing:
        permissions.put(settings, kind, missing)
        outcome.changes.append(f"{_PURPOSE_OF_RULES[kind]} ({count(len(missing), 'rule')})")
    return [rule for rule in wanted if rule in earlier or rule in missing]


def _save_or_restore(settings: JsonFile, outcome: Outcome, installed: Receipt | None) -> None:
    """Save the settings without akw's entries. If nobody else changed them, the file goes back to what it was."""
    first_bytes = files.read_bytes(installed.backup) if installed and installed.backup else None
    first_text = files.decode(first_bytes or b"").text
    first_values = json_files.parse(settings.path, json_comments.as_plain_json(first_text))
    _restore_empty_sections(settings.values, first_values)
    has_same_comments = json_comments.comments_in(settings.text) == json_comments.comments_in(first_text)
    if installed is None or settings.values != first_values or not has_same_comments:
        outcome.backup = _back_up(settings)
        settings.save()
    elif first_bytes is not None:
        files.write_atomic(settings.path, first_bytes)
    elif installed.backup or os.path.islink(settings.path):
        settings.save()  # The file is not akw's to remove, though there is no copy to put back.
    else:
        files.remove(settings.path)


def _restore_empty_sections(values: dict[str, Any], first_values: dict[str, Any]) -> None:
    """Keep an empty section or list that was there before akw, and drop one that was not."""
    for name, first_value in first_values.items():
        if first_value == {}:  # Such as the section that the MCP server was taken out of.
            values.setdefault(name, {})
    for name in ("hooks", "permissions"):
        section = values.get(name)
        first_section = first_values.get(name)
        if not isinstance(section, dict):
            continue
        for kind in KINDS:
            if section.get(kind) == []:
                del section[kind]
        for key, value in (first_section or {}).items():
            if value == []:
                section.setdefault(key, [])
        if not section and first_section is None:
            del values[name]


def _back_up(settings: JsonFile) -> str | None:
    """Copy the file as it was read, and return the copy's path. The copy is private, since settings can hold keys."""
    if settings.original is None:
        return None
    path = backup_name(settings.path, clock.for_name(clock.now()))
    files.write_atomic(path, settings.original)
    return path
