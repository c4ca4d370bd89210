"""`akw install --watch`: sessions launch the watch, and it ends by itself."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import AGENT

from akw.base import installation, watch_state
from akw.base.errors import Unavailable
from akw.base.locations import Locations
from akw.doctor import watch_check
from akw.hosts import process
from akw.watch import launch
from akw.watch.lifetime import Lifetime

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are examined through /proc")

PROMPT = "the workers crash after each deploy"


@pytest.fixture
def locations(home, akw):
    (home.folder / ".claude").mkdir()
    yield Locations(str(home.data))
    akw("watch", "--stop")


@pytest.fixture
def launches(home, monkeypatch):
    """Puts a command that fails at once in akw's place, and counts its runs."""
    runs = home.root / "runs"
    runs.touch()
    command = home.root / "akw"
    command.write_text(f"#!/bin/sh\necho >> {runs}\necho 'Error: no room' >&2\nexit 1\n")
    command.chmod(0o755)
    monkeypatch.setattr(installation, "absolute_command", lambda: [str(command)])

    def count():
        assert not watch_state.is_running(Locations(str(home.data)), wait=30)
        return len(runs.read_text())

    return count


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def watch_pid(locations):
    return int(Path(locations.watch_process).read_text().split("|")[2])


def test_only_a_person_gives_the_consent_and_it_lasts_until_withdrawn(home, akw, locations, launches):
    def is_launched():
        before = launches()
        watch_state.forget_launch(locations)
        launch.at_session_start(locations)
        return launches() > before

    settings = home.folder / ".claude/settings.json"
    assert "agent" in akw("install", "--watch", env=AGENT, cwd=home.vault, code=1).stderr
    assert "would have let" in akw("install", "--watch", "--dry-run").stdout
    assert not settings.exists()
    akw("install")
    hooks = settings.read_text()
    assert not is_launched()

    assert [outcome["host"] for outcome in home.json("install", "--watch")] == ["claude"]
    assert settings.read_text() == hooks
    for keeping in ("install", "install --no-watch --dry-run", "uninstall --dry-run", "uninstall --host codex"):
        akw(*keeping.split())
        assert is_launched(), keeping
    for withdrawing in ("install --no-watch", "uninstall", "uninstall --host claude"):
        akw("install", "--watch")
        akw(*withdrawing.split())
        assert not is_launched(), withdrawing


def test_sessions_launch_one_detached_watch_and_an_uninstall_ends_it(home, akw, locations):
    home.write("2_knowledges/crash.md", "# Workers crash after deploy\n\nThe pool opens before the fork.\n")
    akw("install", "--watch")
    reading, writing = os.pipe()
    hooks = [home.start("hook", "claude", env=AGENT | {"API_KEY": "k"}, pass_fds=[writing]) for _ in range(3)]
    os.close(writing)
    for number, hook in enumerate(hooks):
        payload = {"session_id": f"s{number}", "cwd": str(home.project), "hook_event_name": "SessionStart"}
        hook.stdin.write(json.dumps(payload).encode())
        hook.stdin.close()
    with open(reading, "rb") as pipe:
        assert [(hook.stderr.read(), bool(hook.stdout.read()), hook.wait()) for hook in hooks] == [(b"", True, 0)] * 3
        assert pipe.read() == b""
    pid = watch_pid(locations)
    wait_until(lambda: watch_state.last_launch(locations).stage == watch_state.READY)

    assert (watch_pid(locations), os.getsid(pid), os.readlink(f"/proc/{pid}/cwd")) == (pid, pid, "/")
    variables = Path(f"/proc/{pid}/environ").read_text()
    assert [name for name in ("CLAUDE", "API_KEY") if name in variables] == []
    assert watch_check.check(locations).detail == "running"

    os.kill(pid, signal.SIGSTOP)
    assert "crash.md" in home.session("beside-a-hung-watch").prompt(PROMPT)
    os.kill(pid, signal.SIGCONT)
    assert "stopped `akw watch`" in akw("uninstall").stdout
    assert not watch_state.is_running(locations)
    assert not os.path.exists(locations.failures)


def test_a_watch_that_fails_at_its_start_is_tried_ever_less_often(akw, locations, launches, monkeypatch):
    akw("install", "--watch")
    counts = []
    started = time.time()
    for seconds in (0, 1, 2, 50, 70, 80, 700):
        monkeypatch.setattr(time, "time", lambda now=started + seconds: now)
        launch.at_session_start(locations)
        launch.at_prompt(locations)
        counts.append(launches())

    assert counts == [1, 2, 2, 2, 3, 3, 4]
    assert watch_check.check(locations).detail == "failed to start, 4 times in a row: no room"


def test_it_rests_when_idle_or_upgraded_and_a_prompt_brings_it_back(home, akw, locations, launches, monkeypatch):
    akw("install", "--watch")
    Path(locations.watch_lock).touch()
    launched, by_hand = Lifetime(locations, is_launched=True), Lifetime(locations, is_launched=False)
    assert not launched.is_over()
    later = time.time() + 3601
    monkeypatch.setattr(time, "time", lambda: later)
    assert (launched.is_over(), by_hand.is_over()) == (True, False)
    launch.at_prompt(locations)
    assert launches() == 1

    launched.note_use()
    assert not launched.is_over()
    (home.root / "akw.new").write_bytes((home.root / "akw").read_bytes())
    (home.root / "akw.new").replace(home.root / "akw")
    assert launched.is_over()
    with pytest.raises(Unavailable, match="upgraded"):
        by_hand.is_over()
    akw("watch", "--stop")
    launch.at_prompt(locations)
    assert watch_state.last_launch(locations).stage == watch_state.STOPPED


def test_stop_ends_a_hung_watch_and_signals_no_other_process(home, akw, locations, monkeypatch):
    monkeypatch.setattr("akw.watch.control._ENDING_TIME", 0.5)
    with home.watching() as watch, subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        noted = Path(locations.watch_process)
        own = noted.read_text()
        akw("install", "--no-watch")
        noted.write_text(process.identify(bystander.pid) + "0")  # Its id, with another's time of start.
        assert "cannot be stopped" in akw("watch", "--stop", code=1).stderr
        noted.write_text(own)
        watch.send_signal(signal.SIGSTOP)
        monkeypatch.setattr("akw.watch.control._ENDING_TIME", 1.5)
        assert akw("watch", "--stop").stdout == "Stopped akw watch.\n"
        assert watch.wait() == -signal.SIGKILL

        noted.write_text(process.identify(bystander.pid))
        assert akw("watch", "--stop").stdout == "akw watch is not running.\n"
        assert bystander.poll() is None
