"""The commands that a host may run without asking, and the rules in its settings that say so."""

from typing import Any

from akw.base import installation
from akw.base.json_files import JsonFile
from akw.install.hooks import template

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
    names = dict.fromkeys(["akw", installation.shell_words(installation.absolute_command())])
    return [f"{name} {command}" for name in names for command in AGENT_SAFE]


def wanted(host_name: str) -> list[str]:
    return [shape.format(command=each) for shape in template(host_name).get("allow", []) for each in safe_commands()]


def present(settings: JsonFile) -> list[Any]:
    permissions = settings.values.get("permissions")
    rules = permissions.get("allow") if isinstance(permissions, dict) else None
    return rules if isinstance(rules, list) else []


def take_out(settings: JsonFile, unwanted: list[str]) -> int:
    rules = present(settings)
    before = len(rules)
    rules[:] = [rule for rule in rules if rule not in unwanted]
    return before - len(rules)
