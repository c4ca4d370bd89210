"""The commands that a host may run without asking, and the rules in its settings that say so."""

from typing import Any

from akw.base import installation
from akw.base.json_files import JsonFile
from akw.install import hooks

AGENT_SAFE = (
    *("search", "recall", "context", "guide", "status", "groups"),
    *(f"group {verb}" for verb in ("summary", "status", "list", "turns")),
    *("propose", "links", "lint"),
    *(f"plan {verb}" for verb in ("create", "list", "get", "update", "summary")),
    *(f"task {verb}" for verb in ("create", "list", "get", "update", "next", "claim", "done", "release")),
    *(f"ledger {verb}" for verb in ("init", "add", "status", "list", "log", "validate", "export")),
    *("handoff", "blackboard show", "blackboard write"),
    *(f"runbook {verb}" for verb in ("check", "graph", "start", "next", "done", "skip", "fail", "status")),
    *("memory read", "memory create", "memory ls", "memory history", "project ls"),
    *("skill list", "skill search", "skill show", "agent list", "agent search", "agent show"),
)
"""The commands that a host may run without asking. None of them is a curator's act."""


def safe_commands() -> list[str]:
    """Each safe command as an agent may write it: after `akw`, and after this akw's full path."""
    programs = dict.fromkeys(["akw", installation.shell_words(installation.absolute_command())])
    return [f"{program} {command}" for program in programs for command in AGENT_SAFE]


def wanted(host_name: str) -> list[str]:
    """The rules that this host's settings should have. There are none where its settings do not hold such rules."""
    shapes = hooks.template(host_name).get("allow", [])
    return [shape.format(command=command) for shape in shapes for command in safe_commands()]


def present(settings: JsonFile) -> list[Any]:
    """Everyone's rules in the settings. This is the settings' own list, and no copy."""
    permissions = settings.values.get("permissions")
    rules = permissions.get("allow") if isinstance(permissions, dict) else None
    return rules if isinstance(rules, list) else []


def put(settings: JsonFile, rules: list[str]) -> None:
    permissions = settings.section("permissions", dict)
    settings.section("allow", list, permissions).extend(rules)


def take_out(settings: JsonFile, unwanted: list[str]) -> int:
    """Remove these rules, and return how many went."""
    rules = present(settings)
    before = len(rules)
    rules[:] = [rule for rule in rules if rule not in unwanted]
    return before - len(rules)
