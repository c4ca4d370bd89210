"""The rules that let a host run akw's safe commands unasked, and that make it ask about some of their options."""

import json
import re
from typing import Any

from akw.base import installation
from akw.base.json_files import JsonFile
from akw.install import hooks
from akw.install.safe_commands import AGENT_SAFE, ASKED_OPTIONS, WITHDRAWN

ALLOW = "allow"
ASK = "ask"
KINDS = (ALLOW, ASK)
"""The lists of rules that akw adds to. A host that finds a command in both asks."""


def allowed_commands() -> list[str]:
    """Each safe command, in each way that an agent may start it."""
    return _started_by(_programs(), AGENT_SAFE)


def asked_pattern() -> str:
    """A regular expression for the commands to ask about, in the JSON text of a tool call whose fields end at a NUL."""
    programs = [re.escape(json.dumps(program, ensure_ascii=False)[1:-1]) for program in _programs()]
    commands = []
    for name, options in ASKED_OPTIONS.items():
        starts = [option if option.startswith("--") else f" {option}" for option in options]
        commands.append(rf"{name}[^\x00]*(?:{'|'.join(starts)})")
    return f"(?:{'|'.join(programs)}) (?:{'|'.join(commands)})"


def wanted(host_name: str, kind: str) -> list[str]:
    """The rules of one kind that this host's settings should have. Some hosts keep no rules there."""
    commands = allowed_commands() if kind == ALLOW else _asked_commands(_programs())
    return _as_rules(host_name, kind, commands)


def ever_added(host_name: str, kind: str, settings: JsonFile) -> list[str]:
    """The rules that this release or an earlier one adds. They are taken to be akw's where the receipt is lost.

    An earlier akw may have had another path, which its hooks in the settings still show.
    """
    programs = [*_programs(), *hooks.our_programs(settings)]
    commands = _started_by(programs, AGENT_SAFE + WITHDRAWN) if kind == ALLOW else _asked_commands(programs)
    return _as_rules(host_name, kind, commands)


def present(settings: JsonFile, kind: str) -> list[Any]:
    """Everyone's rules of one kind in the settings. This is the settings' own list, and no copy."""
    permissions = settings.values.get("permissions")
    rules = permissions.get(kind) if isinstance(permissions, dict) else None
    return rules if isinstance(rules, list) else []


def put(settings: JsonFile, kind: str, rules: list[str]) -> None:
    permissions = settings.section("permissions", dict)
    settings.section(kind, list, permissions).extend(rules)


def take_out(settings: JsonFile, kind: str, unwanted: list[str]) -> int:
    """Remove these rules, and return how many went."""
    rules = present(settings, kind)
    before = len(rules)
    rules[:] = [rule for rule in rules if rule not in unwanted]
    return before - len(rules)


def _programs() -> list[str]:
    """What an agent may write before a command's name: `akw`, or this akw's full path."""
    return list(dict.fromkeys(["akw", installation.shell_words(installation.absolute_command())]))


def _started_by(programs: list[str], names: tuple[str, ...]) -> list[str]:
    return [f"{program} {name}" for program in programs for name in names]


def _asked_commands(programs: list[str]) -> list[str]:
    """Each command with an option to ask about, up to that option. A `*` stands for any text."""
    commands = []
    for program in programs:
        for name, options in ASKED_OPTIONS.items():
            for option in options:
                # A short option must start its word, or `-o` would be found in a plan named `add-oauth`.
                leads = ["*"] if option.startswith("--") else ["", "* "]
                commands += [f"{program} {name} {lead}{option}" for lead in leads]
    return commands


def _as_rules(host_name: str, kind: str, commands: list[str]) -> list[str]:
    shapes = hooks.template(host_name).get(kind, [])
    return [shape.format(command=command) for shape in shapes for command in commands]
