"""Telling whether the process that ran a session is provably gone."""

import os
import sys

_SHELLS = ("sh", "bash", "dash", "zsh", "fish", "env", "timeout")

# Places among the fields of /proc/PID/stat that follow the program's name.
_STATE = 0
_PARENT = 1
_START_TIME = 19


def identify(pid: int) -> str:
    """A name for a running process that no later process will share, as far as this system can tell."""
    return f"{_machine()}|{_boot()}|{pid}|{_started(pid)}"


def calling_host() -> str:
    """Identify the nearest ancestor that is not a shell, which for a hook is its host. "" if the system cannot."""
    pid = _host_pid()
    return identify(pid) if pid else ""


def host_arguments() -> list[str]:
    """The command line that started a hook's host. It is empty if the system cannot tell."""
    return _read(f"/proc/{_host_pid()}/cmdline").split("\0")[:-1]


def is_gone(identity: str) -> bool:
    """Whether a process has provably ended. One on another machine or in another container may still be running."""
    if identity.count("|") != 3 or sys.platform == "win32":
        return False
    machine, boot, pid, started = identity.split("|")
    if machine != _machine():
        return False
    if boot != _boot():
        return True
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    except (OSError, OverflowError):
        return False
    return started != _started(int(pid))


def _host_pid() -> int:
    pid = os.getppid()
    while status := _read(f"/proc/{pid}/stat"):
        program, _, fields = status.partition("(")[2].rpartition(")")
        if program not in _SHELLS:
            return pid
        pid = int(fields.split()[_PARENT])
    return 0


def _machine() -> str:
    try:
        namespace = os.readlink("/proc/self/ns/pid")
    except OSError:
        namespace = ""
    name = os.environ.get("COMPUTERNAME", "") if sys.platform == "win32" else os.uname().nodename
    return name + namespace


def _boot() -> str:
    return _read("/proc/sys/kernel/random/boot_id").strip()


def _started(pid: int) -> str:
    """When a process started, or "" if it is missing or a zombie."""
    fields = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    if len(fields) <= _START_TIME or fields[_STATE] == "Z":
        return ""
    return fields[_START_TIME]


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
