import json
import shutil

import pytest


@pytest.fixture
def default(home, akw):
    (home.folder / ".claude").mkdir()
    return home.folder / ".claude"


@pytest.fixture
def work(home, akw):
    (home.folder / "claude work").mkdir()
    return home.folder / "claude work"


def shell_of(profile):
    return {"CLAUDE_CONFIG_DIR": str(profile)}


def is_connected(profile):
    return (profile / "settings.json").exists() and "hook claude" in (profile / "settings.json").read_text()


def hook_checks(home):
    checks = home.json("doctor")["checks"]
    return {check["name"]: check["detail"] for check in checks if check["name"].startswith("claude hooks")}


def test_every_command_knows_a_profile_from_any_shell(home, akw, default, work):
    akw("install", "--mcp", env=shell_of(work))
    assert (is_connected(default), is_connected(work)) == (False, True)
    checks = hook_checks(home)
    assert (list(checks), "not connected" in checks["claude hooks"]) == (["claude hooks", f"claude hooks ({work})"], 1)

    (work / "settings.json").write_text((work / "settings.json").read_text().replace("/akw hook", "/old/akw hook"))
    assert [each["profile"] for each in home.json("install")] == ["", str(work)]
    assert "/old/" not in (work / "settings.json").read_text()
    akw("agent", "link", "scout")
    assert [(each / "agents/scout.md").exists() for each in (default, work)] == [True, True]

    assert f"Still connected: {work}." in akw("uninstall", env=shell_of(default)).stdout
    assert (is_connected(default), is_connected(work), (work / "skills/curate").exists()) == (False, True, True)
    akw("uninstall")
    assert [path.name for path in work.iterdir() if "backup" not in path.name] == []


def test_a_profile_from_an_earlier_release_is_known_and_a_deleted_one_raises_no_alarm(home, akw, default, work):
    akw("install")
    akw("install", env=shell_of(work))
    receipt = home.data / "db/installed.json"
    receipt.write_text(json.dumps({key: kept for key, kept in json.loads(receipt.read_text()).items() if "/" in key}))
    assert [each["changes"] for each in home.json("install")] == [[], []]

    shutil.rmtree(work)

    assert list(hook_checks(home)) == ["claude hooks"]
    assert (len(home.json("install")), len(home.json("uninstall")), work.exists()) == (1, 1, False)


def test_shared_settings_get_one_set_of_hooks_which_stays_while_a_profile_needs_it(home, akw, default, work):
    (default / "settings.json").write_text('{"model": "opus"}')
    (default / "skills").mkdir()
    for name in ("settings.json", "skills"):
        (work / name).symlink_to(default / name)
    akw("install", env=shell_of(work))
    akw("install")
    assert len(json.loads((work / "settings.json").read_text())["hooks"]["Stop"]) == 1

    assert "The hooks stay" in akw("uninstall", env=shell_of(work)).stdout
    assert (is_connected(default), (default / "skills/curate").exists()) == (True, True)
    akw("install", env=shell_of(work))
    akw("uninstall")
    assert ((work / "settings.json").read_text(), list((work / "skills").iterdir())) == ('{"model": "opus"}', [])


def test_a_profile_with_a_data_folder_of_its_own_is_left_to_it(home, akw, default, work):
    akw("install")

    apart = shell_of(work) | {"AKW_DATA_DIR": str(home.root / "work data")}

    assert [each["profile"] for each in home.json("install", env=apart)] == [str(work)]
    akw("uninstall")
    assert (is_connected(default), is_connected(work)) == (False, True)


def test_doctor_says_only_what_is_known_of_each_profiles_firing(home, akw, default, work):
    akw("install")
    akw("install", env=shell_of(work))
    home.converse("a heron", session_id="heron")
    (default / "projects/shop").mkdir(parents=True)
    (default / "projects/shop/heron.jsonl").touch()
    assert ["last fired" in detail for detail in hook_checks(home).values()] == [True, False]

    (work / "projects").symlink_to(default / "projects")
    assert all("shares its transcripts" in detail for detail in hook_checks(home).values())

    akw("uninstall", env=shell_of(work))
    akw("forget", "--session", "heron", "--yes")
    assert "or their sessions were forgotten" in hook_checks(home)["claude hooks"]
