import contextlib
import gc
import os
import shutil
import sys
import tempfile
from pathlib import Path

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
_MEMORY = "/dev/shm"
_ON_DISK = {"base", "projects", "test_faults.py", "test_portability.py", "test_disk.py"}
"""These meet what a real disk does: inodes that are used again, birth times, and writes that take time."""
_DISK = tempfile.gettempdir()


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="Run the fault tests at full length.")


def pytest_configure():
    """Keep the tests' files in memory where there is room, since they would otherwise wait for the disk to sync."""
    if sys.platform == "linux" and os.access(_MEMORY, os.W_OK):
        runs_programs = not os.statvfs(_MEMORY).f_flag & os.ST_NOEXEC
        if runs_programs and shutil.disk_usage(_MEMORY).free > 4 << 30:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", _MEMORY)


def pytest_collection_finish():
    """Spare the garbage collector from walking every loaded module again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def tmp_path(request, tmp_path):
    if tmp_path.is_relative_to(_MEMORY) and not _ON_DISK.isdisjoint(request.path.parts[-2:]):
        with tempfile.TemporaryDirectory(dir=_DISK, ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    else:
        yield tmp_path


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
    monkeypatch.setattr(Home, "hook_server", None if starts_the_command else hook_server)
    made = Home(tmp_path.resolve())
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
