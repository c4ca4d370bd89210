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
    *((f"memory {verb}", "path") for verb in ("read", "show", "get")),
    ("memory history", "path"),
    ("memory history", "--page-path"),
    # Names that are stored or searched for.
    ("search", "--file"),
    ("task update", "--worktree"),
    ("remember", "--when-path"),
    ("propose", "--when-path"),
}
# Every other parameter that takes free text. Before adding one, make sure that akw never opens what it names.
TEXTS = """
    --agent --assignee --content --created-by --depends-on --description --document --domain --generated-for --group-id
    --item --lines --name --note --notes --objective --plan --project --provenance --quote --rationale --result --run
    --segment-start --session --since --spec --status --summary --supersedes --tags --tier --title --try
    --when-command --when-text
    claim content group_id name page prompt section step task_id text title words
"""
PLAIN = ["search --file a.py", "handoff add-oauth", "plan create --spec text", "memory create --path 1_drafts/a.md"]


def parameters():
    """Each pre-approved command's name, with each of its parameters."""
    for name in AGENT_SAFE:
        command = cli
        for word in name.split():
            command = command.get_command(click.Context(command), word)
        assert not isinstance(command, click.Group), f"{name} would pre-approve its subcommands"
        yield from ((name, parameter) for parameter in command.params)


def is_sensitive(parameter):
    """Whether it may name a file, or acts as the curator. Free text may, unless it is listed as a text."""
    words = " ".join([*parameter.opts, parameter.metavar or ""]).lower()
    sounds_so = re.search(r"\b(files?|path|dir|directory|folder|out|output|worktree|curator)\b", words)
    is_flag = getattr(parameter, "is_flag", False)
    is_bounded = is_flag or parameter.type.name in ("choice", "date", "integer range", "float range")
    is_text = parameter.type is click.STRING and not set(parameter.opts).isdisjoint(TEXTS.split())
    return sounds_so or not (is_bounded or is_text)


def sensitive_parameters():
    """Each spelling of each sensitive parameter, but for those that are known not to be opened."""
    for name, parameter in parameters():
        if is_sensitive(parameter):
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


def test_a_new_option_is_sensitive_until_it_is_classed():
    assert is_sensitive(click.Option(["--template"]))
    assert is_sensitive(click.Option(["--spec"], type=click.Path()))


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


@pytest.mark.parametrize(("has_receipt", "old_akw"), [(True, AKW), (False, AKW), (False, "'/old tools/akw'")])
def test_an_upgrade_replaces_the_old_rules_and_keeps_the_persons_own(home, akw, settings, has_receipt, old_akw):
    theirs = {"permissions": {"allow": ["Bash(ls *)"], "ask": ["Bash(git push *)"], "deny": ["Read(./.env)"]}}
    old_rules = [f"Bash({program} {name} *)" for program in ("akw", old_akw) for name in AGENT_SAFE + WITHDRAWN]
    old_hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"{old_akw} hook claude"}]}]}
    old_permissions = theirs["permissions"] | {"allow": ["Bash(ls *)", *old_rules]}
    settings.write_text(json.dumps({"permissions": old_permissions, "hooks": old_hooks}))
    if has_receipt:
        receipt.save(Locations.find(), str(settings), receipt.Receipt(old_rules))
    assert ("rules are outdated" if old_akw == AKW else "does not run") in akw("doctor", code=1).stdout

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
