"""The hooks that let rules refuse: adding them to an earlier release's, and saying when they are missing."""

import json

import pytest

from akw.base.locations import Locations
from akw.doctor import host_checks
from akw.workspace import Workspace

APPROVED = (
    "session_start",
    "user_prompt_submit",
    "post_tool_use",
    "stop",
    "interrupt",
    "session_end",
    "subagent_start",
)


def connect(home, host, file):
    (home.folder / file).parent.mkdir(parents=True)
    home.akw("install", "--host", host)
    return home.folder / file


def check_of(home, host):
    with Workspace(Locations(str(home.data))) as space:
        return next(check for check in host_checks.every(space) if check.name == f"{host} hooks")


def test_codex_is_asked_to_approve_the_new_entry_until_it_has(home, akw):
    path = connect(home, "codex", ".codex/hooks.json")
    settings = json.loads(path.read_text())
    theirs = {"hooks": [{"type": "command", "command": "theirs"}]}
    ours = settings["hooks"]["PreToolUse"][0]
    settings["hooks"]["PreToolUse"] = [theirs]
    path.write_text(json.dumps(settings))

    def approve(*places):
        with path.with_name("config.toml").open("a") as config:
            config.writelines(f'\n[hooks.state."{path}:{place}:0"]\ntrusted_hash = "sha256:0"\n' for place in places)

    approve("pre_tool_use:0", *(f"{event}:0" for event in APPROVED))
    assert "Rules cannot refuse a call in Codex" in check_of(home, "codex").detail
    assert "Run `akw install --host codex`" in akw("rules").stderr

    assert "(/hooks)" in akw("install").stdout
    assert json.loads(path.read_text())["hooks"] == settings["hooks"] | {"PreToolUse": [theirs, ours]}
    check = check_of(home, "codex")
    assert check.detail == "The hooks for PreToolUse wait for your approval."
    assert check.remedy.startswith("Start Codex")
    assert "(/hooks)" in akw("install").stdout
    assert "(/hooks)" in akw("rules").stderr

    approve("pre_tool_use:1")
    assert "your approval" not in check_of(home, "codex").detail
    assert "(/hooks)" not in akw("install").stdout
    assert akw("rules").stderr == ""


@pytest.mark.parametrize(
    ("host", "file", "new", "old", "said"),
    [
        ("gemini", ".gemini/settings.json", '"BeforeTool"', '"BeforeModel"', "cannot refuse a call in Gemini CLI"),
        ("gemini", ".gemini/settings.json", "|read_file", "", "No page is shown after a call of read_file"),
        ("claude", ".claude/settings.json", '|NotebookEdit"', '"', "cannot refuse a call of NotebookEdit"),
        ("opencode", ".config/opencode/plugins/akw.js", "PreToolUse", "", "cannot refuse a call in OpenCode"),
    ],
)
def test_a_host_with_older_hooks_is_named_with_the_remedy(home, akw, host, file, new, old, said):
    path = connect(home, host, file)
    path.write_text(path.read_text().replace(new, old))

    check = check_of(home, host)
    assert said in check.detail
    assert check.remedy == f"Run `akw install --host {host}`."
    assert said in akw("rules").stderr
    akw("install")
    assert akw("rules").stderr == ""
