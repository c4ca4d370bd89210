import errno
import json
import subprocess

import pytest
from support import AKW

from akw.base import files
from akw.base.locations import Locations
from akw.install import receipt

THEIRS = {
    "model": "opus ✓",
    "permissions": {"allow": ["Bash(ls *)", "Bash(akw search *)"], "deny": []},
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "notify-send done"}]}], "PreToolUse": []},
}


@pytest.fixture
def settings(home, akw):
    (home.folder / ".claude").mkdir()
    return home.folder / ".claude/settings.json"


def commands(settings, event):
    return [hook["command"] for entry in json.loads(settings.read_bytes())["hooks"][event] for hook in entry["hooks"]]


@pytest.mark.parametrize("style", ["plain", "bom and crlf", "link", "one line"])
def test_installing_twice_and_uninstalling_gives_every_byte_back(home, akw, settings, style):
    original = json.dumps(THEIRS, indent=None if style == "one line" else 4, ensure_ascii=False).encode()
    if style == "bom and crlf":
        original = b"\xef\xbb\xbf" + original.replace(b"\n", b"\r\n")
    if style == "link":
        settings.symlink_to(home.root / "dotfiles.json")
    settings.write_bytes(original)

    assert "added hooks for SessionStart" in akw("install").stdout
    installed = settings.read_bytes()
    assert "nothing changed" in akw("install").stdout
    assert settings.read_bytes() == installed
    assert commands(settings, "Stop") == ["notify-send done", f"{AKW} hook claude"]
    assert (installed[:3] == original[:3] or style == "one line", settings.is_symlink()) == (True, style == "link")
    assert [path.read_bytes() for path in settings.parent.glob("*backup*")] == [original]
    akw("uninstall")
    assert settings.read_bytes() == original
    assert home.vault.is_dir()


def test_uninstall_keeps_what_was_changed_meanwhile(akw, settings):
    settings.write_text(json.dumps(THEIRS))
    akw("install")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"theme": "dark"}))
    akw("uninstall")

    assert json.loads(settings.read_text()) == THEIRS | {"theme": "dark"}


def test_a_settings_file_that_akw_made_goes_again(akw, settings):
    akw("install")
    akw("uninstall")

    assert list(settings.parent.iterdir()) == []


@pytest.mark.parametrize("content", ['{"hooks": ', "[]", '{"hooks": []}', '{"a": 1, "a": 2}', '{"hooks": {"Stop": 1}}'])
def test_invalid_settings_are_refused_and_left_alone(akw, settings, content):
    settings.write_text(content)

    assert "left alone" in akw("install", code=1).stderr
    assert [path.read_text() for path in settings.parent.iterdir()] == [content]


def test_agent_knowledges_entries_are_replaced_and_their_siblings_kept(akw, settings):
    old = [{"type": "command", "command": command} for command in ("~/.agent-knowledge/hooks/stop.sh", "say done")]
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": old}]}}))

    assert "removed agent-knowledge's hooks for Stop" in akw("install").stdout
    assert commands(settings, "Stop") == ["say done", f"{AKW} hook claude"]


def test_a_dry_run_changes_nothing(akw, settings):
    assert "[dry-run]" in akw("install", "--dry-run").stdout
    assert not settings.exists()


def test_no_curators_act_is_pre_approved(akw, settings):
    akw("install")

    rules = json.loads(settings.read_text())["permissions"]["allow"]
    assert {"Bash(akw search *)", f"Bash({AKW} group summary *)"} <= set(rules)
    assert not [rule for rule in rules if rule == "Bash(akw *)" or "install" in rule or "memory update" in rule]


def test_the_installed_command_finds_a_data_folder_that_is_elsewhere(home):
    elsewhere = {"CLAUDE_CONFIG_DIR": str(home.root / "config"), "AKW_DATA_DIR": str(home.root / "my data")}
    assert "No agent host" in home.akw("install", env=elsewhere).stdout
    home.akw("install", "--host", "claude", env=elsewhere)
    (command,) = commands(home.root / "config/settings.json", "Stop")
    payload = {"session_id": "s", "hook_event_name": "Stop", "last_assistant_message": "a heron"}

    subprocess.run(command, shell=True, input=json.dumps(payload).encode(), check=True)

    assert len(home.found("heron", env=elsewhere)) == 1


def test_a_failure_names_its_own_file_and_keeps_what_was_done_and_the_approval(home, akw):
    (home.folder / ".codex/config.toml").mkdir(parents=True)

    (outcome,) = home.json("install", code=1)

    assert "config.toml could not be changed" in outcome["error"]
    assert [change.startswith("added hooks") for change in outcome["changes"]] == [True]
    assert "/hooks" in outcome["next_step"]


def test_settings_that_could_not_be_saved_count_as_unchanged_and_are_upgraded_later(home, akw, settings, monkeypatch):
    old_rule = "Bash(akw runbook check *)"
    settings.write_text(json.dumps({"permissions": {"allow": [old_rule]}}))
    receipt.save(Locations.find(), str(settings), receipt.Receipt([old_rule]))
    replace = files.replace

    def refuse_settings(source, target):
        if target == str(settings):
            raise OSError(errno.EROFS, "Read-only file system")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(files, "replace", refuse_settings)
        (outcome,) = home.json("install", code=1)
    assert (outcome["changes"], outcome["error"]) == ([], f"{settings} could not be changed: Read-only file system.")

    akw("install")
    assert old_rule not in settings.read_text()
