import pytest


@pytest.fixture(params=["claude", "opencode"])
def host(request):
    return request.param


@pytest.fixture
def chosen(home, host):
    folder = str(home.folder / "my data")
    home.akw("init", env={"AKW_DATA_DIR": folder})
    home.akw("install", "--host", host, env={"AKW_DATA_DIR": folder})
    return folder


def test_commands_and_doctor_name_the_folder_that_the_hooks_use(home, host, chosen):
    way = f"AKW_DATA_DIR='{chosen}'"

    assert way in home.akw("review").stderr
    checks = {check["name"]: check for check in home.json("doctor", code=1)["checks"]}
    for name in ("data folder", f"{host} hooks"):
        assert way in checks[name]["remedy"]
        assert "Run `akw in" not in checks[name]["remedy"]


def test_an_install_that_moves_the_hooks_says_so(home, host, chosen):
    assert "moved the" not in home.akw("install", "--host", host, env={"AKW_DATA_DIR": chosen}).stdout

    (outcome,) = home.json("install", "--host", host)

    assert any(change.startswith(f"moved the hooks from {chosen} to ") for change in outcome["changes"])
    assert f"AKW_DATA_DIR='{chosen}'" in outcome["next_step"]
