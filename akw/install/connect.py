"""Connecting akw to a host, and disconnecting it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from akw import data_folder, hosts
from akw.base import clock, files, installation, json_comments, json_files
from akw.base.errors import AkwError, Unavailable
from akw.base.json_files import JsonFile
from akw.base.locations import Locations
from akw.base.text import count
from akw.hosts import hook_folder, known_profiles, profiles
from akw.hosts.profiles import Profile
from akw.install import hooks, host_settings, host_version, mcp, permissions, plugin_files, receipt, rule_hooks, targets
from akw.install.host_version import Version
from akw.install.permissions import ALLOW, ASK, KINDS
from akw.install.receipt import Receipt

_PURPOSE_OF_RULES = {ALLOW: "pre-approved agent-safe commands", ASK: "made it ask about files and the curator's acts"}


@dataclass
class Outcome:
    """What connecting or disconnecting one profile of a host changed, or why it failed."""

    host: str
    file: str
    changes: list[str] = field(default_factory=list)
    backup: str | None = None
    next_step: str | None = None
    error: str | None = None
    profile: str = ""
    """The folder of the profile, or "" for the host's default one."""


def present_hosts(locations: Locations | None = None) -> list[str]:
    """The hosts that akw can be installed in, and that are in use on this machine."""
    present = known_profiles.present(locations or data_folder.find_locations())
    return list(dict.fromkeys(profile.host for profile in present))


def install(locations: Locations, names: list[str], *, mcp: bool = False, dry_run: bool = False) -> list[Outcome]:
    """Connect these hosts. One host's bad file is reported, and the others are still connected.

    With `mcp`, every host gets the MCP server, and not only those that need it.
    """
    if mcp:
        installation.require_extra("mcp")
    outcomes = []
    for profile in [profile for name in names for profile in targets.to_connect(locations, name)]:
        is_own = profile == profiles.current(profile.host)
        with profile.chosen():
            outcomes.append(_install_in(locations, profile.host, is_own=is_own, always_mcp=mcp, dry_run=dry_run))
    return outcomes


def uninstall(locations: Locations, names: list[str], *, dry_run: bool = False) -> list[Outcome]:
    """Take away from these hosts what `install` added."""
    outcomes = []
    for name in names:
        leaving = targets.to_disconnect(locations, name)
        others = [each for each in known_profiles.remembered(locations, name) if not _is_among(each, leaving)]
        kept = [other for other in others if known_profiles.is_connected(locations, other)]
        for profile in leaving:
            with profile.chosen():
                outcomes.append(_uninstall_from(locations, name, kept, dry_run=dry_run))
        if not dry_run and not profiles.current(name).value:
            for gone in others:
                with suppress(OSError):  # A profile whose folder is gone does no harm in the list.
                    known_profiles.forget(locations, gone)
    return outcomes


def staying(locations: Locations, outcomes: list[Outcome]) -> list[Profile]:
    """The profiles of any host that are still connected once these are disconnected."""
    leaving = [Profile(outcome.host, outcome.profile) for outcome in outcomes]
    others = [profile for profile in known_profiles.present(locations) if not _is_among(profile, leaving)]
    return [profile for profile in others if known_profiles.is_connected(locations, profile)]


def _is_among(profile: Profile, others: list[Profile]) -> bool:
    return any((other.host, other.real_folder) == (profile.host, profile.real_folder) for other in others)


def own_rules(name: str, locations: Locations, settings: JsonFile) -> dict[str, list[str]]:
    """The permission rules of each kind that akw has put in a host's settings."""
    installed = receipt.load(locations, hosts.load_setup(name).hooks_file())
    if installed:
        return {ALLOW: installed.rules, ASK: installed.ask_rules}
    is_connected = hooks.has_ours(settings)
    return {kind: permissions.ever_added(name, kind, settings) if is_connected else [] for kind in KINDS}


def _install_in(locations: Locations, name: str, *, is_own: bool, always_mcp: bool, dry_run: bool) -> Outcome:
    setup = hosts.load_setup(name)
    outcome = Outcome(name, setup.hooks_file(), profile=profiles.current(name).value)
    earlier_folder = hook_folder.other_than(name, locations)
    with _errors_noted_in(outcome):
        if hooks.are_in_settings(name):
            version = host_version.find(name)
            _refuse_if_too_old(locations, outcome, version, dry_run=dry_run)
            with _step(outcome, outcome.file):
                _add_to_settings(locations, outcome, version, dry_run=dry_run)
            outcome.next_step = _advice_on_version(name, version)
        if is_own and not dry_run:
            with _writing(locations.receipt):
                known_profiles.remember(locations, profiles.current(name))
        for path, content in plugin_files.wanted(name, locations).items():
            with _step(outcome, path):
                outcome.changes += plugin_files.put(path, content, dry_run=dry_run)
        if setup.APPROVAL and (outcome.changes or rule_hooks.unapproved(name)):
            outcome.next_step = setup.APPROVAL
        if fault := host_settings.fault_in_encoding(name):
            outcome.next_step = f"{fault} {host_settings.ENCODING_HINT}"
        if earlier_folder:
            _note_move(outcome, earlier_folder, locations.data)
        if always_mcp or (setup.NEEDS_MCP and installation.has_extra("mcp")):
            with _step(outcome, setup.mcp_file()):
                outcome.changes += mcp.put(name, locations, dry_run=dry_run)
    return outcome


def _note_move(outcome: Outcome, earlier_folder: str, folder: str) -> None:
    """Say that the hooks now record elsewhere, since a shell that lacks `AKW_DATA_DIR` moves them unawares."""
    outcome.changes.append(f"moved the hooks from {earlier_folder} to {folder}")
    if os.path.isdir(earlier_folder):
        command = f"{data_folder.variable_for(earlier_folder)} akw install --host {outcome.host}"
        advice = f"What was recorded stays in {earlier_folder}. To go on recording there, run `{command}`."
        outcome.next_step = " ".join(filter(None, [advice, outcome.next_step]))


def _uninstall_from(locations: Locations, name: str, kept: list[Profile], *, dry_run: bool) -> Outcome:
    """Disconnect the chosen profile. A file that it shares with one of the `kept` profiles stays as it is."""
    profile = profiles.current(name)
    outcome = Outcome(name, hosts.load_setup(name).hooks_file(), profile=profile.value)
    shares_settings = bool(targets.sharing(outcome.file, kept, lambda setup: setup.hooks_file()))
    if kept:
        outcome.next_step = _advice_on_other_profiles(kept, shares_settings=shares_settings)
    with _errors_noted_in(outcome):
        # The server goes first, so that a file that also holds the hooks can go back to its very bytes.
        # The default profile lists its servers elsewhere when the variable names it.
        spellings = [Profile(name), Profile(name, profile.folder)] if profile.is_default else [profile]
        for path, spelling in targets.by_path(spellings, lambda setup: setup.mcp_file()).items():
            if not targets.sharing(path, kept, lambda setup: setup.mcp_file()):
                with spelling.chosen(), _step(outcome, path):
                    outcome.changes += mcp.take_out(name, dry_run=dry_run)
        if hooks.are_in_settings(name) and not shares_settings:
            with _step(outcome, outcome.file):
                _remove_from_settings(locations, outcome, dry_run=dry_run)
        for path in plugin_files.wanted(name, locations):
            with _step(outcome, path):
                outcome.changes += plugin_files.take_out(path, dry_run=dry_run)
        if not dry_run:
            with _writing(locations.receipt):
                known_profiles.forget(locations, profile)
    return outcome


def _advice_on_other_profiles(kept: list[Profile], *, shares_settings: bool) -> str:
    shared = "The hooks stay, since another profile shares these settings. " if shares_settings else ""
    return (
        f"{shared}Still connected: {', '.join(profile.folder for profile in kept)}. "
        f"Without {profiles.variable(kept[0].host)}, `akw uninstall` disconnects every profile."
    )


@contextmanager
def _errors_noted_in(outcome: Outcome) -> Iterator[None]:
    """Note a failure. What earlier steps changed, and what they ask of the person, still stands."""
    try:
        yield
    except AkwError as error:
        outcome.error = error.message
        outcome.next_step = "\n".join(filter(None, [error.hint, outcome.next_step]))


@contextmanager
def _step(outcome: Outcome, path: str) -> Iterator[None]:
    """Change one file. If that fails, the error names it, and none of this step's changes is reported as made."""
    made_before = len(outcome.changes)
    try:
        with _writing(path):
            yield
    except AkwError:
        del outcome.changes[made_before:]
        raise


@contextmanager
def _writing(path: str) -> Iterator[None]:
    """Name this file in a system error, which by itself may name only a scratch file."""
    try:
        yield
    except OSError as error:
        hint = "Check its permissions, then run the command again."
        raise Unavailable(f"{path} could not be changed: {error.strerror}.", hint=hint) from error


def _refuse_if_too_old(locations: Locations, outcome: Outcome, version: Version | None, *, dry_run: bool) -> None:
    """Raise if akw does not support this version. Hooks that are already there go, since it may not know them."""
    message = host_version.too_old(outcome.host, version)
    if not message:
        return
    with _step(outcome, outcome.file):
        _remove_from_settings(locations, outcome, dry_run=dry_run)
    if outcome.changes:
        verb = "would be" if dry_run else "were"
        message += f" akw's entries {verb} taken out of {outcome.file}, since they can make it ignore that file."
    raise Unavailable(message, hint="Upgrade it, then run `akw install` again.")


def _advice_on_version(name: str, version: Version | None) -> str | None:
    """What was left out because of the host's version, and how to get it."""
    if bar := host_version.bar_to_approval(name, version):
        return f"{bar} No command is pre-approved until you upgrade it and run `akw install` again."
    left_out = host_version.unknown_events(name, version)
    if left_out and version is None:
        return (
            f"Its version was not found, so there are no hooks for {', '.join(left_out)}. "
            f"To add them, put `{name}` on the PATH or hold one conversation, then run `akw install` again."
        )
    return None


def _add_to_settings(locations: Locations, outcome: Outcome, version: Version | None, *, dry_run: bool) -> None:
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


def _save_receipt(locations: Locations, path: str, kept: Receipt | None) -> None:
    with _writing(locations.receipt):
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


def _remove_from_settings(locations: Locations, outcome: Outcome, *, dry_run: bool) -> None:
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
    path = f"{settings.path}.akw-backup-{clock.for_name(clock.now())}"
    files.write_atomic(path, settings.original)
    return path
