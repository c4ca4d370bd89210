import json
import os
import signal
import time
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "stdin",
    [b"", b'{"prompt":', b"[]", b"\xff\xfe\x00", b'{"hook_event_name": "Novel", "session_id": "s"}', b"[" * 100_000],
    ids=["empty", "cut", "list", "binary", "unknown", "deep"],
)
def test_bad_input_never_blocks_and_leaves_a_trace(home, akw, stdin):
    ran = home.run("hook", "claude", stdin=stdin)

    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")
    assert "Capture failed 1 time" in akw("doctor", code=1).stdout
    assert "Capture failed 1 time" in home.session().start()
    assert "Capture failed" not in home.session("later").start()
    akw("doctor", "--dismiss")


@pytest.mark.parametrize("arguments", [["claude", "--novel"], ["emacs"], []])
def test_an_unknown_flag_or_host_exits_0(home, arguments):
    ran = home.run("hook", *arguments, stdin='{"hook_event_name": "Stop", "session_id": "s"}')

    assert (ran.returncode, ran.stdout, ran.stderr) == (0, "", "")


def test_on_a_read_only_disk_the_agent_is_still_briefed_and_told(home):
    home.converse("Remember the heron")
    session = home.session("second", prefix=home.read_only())
    session.prompt("This one cannot be stored")

    briefing = session.start()
    assert "heron" in briefing
    assert "Capture failed" in briefing


def test_a_full_disk_blocks_nothing(home):
    home.data.mkdir()
    session = home.session(prefix=home.mounted(f"mount -t tmpfs -o size=8k tmpfs {home.data}"))
    session.turn("x" * 100_000)
    session.end()

    assert "hook failures" in [check["name"] for check in home.json("doctor", code=1)["checks"] if check["remedy"]]


def test_killed_hooks_leave_no_process_and_lose_no_acknowledged_turn(home):
    acknowledged, started = [], []
    for number in range(200):
        payload = {"session_id": "s", "hook_event_name": "Stop", "prompt_id": str(number)}
        hook = home.start("hook", "claude", start_new_session=True)
        started.append(hook.pid)
        hook.stdin.write(json.dumps(payload | {"last_assistant_message": f"reply {number}."}).encode())
        hook.stdin.close()
        hook.stdin = None
        if number % 2:
            time.sleep(number / 5000)
            hook.send_signal(signal.SIGKILL)
        hook.communicate()
        acknowledged += [number] * (hook.returncode == 0)

    for group in started:
        with pytest.raises(ProcessLookupError):
            os.killpg(group, 0)
    draft = home.read(home.found("reply")[0])
    assert [number for number in acknowledged if f"reply {number}." not in draft] == []


def test_recording_imports_only_light_modules(home):
    session = home.session()
    session.prompt("Start")
    payload = {"session_id": session.id, "hook_event_name": "Stop", "last_assistant_message": "Done."}

    ran = home.run("hook", "claude", stdin=json.dumps(payload), env={"PYTHONPROFILEIMPORTTIME": "1"})

    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"click", "duckdb", "dataclasses", "typing", "subprocess", "yaml", "logging"}
    assert Path(home.data).stat().st_mode & 0o777 == 0o700
