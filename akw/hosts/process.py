"""Telling whether the process that ran a session is provably gone."""

import os
import sys


def identify(pid: int) -> str:
    """A name for a running process that no later process will share, as far as this system can tell."""
    return f"{_machine()}|{_boot()}|{pid}|{_started(pid)}"


def calling_host() -> str:
    """The nearest ancestor that is not a shell: for a hook, its host. "" where the system does not tell."""
    pid = os.getppid()
    while status := _read(f"/proc/{pid}/stat"):
        name, _, rest = status.partition("(")[2].rpartition(")")
        if name not in ("sh", "bash", "dash", "zsh", "fish", "env", "timeout"):
            return identify(pid)
        pid = int(rest.split()[1])
    return ""


def is_gone(identity: str) -> bool:
    """True only with proof. Another machine's or container's process may still be running."""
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


def _machine() -> str:
    try:
        namespace = os.readlink("/proc/self/ns/pid")
    except OSError:
        namespace = ""
    return (os.environ.get("COMPUTERNAME", "") if sys.platform == "win32" else os.uname().nodename) + namespace


def _boot() -> str:
    return _read("/proc/sys/kernel/random/boot_id").strip()


def _started(pid: int) -> str:
    fields = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
    return fields[19] if len(fields) > 19 and fields[0] != "Z" else ""


def _read(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
