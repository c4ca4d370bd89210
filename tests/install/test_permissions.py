import json
import re
import tomllib
from fnmatch import fnmatchcase

import click
import pytest
from support import AKW

from akw.base.locations import Locations
from akw.cli.main import cli
from akw.install import receipt
from akw.install.safe_commands import AGENT_SAFE, ASKED_OPTIONS, WITHDRAWN

NOT_OPENED = {
    # Pages, which are looked for only in the vault.
    ("memory create", "--path"),
    ("memory read", "path"),
    ("memory history", "path"),
    ("memory history", "--page-path"),
    # Names that are stored or searched for.
    ("search", "--file"),
    ("propose", "--file"),
    ("task update", "--worktree"),
}
PLAIN = ["search --file a.py", "handoff add-oauth", "plan create --spec text", "memory create --path 1_drafts/a.md"]


def sensitive_parameters():
    """Each spelling of each parameter of a pre-approved command that may name a file, or that acts as the curator."""
    for name in AGENT_SAFE:
        command = cli
        for word in name.split():
            command = command.get_command(click.Context(command), word)
        assert not isinstance(command, click.Group), f"{name} would pre-approve its subcommands"
        for parameter in command.params:
            words = " ".join([*parameter.opts, parameter.metavar or ""]).lower()
            sounds_so = re.search(r"\b(files?|path|dir|directory|folder|out|output|worktree|curator)\b", words)
            if sounds_so or isinstance(parameter.type, click.Path | click.File):
                yield from ((name, spelling) for spelling in parameter.opts if (name, spelling) not in NOT_OPENED)


def sensitive_lines():
    for name, option in sensitive_parameters():
        joined = f"{option}=x" if option.startswith("--") else f"{option}x"
        for arguments in (f"{option} x", joined, f"y --json {option}", f"y {joined} --json"):
            yield from (f"{program} {name} {arguments}" for program in ("akw", AKW))


@pytest.fixture
def settings(home, akw):
    (home.folder / ".claude").mkdir()
    return home.folder / ".claude/settings.json"


def test_every_parameter_that_names_a_file_or_the_curator_is_asked_about():
    found = list(sensitive_parameters())

    assert [(name, option) for name, option in found if not option.startswith(ASKED_OPTIONS.get(name, ()))] == []
    assert {(name, option) for name, options in ASKED_OPTIONS.items() for option in options} <= set(found)


def test_claude_codes_rules_ask_in_every_spelling(akw, settings):
    akw("install")
    rules = json.loads(settings.read_text())["permissions"]

    def is_unasked(line):
        matched = {kind for kind in rules for rule in rules[kind] if fnmatchcase(f"Bash({line})", rule)}
        return matched == {"allow"}

    assert [line for line in [*sensitive_lines(), "akw runbook check .env"] if is_unasked(line)] == []
    assert all(is_unasked(f"akw {line}") for line in PLAIN)


def test_geminis_policy_asks_in_every_spelling(home, akw):
    akw("install", "--host", "gemini")
    allow, ask, _ = tomllib.loads((home.folder / ".gemini/policies/akw.toml").read_text())["rule"]

    assert (ask["decision"], ask["priority"] > allow["priority"]) == ("ask_user", True)
    assert [line for line in sensitive_lines() if not re.match(ask["commandRegex"], line)] == []
    assert [line for line in PLAIN if re.match(ask["commandRegex"], f"akw {line}")] == []


@pytest.mark.parametrize("has_receipt", [True, False])
def test_an_upgrade_replaces_the_old_rules_and_keeps_the_persons_own(home, akw, settings, has_receipt):
    theirs = {"permissions": {"allow": ["Bash(ls *)"], "ask": ["Bash(git push *)"], "deny": ["Read(./.env)"]}}
    old_rules = [f"Bash({program} {name} *)" for program in ("akw", AKW) for name in AGENT_SAFE + WITHDRAWN]
    old_hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"{AKW} hook claude"}]}]}
    old_permissions = theirs["permissions"] | {"allow": ["Bash(ls *)", *old_rules]}
    settings.write_text(json.dumps({"permissions": old_permissions, "hooks": old_hooks}))
    if has_receipt:
        receipt.save(Locations.find(), str(settings), receipt.Receipt(old_rules))
    assert "rules are outdated" in akw("doctor", code=1).stdout

    akw("install")

    assert "runbook check" not in settings.read_text()
    akw("doctor")
    akw("uninstall")
    assert json.loads(settings.read_text())["permissions"] == theirs["permissions"]


def test_doctor_flags_an_old_gemini_policy(home, akw):
    akw("install", "--host", "gemini")
    policy = home.folder / ".gemini/policies/akw.toml"
    policy.write_text(policy.read_text().partition("\n\n")[0])

    assert "rules are outdated" in akw("doctor", code=1).stdout
