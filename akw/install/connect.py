"""Connecting akw to a host, and disconnecting it."""

import os
from contextlib import suppress

from akw import data_folder, hosts
from akw.base import installation
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.hosts import hook_folder, known_profiles, profiles
from akw.hosts.profiles import Profile
from akw.install import (
    hooks,
    host_settings,
    host_version,
    mcp,
    plugin_files,
    rule_hooks,
    settings_entries,
    targets,
)
from akw.install.host_version import Version
from akw.install.outcome import Outcome as Outcome
from akw.install.outcome import errors_noted_in, step, writing


def present_hosts(locations: Locations) -> list[str]:
    """The hosts that akw can be installed in, and that are in use on this machine."""
    present = known_profiles.present(locations)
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


def _install_in(locations: Locations, name: str, *, is_own: bool, always_mcp: bool, dry_run: bool) -> Outcome:
    setup = hosts.load_setup(name)
    outcome = Outcome(name, setup.hooks_file(), profile=profiles.current(name).value)
    earlier_folder = hook_folder.other_than(name, locations)
    with errors_noted_in(outcome):
        if hooks.are_in_settings(name):
            version = host_version.find(name)
            _refuse_if_too_old(locations, outcome, version, dry_run=dry_run)
            with step(outcome, outcome.file):
                settings_entries.add(locations, outcome, version, dry_run=dry_run)
            outcome.next_step = _advice_on_version(name, version)
        if is_own and not dry_run:
            with writing(locations.receipt):
                known_profiles.remember(locations, profiles.current(name))
        for path, content in plugin_files.wanted(name, locations).items():
            with step(outcome, path):
                outcome.changes += plugin_files.put(path, content, dry_run=dry_run)
        if setup.APPROVAL and (outcome.changes or rule_hooks.unapproved(name)):
            outcome.next_step = setup.APPROVAL
        if fault := host_settings.fault_in_encoding(name):
            outcome.next_step = f"{fault} {host_settings.ENCODING_HINT}"
        if earlier_folder:
            _note_move(outcome, earlier_folder, locations.data)
        if always_mcp or (setup.NEEDS_MCP and installation.has_extra("mcp")):
            with step(outcome, setup.mcp_file()):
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
    with errors_noted_in(outcome):
        # The server goes first, so that a file that also holds the hooks can go back to its very bytes.
        # The default profile lists its servers elsewhere when the variable names it.
        spellings = [Profile(name), Profile(name, profile.folder)] if profile.is_default else [profile]
        for path, spelling in targets.by_path(spellings, lambda setup: setup.mcp_file()).items():
            if not targets.sharing(path, kept, lambda setup: setup.mcp_file()):
                with spelling.chosen(), step(outcome, path):
                    outcome.changes += mcp.take_out(name, locations, dry_run=dry_run)
        if hooks.are_in_settings(name) and not shares_settings:
            with step(outcome, outcome.file):
                settings_entries.remove(locations, outcome, dry_run=dry_run)
        for path in plugin_files.wanted(name, locations):
            with step(outcome, path):
                outcome.changes += plugin_files.take_out(path, dry_run=dry_run)
        if not dry_run:
            with writing(locations.receipt):
                known_profiles.forget(locations, profile)
    return outcome


def _advice_on_other_profiles(kept: list[Profile], *, shares_settings: bool) -> str:
    shared = "The hooks stay, since another profile shares these settings. " if shares_settings else ""
    return (
        f"{shared}Still connected: {', '.join(profile.folder for profile in kept)}. "
        f"Without {profiles.variable(kept[0].host)}, `akw uninstall` disconnects every profile."
    )


def _refuse_if_too_old(locations: Locations, outcome: Outcome, version: Version | None, *, dry_run: bool) -> None:
    """Raise if akw does not support this version. Hooks that are already there go, since it may not know them."""
    message = host_version.too_old(outcome.host, version)
    if not message:
        return
    with step(outcome, outcome.file):
        settings_entries.remove(locations, outcome, dry_run=dry_run)
    if outcome.changes:
        verb = "would be" if dry_run else "were"
        message += f" akw's entries {verb} taken out of {outcome.file}, since they can make it ignore that file."
    raise Unavailable(message, hint="Upgrade it, then run `akw install` again.")


def _advice_on_version(name: str, version: Version | None) -> str | None:
    """What was left out because of the host's version, and how to get it."""
    if bar := host_version.bar_to_approval(name, version):
        if version is None and (past := host_version.of_past_sessions(name)):  # It may have been upgraded since.
            return f"Past sessions ran {host_version.as_text(past)}. Put `{name}` on PATH; run `akw install`."
        return f"{bar} No command is pre-approved until you upgrade it and run `akw install` again."
    left_out = host_version.unknown_events(name, version)
    if left_out and version is None:
        return (
            "Its version was not found, so hooks that only newer versions have are left out. akw works without them. "
            f"To add them, run `akw install` once `{name}` is on your PATH."
        )
    return None
