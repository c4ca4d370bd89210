"""akw's entries in a host's settings: what they should be, and telling them from everyone else's."""

import json
import re
from collections.abc import Callable
from typing import Any

from akw.base import installation
from akw.base.json_files import JsonFile
from akw.base.locations import Locations

_OURS = re.compile(r"""(?:^|[/\\ '"])akw(?:\.exe)?['"]? hook [a-z]+(?: --data-dir .*)?$""")


def hook_words(host_name: str, locations: Locations) -> list[str]:
    return [*installation.absolute_command(), "hook", host_name, *locations.as_option]


def hook_command(host_name: str, locations: Locations) -> str:
    return installation.shell_words(hook_words(host_name, locations))


def wanted_hooks(host_name: str, locations: Locations) -> dict[str, dict[str, Any]]:
    """By event, the element of its list that is akw's."""
    elements = {event: listed[0] for event, listed in template(host_name)["hooks"].items()}
    for element in elements.values():
        element["hooks"][0]["command"] = hook_command(host_name, locations)
    return elements


def is_ours(command: str) -> bool:
    return bool(_OURS.search(command))


def is_agent_knowledge(command: str) -> bool:
    return "agent-knowledge/hooks/" in command


def commands(values: dict[str, Any]) -> dict[str, list[str]]:
    """Every hook command, by event."""
    hooks = values.get("hooks")
    return {
        event: [_command(handler) for element in listed for handler in _handlers(element)]
        for event, listed in (hooks.items() if isinstance(hooks, dict) else ())
        if isinstance(listed, list)
    }


def put(settings: JsonFile, wanted: dict[str, dict[str, Any]]) -> list[str]:
    """Make akw's entries exactly these. One keeps its place, since Codex ties an approval to it. Returns the events."""
    hooks = settings.section("hooks", dict)
    changed = take_out(settings, is_ours, events=[event for event in hooks if event not in wanted])
    for event, element in wanted.items():
        listed = settings.section(event, list, hooks)
        ours = [at for at, other in enumerate(listed) if any(is_ours(_command(h)) for h in _handlers(other))]
        if [listed[at] for at in ours] == [element]:
            continue
        listed[:] = _without(listed, is_ours)
        listed.insert(ours[0] if ours else len(listed), element)
        changed.append(event)
    return changed


def take_out(settings: JsonFile, matches: Callable[[str], bool], events: list[str] | None = None) -> list[str]:
    """Remove the matching commands, and only the elements and lists that this empties. Returns the events."""
    found = commands(settings.values)
    changed = [event for event in (found if events is None else events) if any(map(matches, found.get(event, [])))]
    for event in changed:
        settings.values["hooks"][event] = _without(settings.values["hooks"][event], matches)
        if not settings.values["hooks"][event]:
            del settings.values["hooks"][event]
    return changed


def _without(listed: list[Any], matches: Callable[[str], bool]) -> list[Any]:
    kept = []
    for element in listed:
        others = [handler for handler in _handlers(element) if not matches(_command(handler))]
        if len(others) == len(_handlers(element)):
            kept.append(element)
        elif others:
            kept.append(element | {"hooks": others})
    return kept


def _handlers(element: object) -> list[Any]:
    handlers = element.get("hooks") if isinstance(element, dict) else None
    return handlers if isinstance(handlers, list) else []


def _command(handler: object) -> str:
    return str(handler.get("command", "")) if isinstance(handler, dict) else ""


def template(host_name: str) -> dict[str, Any]:
    """Its `hooks`, the shapes of the rules that it should `allow`, and its whole `files`."""
    shape: dict[str, Any] = json.loads((installation.shipped_folder("hooks") / f"{host_name}.json").read_bytes())
    return shape
