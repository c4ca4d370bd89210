"""Running git on a folder that is not ours, whatever the caller's environment says."""

import os
import subprocess

from akw.base.errors import Unavailable

# Set inside a git hook, these would point git at another repository.
_LOCAL = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")


def command(*arguments: str) -> list[str]:
    """The words of a git command. Paths are literal, and a repository's settings cannot make it start a monitor."""
    return ["git", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "--literal-pathspecs", *arguments]


def environment() -> dict[str, str]:
    """The caller's environment, without what points git at a repository, and with git's messages in English."""
    inherited = {name: value for name, value in os.environ.items() if name not in _LOCAL}
    return inherited | {"LC_MESSAGES": "C", "LANGUAGE": "en"}


def run(
    folder: str, *arguments: str, stdin: bytes = b"", timeout: float = 120, more: dict[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run git in a folder, with `more` variables in its environment. The caller checks the exit code."""
    try:
        return subprocess.run(
            command(*arguments),
            cwd=folder,
            env=environment() | (more or {}),
            input=stdin,
            capture_output=True,
            timeout=timeout,
        )
    except FileNotFoundError:
        raise Unavailable("This needs git, which is not installed.", hint="Install it.") from None
    except subprocess.TimeoutExpired:
        raise Unavailable(f"git gave no answer in {timeout:.0f} seconds.", hint="Try again.") from None


def output(folder: str, *arguments: str) -> str:
    """What a git command prints, or "" if it fails."""
    ran = run(folder, *arguments)
    return os.fsdecode(ran.stdout).strip("\n") if ran.returncode == 0 else ""


def repository_around(folder: str) -> str:
    """The top of the nearest repository above a folder, or "". This runs no git, and the folder need not exist."""
    place = os.path.realpath(folder)
    while place != os.path.dirname(place):
        place = os.path.dirname(place)
        if os.path.exists(os.path.join(place, ".git")):
            return place
    return ""


def head(folder: str) -> str:
    """The commit that is checked out, or "" if there is none."""
    return output(folder, "rev-parse", "--verify", "-q", "HEAD")


def paths(folder: str, *arguments: str) -> list[str]:
    """The paths that a git command prints. Its arguments must include `-z`."""
    return [path for path in output(folder, *arguments).split("\0") if path]
