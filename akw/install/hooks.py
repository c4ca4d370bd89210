"""akw's hooks in a host's settings: what they should be, and telling them from everyone else's.

Under `hooks`, the settings have a list of *entries* for each event. An entry has a list of *handlers*, also under
`hooks`, and each handler has a `command`.
"""

import json
import re
from collections.abc import Callable, Container
from typing import Any

from akw.base import installation
from akw.base.json_files import JsonFile
from akw.base.locations import Locations

_HOOK_ARGUMENTS = re.compile(r" hook [a-z]+(?: --data-dir .*)?$")
_OUR_COMMAND = re.compile(r"""(?:^|[/\\ '"])akw(?:\.exe)?['"]?""" + _HOOK_ARGUMENTS.pattern)


def template(host_name: str) -> dict[str, Any]:
    """What akw ships for a host: its `hooks`, the shapes of its `allow` and `ask` rules, and whole `files`."""
    shipped: dict[str, Any] = json.loads((installation.shipped_folder("hooks") / f"{host_name}.json").read_bytes())
    return shipped


def are_in_settings(host_name: str) -> bool:
    """Whether this host takes hooks as entries in its settings. One that does not takes a plugin."""
    return "hooks" in template(host_name)


def hook_words(host_name: str, locations: Locations) -> list[str]:
    """The command that the host is to run on each event, as words."""
    return [*installation.absolute_command(), "hook", host_name, *locations.as_option]


def hook_command(host_name: str, locations: Locations) -> str:
    """The command that the host is to run on each event, quoted for a shell."""
    return installation.shell_words(hook_words(host_name, locations))


def wanted(host_name: str, locations: Locations, *, without: Container[str] = ()) -> dict[str, dict[str, Any]]:
    """The entry that akw should have for each event, but for the events in `without`."""
    entries = {event: listed[0] for event, listed in template(host_name)["hooks"].items() if event not in without}
    for entry in entries.values():
        entry["hooks"][0]["command"] = hook_command(host_name, locations)
    return entries


def is_ours(command: str) -> bool:
    return bool(_OUR_COMMAND.search(command))


def has_ours(settings: JsonFile) -> bool:
    """Whether a host's settings hold any of akw's hooks."""
    return any(is_ours(command) for command in every_command(settings))


def our_programs(settings: JsonFile) -> list[str]:
    """How akw's hooks in these settings start akw: each command's text before `hook`."""
    ours = filter(is_ours, every_command(settings))
    return list(dict.fromkeys(_HOOK_ARGUMENTS.sub("", command) for command in ours))


def is_agent_knowledge(command: str) -> bool:
    return "agent-knowledge/hooks/" in command


def commands_by_event(settings: JsonFile) -> dict[str, list[str]]:
    """Everyone's hook commands in the settings. Parts that have an unexpected shape are passed over."""
    section = settings.values.get("hooks")
    if not isinstance(section, dict):
        return {}
    found = {}
    for event, entries in section.items():
        if isinstance(entries, list):
            found[event] = [command for entry in entries for command in _commands_in(entry)]
    return found


def every_command(settings: JsonFile) -> list[str]:
    return [command for commands in commands_by_event(settings).values() for command in commands]


def our_places(settings: JsonFile, event: str) -> list[tuple[int, int]]:
    """Where akw's handlers for an event are: the entry's place in the list, and the handler's in the entry."""
    return [
        (entry_place, handler_place)
        for entry_place, entry in enumerate(_entries_for(settings, event))
        for handler_place, command in enumerate(_commands_in(entry))
        if is_ours(command)
    ]


def unseen_tools(host_name: str, settings: JsonFile) -> dict[str, list[str]]:
    """By event, the tools that akw should be told of, and that none of its entries in these settings names."""
    unseen = {}
    for event, (shipped, *_) in template(host_name)["hooks"].items():
        entries = _entries_for(settings, event)
        matchers = [str(entries[place].get("matcher") or "*") for place, _ in our_places(settings, event)]
        named = {tool for matcher in matchers for tool in matcher.split("|")}
        if "matcher" in shipped and named.isdisjoint(["*", ".*"]):
            unseen[event] = [tool for tool in shipped["matcher"].split("|") if tool not in named]
    return unseen


def put(settings: JsonFile, wanted_entries: dict[str, dict[str, Any]]) -> list[str]:
    """Make akw's entries exactly these, and return the events that changed.

    An entry that is replaced keeps its place, since Codex ties an approval to it.
    """
    section = settings.section("hooks", dict)
    changed = take_out(settings, is_ours, events=[event for event in section if event not in wanted_entries])
    for event, wanted_entry in wanted_entries.items():
        entries = settings.section(event, list, section)
        places = [place for place, _ in our_places(settings, event)]
        if [entries[place] for place in places] == [wanted_entry]:
            continue
        entries[:] = _without(entries, is_ours)
        entries.insert(places[0] if places else len(entries), wanted_entry)
        changed.append(event)
    return changed


def take_out(settings: JsonFile, matches: Callable[[str], bool], events: list[str] | None = None) -> list[str]:
    """Remove the matching commands from these events, or from all, and return the events that changed.

    An entry or a list goes too only if this empties it.
    """
    commands = commands_by_event(settings)
    if events is None:
        events = list(commands)
    changed = [event for event in events if any(map(matches, commands.get(event, [])))]
    for event in changed:
        section = settings.values["hooks"]
        section[event] = _without(section[event], matches)
        if not section[event]:
            del section[event]
    return changed


def _without(entries: list[Any], matches: Callable[[str], bool]) -> list[Any]:
    kept = []
    for entry in entries:
        handlers = _handlers_in(entry)
        others = [handler for handler in handlers if not matches(_command_of(handler))]
        if len(others) == len(handlers):
            kept.append(entry)
        elif others:
            kept.append(entry | {"hooks": others})
    return kept


def _entries_for(settings: JsonFile, event: str) -> list[Any]:
    section = settings.values.get("hooks")
    entries = section.get(event) if isinstance(section, dict) else None
    return entries if isinstance(entries, list) else []


def _commands_in(entry: object) -> list[str]:
    return [_command_of(handler) for handler in _handlers_in(entry)]


def _handlers_in(entry: object) -> list[Any]:
    handlers = entry.get("hooks") if isinstance(entry, dict) else None
    return handlers if isinstance(handlers, list) else []


def _command_of(handler: object) -> str:
    return str(handler.get("command", "")) if isinstance(handler, dict) else ""
