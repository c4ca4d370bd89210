"""Recognising a project's folder: its root, name, branch, and the marks that survive a clone or a rename.

Git's own files are read directly, since starting git costs more than the rest of a hook.
"""

import os
import re
import sys

from akw.base import files

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class Checkout:
    """The working tree that holds a folder. Outside git, the folder stands for itself."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        self.top, self._git_dir = _find_git(self.folder)
        self._common_dir = self._git_dir
        if self._git_dir and (common := _read(self._git_dir, "commondir")):
            self._common_dir = os.path.realpath(os.path.join(self._git_dir, common))
        self.root = self.top  # For a linked worktree, the main one.
        if self._common_dir != self._git_dir:
            parent, name = os.path.split(self._common_dir)
            self.root = parent if name.startswith(".") else self._common_dir

    @property
    def is_git(self) -> bool:
        return bool(self._git_dir)

    @property
    def name(self) -> str:
        return os.path.basename(self.root).removesuffix(".git") or "root"

    @property
    def branch(self) -> str:
        head = _read(self._git_dir, "HEAD") if self._git_dir else ""
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:10]

    def named_project(self) -> str:
        """`AKW_PROJECT` from the nearest `.env` file. Nothing else in that file is kept."""
        for folder in dict.fromkeys((self.folder, self.top, self.root)):
            name = ""
            for line in _read(folder, ".env").splitlines():
                key, _, value = line.strip().removeprefix("export ").partition("=")
                if key.strip() == "AKW_PROJECT":
                    value = value.strip()
                    name = value[1:].partition(value[0])[0] if value[:1] in ("'", '"') else value.partition(" #")[0]
            if name.strip():
                return name.strip()
        return ""

    def marks(self) -> list[str]:
        """What identifies this project, strongest first. Sharing any one makes two folders the same project."""
        marks = []
        origin = self._origin()
        if origin and (remote := _network_remote(origin)):
            marks.append(f"remote:{remote}")
        if birth := _birth(self.root):
            marks.append(f"folder:{birth}")
        if origin and not remote:
            source = os.path.realpath(os.path.join(self.root, origin.removeprefix("file://")))
            if birth := _birth(source.removesuffix(os.sep + ".git")):
                marks.append(f"folder:{birth}")
        return marks

    def first_commit(self) -> str:
        """A mark for the root commit, or "" if there is none that could tell repositories apart."""
        if not self.is_git:
            return ""
        import subprocess

        command = ["git", "--git-dir", self._git_dir, "rev-list", "--max-parents=0", "--format=%T", "HEAD"]
        try:
            lines = subprocess.run(command, capture_output=True, text=True, timeout=0.5).stdout.split()
        except (OSError, subprocess.TimeoutExpired):
            return ""
        return f"commit:{lines[-2]}" if len(lines) >= 3 and lines[-1] != _EMPTY_TREE else ""

    def _origin(self) -> str:
        config = _read(self._common_dir, "config") if self._common_dir else ""
        urls: dict[str, str] = {}
        section = ""
        for line in map(str.strip, config.splitlines()):
            key, _, value = line.partition("=")
            if line.startswith("["):
                section = line
            elif section.startswith("[remote ") and key.strip() == "url":
                urls.setdefault(section, value.strip().strip('"'))
        return urls.get('[remote "origin"]') or next(iter(urls.values()), "")


def _read(folder: str, name: str) -> str:
    path = os.path.join(folder, name)
    try:
        # A `.env` can be a virtual environment's folder, or a password manager's pipe that would block.
        return files.read_text(path).strip() if os.path.isfile(path) else ""
    except OSError:
        return ""


def _find_git(folder: str) -> tuple[str, str]:
    """The top of the working tree and its git folder. A dotfiles repository at home claims only home."""
    home = os.path.realpath(os.path.expanduser("~"))
    current = folder
    while current != home or current == folder:
        marker = os.path.join(current, ".git")
        if os.path.isdir(marker):
            return current, marker
        if (link := _read(current, ".git")).startswith("gitdir:"):
            return current, os.path.realpath(os.path.join(current, link.removeprefix("gitdir:").strip()))
        if (parent := os.path.dirname(current)) == current:
            break
        current = parent
    return folder, ""


def _network_remote(url: str) -> str:
    """`host/owner/name` for every spelling of a remote, without its credentials; "" for a local path."""
    match = re.fullmatch(r"(?!file:)(?:[\w+]+://(?:.*@)?([^/:]+)(?::\d+)?/|(?:[^/]*@)?([^/:]{2,}):)(.+)", url)
    if not match:
        return ""
    return f"{match[1] or match[2]}/{match[3].strip('/').removesuffix('.git')}".lower()


def _birth(folder: str) -> str:
    """A folder's inode and time of creation. A rename keeps both; a new folder that reuses the inode does not."""
    try:
        status = os.stat(folder)
    except OSError:
        return ""
    if sys.platform == "linux":
        born = _linux_birth(folder)
    else:  # Before Python 3.12, Windows gives it only as `st_ctime`.
        born = getattr(status, "st_birthtime", status.st_ctime if sys.platform == "win32" else "")
    return f"{status.st_ino}:{born}" if born else ""


def _linux_birth(folder: str) -> str:
    import ctypes
    import struct

    current_folder, birth_time, birth_offset = -100, 0x800, 80  # From statx(2).
    result = ctypes.create_string_buffer(256)
    statx = getattr(ctypes.CDLL(None), "statx", None)
    if statx is None or statx(current_folder, os.fsencode(folder), 0, birth_time, result) != 0:
        return ""
    if not struct.unpack_from("I", result)[0] & birth_time:
        return ""
    return "{}.{}".format(*struct.unpack_from("qI", result, birth_offset))
