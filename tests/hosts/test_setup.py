import json
import tomllib

from support import AKW


def test_every_host_that_is_present_is_connected_and_disconnected(home, akw, host_folders):
    assert "approve" in akw("install").stdout
    written = {path: path.read_bytes() for folder in host_folders for path in folder.rglob("*.*")}

    assert {path.name for path in written} == {"settings.json", "hooks.json", "akw.toml", "akw.js", "config.toml"}
    assert (
        f"{AKW} search"
        in tomllib.loads((home.folder / ".gemini/policies/akw.toml").read_text())["rule"][0]["commandPrefix"]
    )
    assert [each["changes"] for each in home.json("install")] == [[]] * 4
    checks = {check["name"]: check for check in home.json("doctor")["checks"]}
    assert "never fired" in checks["codex hooks"]["detail"]
    assert "approve" in checks["codex hooks"]["remedy"]
    akw("uninstall")
    assert [list(folder.iterdir()) for folder in host_folders] == [[]] * 4


def test_a_codex_entry_keeps_its_place_among_others(home, akw, host_folders):
    path = home.folder / ".codex/hooks.json"
    akw("install", "--host", "codex")
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "theirs"}]})
    path.write_text(json.dumps(settings).replace(AKW, "/moved/akw"))

    akw("install", "--host", "codex")

    assert json.loads(path.read_text()) == settings


def test_codex_gets_a_persona_as_toml(home, akw, host_folders):
    home.write("3_intelligences/agents/eng/reviewer.md", '---\nname: reviewer\ndescription: Reviews\n---\nSay "why".\n')
    akw("agent", "link", "reviewer")

    copy = home.folder / ".codex/agents/reviewer.toml"
    assert tomllib.loads(copy.read_text())["developer_instructions"] == 'Say "why".'
    assert len(home.json("agent", "unlink", "reviewer")) == 4
    assert not copy.exists()
