import contextlib
import os
import sys

import pytest
from hook_server import HookServer
from hypothesis import HealthCheck, settings
from support import Home

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_WHOLE_COMMAND = {"test_hook.py", "install", "product"}
_KEPT = ("PATH", "LANG", "SYSTEMROOT", "COMSPEC", "WINE", "PYTEST_", "AKW_TEST_")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="Run the fault tests at full length.")


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory):
    """A folder with a `claude` that only tells its version, so that `akw install` never starts a real one."""
    folder = tmp_path_factory.mktemp("stand-ins")
    (folder / "claude").write_text("#!/bin/sh\necho '2.2.0 (Claude Code)'\n")
    (folder / "claude").chmod(0o755)
    return folder


@pytest.fixture(scope="session")
def hook_server():
    with contextlib.closing(HookServer()) as server:
        yield server


@pytest.fixture(autouse=True)
def home(request, tmp_path, monkeypatch, stand_ins, hook_server):
    """A throwaway HOME and a cleared environment, so that no test can reach a real agent's files."""
    for name in list(os.environ):
        if not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", str(stand_ins), prepend=os.pathsep)
    starts_the_command = sys.platform != "linux" or not _WHOLE_COMMAND.isdisjoint(request.path.parts[-2:])
    made = Home(tmp_path.resolve(), None if starts_the_command else hook_server)
    for name, value in made.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(made.project)
    return made


@pytest.fixture
def akw(home):
    """Runs a command in an initialised data folder."""
    home.akw("init")
    return home.akw


@pytest.fixture
def case_blind(home):
    if not (home.root / "HOME").exists():
        pytest.skip("this disk tells names apart by case")
