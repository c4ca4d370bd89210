"""Whether each host's hooks are in place, run, and have fired."""

import subprocess
from collections.abc import Iterator

from akw import hosts
from akw.base import clock, files
from akw.base.errors import AkwError
from akw.base.json_files import JsonFile
from akw.base.text import count, shorten
from akw.doctor.check import OK, PROBLEM, WARNING, Check
from akw.install import connect, hooks, plugin_files
from akw.journal import sessions
from akw.workspace import Workspace


def every(space: Workspace) -> Iterator[Check]:
    if not (present := connect.present_hosts()):
        yield Check("hooks", WARNING, "No agent host was found.", "Start your agent once, then run `akw install`.")
    for name in present:
        try:
            check = _hooks(space, name) if "hooks" in hooks.template(name) else _plugin(space, name)
            yield _has_fired(space, name, check) if check.status == OK else check
        except AkwError as error:
            yield Check(f"{name} hooks", PROBLEM, error.message, "Correct the file, then run `akw install`.")


def _hooks(space: Workspace, name: str) -> Check:
    label, path, reinstall = f"{name} hooks", hosts.load(name).hooks_file(), f"Run `akw install --host {name}`."
    settings = JsonFile(path)
    found = hooks.commands(settings.values)
    ours = {command for listed in found.values() for command in listed if hooks.is_ours(command)}
    if not ours:
        return Check(label, PROBLEM, f"akw's hooks are not in {path}.", reinstall)
    wanted = hooks.wanted_hooks(name, space.locations)
    if missing := [event for event in wanted if not ours & {*found.get(event, [])}]:
        return Check(label, PROBLEM, f"{path} has no akw hook for {', '.join(missing)}.", reinstall)
    for command in sorted(ours):
        if fault := _fault_running(command):
            return Check(label, PROBLEM, f"The hook `{command}` does not run: {fault}", reinstall)
    if settings.values.get("disableAllHooks") is True:
        return Check(label, PROBLEM, f"{path} turns all hooks off.", "Remove `disableAllHooks` from it.")
    if any(hooks.is_agent_knowledge(command) for listed in found.values() for command in listed):
        return Check(label, PROBLEM, f"{path} still has agent-knowledge's hooks, so turns are stored twice.", reinstall)
    if ours != {hooks.hook_command(name, space.locations)}:
        return Check(label, WARNING, f"The hooks use another akw or data folder: `{min(ours)}`.", reinstall)
    return Check(label, OK, f"{count(len(wanted), 'event')} in {path}, and the command runs")


def _plugin(space: Workspace, name: str) -> Check:
    label, path, reinstall = f"{name} hooks", hosts.load(name).hooks_file(), f"Run `akw install --host {name}`."
    if not plugin_files.is_ours(path):
        return Check(label, PROBLEM, f"akw's plugin is not at {path}.", reinstall)
    if files.read_bytes(path) != plugin_files.wanted(name, space.locations)[path]:
        return Check(label, PROBLEM, f"{path} is from another version, akw or data folder.", reinstall)
    if fault := _fault_running(hooks.hook_command(name, space.locations)):
        return Check(label, PROBLEM, f"The plugin's command does not run: {fault}", reinstall)
    return Check(label, OK, f"the plugin is at {path}, and its command runs")


def _has_fired(space: Workspace, name: str, installed: Check) -> Check:
    if last := sessions.last_capture(space.reader, name):
        return Check(installed.name, OK, f"{installed.detail}; last fired {clock.to_minute(last)} UTC")
    host = hosts.load(name)
    remedy = host.APPROVAL or f"Start a new conversation in {host.LABEL}."
    return Check(installed.name, WARNING, "The hooks are installed, and have never fired.", remedy)


def _fault_running(command: str) -> str:
    try:
        ran = subprocess.run(f"{command} --check", shell=True, input="", capture_output=True, text=True, timeout=20)
    except subprocess.TimeoutExpired:
        return "it gave no answer in 20 seconds."
    return "" if ran.stdout.strip() == "ok" else shorten(ran.stderr.strip().rpartition("\n")[2] or "no answer.", 200)
