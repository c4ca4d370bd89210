"""Checking that each host's hooks are in place, run, and have fired."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import replace

from akw import data_folder, hosts
from akw.base import files
from akw.base.errors import AkwError
from akw.base.json_files import JsonFile
from akw.base.locations import Locations
from akw.base.text import count, shorten
from akw.doctor import last_fired
from akw.doctor.check import OK, PROBLEM, WARNING, Check
from akw.hosts import hook_folder, known_profiles, profiles
from akw.install import hooks, host_settings, host_version, permissions, plugin_files, rule_hooks, settings_entries
from akw.install.permissions import ALLOW, ASK
from akw.workspace import Workspace

_ANSWER_SECONDS = 20
_RISK = "An event that it does not know can make it ignore all its settings, your deny rules included."


def every(space: Workspace) -> Iterator[Check]:
    """One check for each host, or profile of one, that is in use on this machine."""
    present = known_profiles.present(space.locations)
    if not present:
        yield Check("hooks", WARNING, "No agent host was found.", "Start your agent once, then run `akw install`.")
    for profile in present:
        with profile.chosen():
            check = _check_host(space, profile.host)
        if known_profiles.is_left_out(space.locations, profile):
            remedy = f"To record it too, run `akw install` without {profiles.variable(profile.host)}."
            check = Check(check.name, WARNING, f"The default profile, {profile.folder}, is not connected.", remedy)
        is_one_of_several = sum(other.host == profile.host for other in present) > 1
        yield replace(check, name=profile.title("hooks")) if is_one_of_several else check


def _check_host(space: Workspace, name: str) -> Check:
    try:
        folder = hook_folder.other_than(name, space.locations)
        check = _check_for_other_folder(name, folder) if os.path.isdir(folder) else _check_hooks(space, name)
        return last_fired.check(space, name, check) if check.status == OK else check
    except AkwError as error:
        return Check(_title(name), PROBLEM, error.message, "Correct the file, then run `akw install`.")


def _check_hooks(space: Workspace, name: str) -> Check:
    check = _check_settings(space, name) if hooks.are_in_settings(name) else _check_plugin(space, name)
    is_connected = bool(hook_folder.installed(name))
    lack = rule_hooks.shortfall(name) if is_connected else ""
    if lack and check.status == OK:
        return _needs_install(name, lack, status=WARNING)
    if lack:
        return Check(check.name, check.status, f"{check.detail} {lack}", check.remedy)
    if check.status == OK and (waiting := rule_hooks.unapproved(name)):
        detail = f"The hooks for {', '.join(waiting)} wait for your approval."
        return Check(check.name, WARNING, detail, hosts.load_setup(name).APPROVAL)
    return check


def _check_for_other_folder(name: str, folder: str) -> Check:
    """Check hooks that record in another data folder. A plain `akw install` would take them away from it."""
    with Workspace(Locations(folder)) as theirs:
        check = _check_hooks(theirs, name)
    detail = f"The hooks record in another data folder, {folder}."
    if check.status == OK:
        remedy = f"{data_folder.advice_to_use(folder)} `akw install` without that moves them here."
        return Check(check.name, WARNING, detail, remedy)
    remedy = f"First run `export {data_folder.variable_for(folder)}`, so that they stay there. {check.remedy}"
    return Check(check.name, check.status, f"{detail} {check.detail}", remedy)


def _check_settings(space: Workspace, name: str) -> Check:
    path = hosts.load_setup(name).hooks_file()
    settings = host_settings.read(name, path)
    commands = hooks.every_command(settings)
    ours = {command for command in commands if hooks.is_ours(command)}
    version = host_version.find(name)
    if too_old := host_version.too_old(name, version):
        remedy = f"Upgrade it and run `akw install --host {name}`, or run `akw uninstall --host {name}`."
        return Check(_title(name), PROBLEM, too_old, remedy)
    if not ours:
        return _needs_install(name, f"akw's hooks are not in {path}.")
    hooked = [event for event, listed in hooks.commands_by_event(settings).items() if not ours.isdisjoint(listed)]
    unknown = host_version.unknown_events(name, version)
    risky = ", ".join(event for event in unknown if event in hooked)
    if risky and version:
        detail = f"{host_version.describe(name, version)} does not know {risky}. {_RISK}"
        return _needs_install(name, detail)
    for command in sorted(ours):
        if fault := _fault_in_running(command):
            return _needs_install(name, f"The hook `{command}` does not run: {fault}")
    wanted = hooks.wanted(name, space.locations, without=unknown)
    missing = [event for event in wanted if event not in hooked]
    bar = host_version.bar_to_approval(name, version)
    if bar and _our_allow_rules(space, name, settings):
        return _needs_install(name, bar)
    if _has_loose_rules(space, name, settings):
        detail = "Its permission rules are outdated, and may let akw use a file or act as the curator unasked."
        return _needs_install(name, detail)
    optional = hooks.template(name).get("optional", [])  # Recording works without these.
    if missing and not set(missing).issubset([*optional, *host_version.later_events(name)]):
        return _needs_install(name, f"{path} has no akw hook for {', '.join(missing)}.")
    if settings.values.get("disableAllHooks") is True:
        return Check(_title(name), PROBLEM, f"{path} turns all hooks off.", "Remove `disableAllHooks` from it.")
    if any(hooks.is_agent_knowledge(command) for command in commands):
        return _needs_install(name, f"{path} still has agent-knowledge's hooks, so turns are stored twice.")
    if ours != {hooks.hook_command(name, space.locations)}:
        return _needs_install(name, f"The hooks use another akw or data folder: `{min(ours)}`.", status=WARNING)
    if risky:
        detail = f"The host's version was not found, and it may not know {risky}. {_RISK}"
        return _needs_install(name, detail, status=WARNING)
    if missing and version:
        detail = f"{host_version.describe(name, version)} knows {', '.join(missing)}, for which akw has no hook."
        return _needs_install(name, detail, status=WARNING)
    if missing:
        return _needs_install(name, f"{path} has no akw hook for {', '.join(missing)}.", status=WARNING)
    if fault := host_settings.fault_in_encoding(name):
        return Check(_title(name), WARNING, fault, host_settings.ENCODING_HINT)
    if bar:
        remedy = f"Upgrade it, then run `akw install --host {name}`."
        return Check(_title(name), WARNING, f"No command is pre-approved. {bar}", remedy)
    if _awaits_approval(space, name, settings):
        return _needs_install(name, "This version can run akw's everyday commands unasked.", status=WARNING)
    detail = f"{count(len(wanted), 'event')} in {path}, and the command runs"
    if unknown and version is None:
        detail += "; the host's version was not found, so hooks that only newer versions have are left out"
    return Check(_title(name), OK, detail)


def _our_allow_rules(space: Workspace, name: str, settings: JsonFile) -> set[str]:
    allowed = permissions.present(settings, ALLOW)
    return {rule for rule in settings_entries.own_rules(name, space.locations, settings)[ALLOW] if rule in allowed}


def _awaits_approval(space: Workspace, name: str, settings: JsonFile) -> bool:
    """Whether the last install left the `allow` rules out. Rules that the person took out are their choice."""
    allowed = permissions.present(settings, ALLOW)
    is_missing = any(rule not in allowed for rule in permissions.wanted(name, ALLOW))
    return is_missing and not settings_entries.own_rules(name, space.locations, settings)[ALLOW]


def _has_loose_rules(space: Workspace, name: str, settings: JsonFile) -> bool:
    """Whether akw's rules approve more than those that it would install now."""
    for path, content in plugin_files.wanted(name, space.locations).items():
        if plugin_files.is_ours(path) and files.read_bytes(path) != content:
            return True
    ours = _our_allow_rules(space, name, settings)
    if not ours.issubset(permissions.wanted(name, ALLOW)):
        return True
    asked = permissions.present(settings, ASK)
    return bool(ours) and any(rule not in asked for rule in permissions.wanted(name, ASK))


def _check_plugin(space: Workspace, name: str) -> Check:
    path = hosts.load_setup(name).hooks_file()
    noun = "hooks file" if path.endswith(".json") else "plugin"
    if not plugin_files.is_ours(path):
        return _needs_install(name, f"akw's {noun} is not at {path}.")
    if files.read_bytes(path) != plugin_files.wanted(name, space.locations)[path]:
        return _needs_install(name, f"{path} is from another version, akw or data folder.")
    if fault := _fault_in_running(hooks.hook_command(name, space.locations)):
        return _needs_install(name, f"The {noun}'s command does not run: {fault}")
    return Check(_title(name), OK, f"the {noun} is at {path}, and its command runs")


def _fault_in_running(command: str) -> str:
    """Run a hook command as a host would. Returns what went wrong, or "" if it answered."""
    try:
        ran = subprocess.run(
            f"{command} --check", shell=True, input="", capture_output=True, text=True, timeout=_ANSWER_SECONDS
        )
    except subprocess.TimeoutExpired:
        return f"it gave no answer in {_ANSWER_SECONDS} seconds."
    if ran.stdout.strip() == "ok":
        return ""
    last_line = ran.stderr.strip().rpartition("\n")[2]
    return shorten(last_line or "no answer.", 200)


def _needs_install(name: str, detail: str, *, status: str = PROBLEM) -> Check:
    return Check(_title(name), status, detail, f"Run `akw install --host {name}`.")


def _title(name: str) -> str:
    return f"{name} hooks"
