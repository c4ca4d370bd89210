"""Whether a connected host has the hooks through which rules act, and whether it will run them."""

from contextlib import suppress

from akw import hosts
from akw.base import files
from akw.base.errors import AkwError
from akw.base.locations import Locations
from akw.hosts import known_profiles, tool_use
from akw.install import hooks, host_settings, plugin_files

_PLUGIN_HOOK = "PreToolUse"


def remarks(locations: Locations) -> list[str]:
    """A line on each host that records in this data folder and in which rules cannot act fully, with the remedy."""
    lines = []
    for profile in known_profiles.present(locations):
        name = profile.host
        with profile.chosen(), suppress(AkwError, OSError):  # `akw doctor` reports settings that cannot be read.
            if not known_profiles.is_connected(locations, profile):
                continue
            if lack := shortfall(name):
                lines.append(f"{lack} Run `akw install --host {name}`.")
            elif any(event in tool_use.BEFORE for event in unapproved(name)):
                lines.append(f"{_cannot_refuse(name)} {hosts.load_setup(name).APPROVAL}")
    return list(dict.fromkeys(lines))


def shortfall(name: str) -> str:
    """A sentence on what rules cannot do with the hooks that a connected host has, or ""."""
    path = hosts.load_setup(name).hooks_file()
    if not hooks.are_in_settings(name):
        is_old = plugin_files.is_ours(path) and _PLUGIN_HOOK not in files.read_text(path)
        return _cannot_refuse(name) if is_old else ""
    settings = host_settings.read(name, path)
    unseen = hooks.unseen_tools(name, settings)
    label = hosts.named(name).label
    if any(event in unseen and not hooks.our_places(settings, event) for event in tool_use.BEFORE):
        return _cannot_refuse(name)
    if before := [tool for event in tool_use.BEFORE for tool in unseen.get(event, [])]:
        return f"Rules cannot refuse a call of {', '.join(before)} in {label}."
    if after := [
        tool for event in tool_use.AFTER if hooks.our_places(settings, event) for tool in unseen.get(event, [])
    ]:
        return f"No page is shown after a call of {', '.join(after)} in {label}."
    return ""


def unapproved(name: str) -> list[str]:
    """The events whose akw hook the person has yet to approve, in a host where they have approved akw's others.

    Where none is approved, nothing tells: the host may be run in a way that needs no approval.
    """
    setup = hosts.load_setup(name)
    if not setup.APPROVAL:
        return []
    settings = host_settings.read(name, setup.hooks_file())
    places = [
        (event, *place) for event in hooks.commands_by_event(settings) for place in hooks.our_places(settings, event)
    ]
    approved = hosts.load_approving(name).approved(places)
    return [place[0] for place in places if place not in approved] if approved else []


def _cannot_refuse(name: str) -> str:
    return f"Rules cannot refuse a call in {hosts.named(name).label}: it does not run akw before one."
