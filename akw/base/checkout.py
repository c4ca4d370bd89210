"""Recognising a project's folder: its root, name, branch, and the marks that survive a clone or a rename.

Git's own files are read directly, since starting git costs more than the rest of a hook.
"""

import os
import re
import sys

from akw.base import files

_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_REMOTE = (
    r"(?!file:)"
    r"(?:[\w+]+://(?:.*@)?(?P<url_host>[^/:]+)(?::\d+)?/"  # ssh://git@host:22/
    r"|(?:[^/]*@)?(?P<scp_host>[^/:]{2,}):)"  # git@host:
    r"(?P<path>.+)"
)

# From statx(2).
_AT_FDCWD = -100
_STATX_BTIME = 0x800
_STATX_BYTES = 256
_STATX_BTIME_OFFSET = 80


class Checkout:
    """The working tree that holds a folder. Outside git, the folder stands for itself."""

    def __init__(self, folder: str) -> None:
        self.folder = os.path.realpath(folder)
        self.top, self._git_dir = _find_git(self.folder)
        self._first_commit = ""
        self._common_dir = self._git_dir
        common = _read(self._git_dir, "commondir") if self._git_dir else ""
        if common:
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
        """The branch that is checked out, or the start of a detached commit's id, or "" outside git."""
        head = _read(self._git_dir, "HEAD") if self._git_dir else ""
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:10]

    def named_project(self) -> str:
        """The `AKW_PROJECT` of the nearest `.env` file, or "". Nothing else in that file is kept."""
        for folder in dict.fromkeys((self.folder, self.top, self.root)):
            if name := _env_value(_read(folder, ".env"), "AKW_PROJECT"):
                return name
        return ""

    def marks(self) -> list[str]:
        """What identifies this project, strongest first. Sharing any one makes two folders the same project."""
        marks = []
        origin = self._origin()
        remote = network_remote(origin) if origin else ""
        if remote:
            marks.append(f"remote:{remote}")
        if birth := _birth(self.root):
            marks.append(f"folder:{birth}")
        if origin and not remote:  # A clone of a folder on this machine.
            source = os.path.realpath(os.path.join(self.root, origin.removeprefix("file://")))
            if birth := _birth(source.removesuffix(os.sep + ".git")):
                marks.append(f"folder:{birth}")
        return marks

    def enclosing(self) -> "Checkout | None":
        """The git checkout that this one lies in, as a submodule does, if there is one."""
        parent = os.path.dirname(self.top)
        if not self.is_git or parent in (self.top, os.path.realpath(os.path.expanduser("~"))):
            return None
        outer = Checkout(parent)
        return outer if outer.is_git else None

    def linked_worktrees(self) -> list[str]:
        """The folders of the repository's other worktrees. git lists one that was deleted until it is pruned."""
        listing = os.path.join(self._common_dir, "worktrees")
        if not self.is_git or not os.path.isdir(listing):
            return []
        folders = []
        for name in os.listdir(listing):
            if marker := _read(os.path.join(listing, name), "gitdir"):
                folders.append(os.path.dirname(os.path.realpath(os.path.join(listing, name, marker))))
        return folders

    def remotes(self) -> set[str]:
        """Every remote on a network, as `network_remote` spells it."""
        return set(map(network_remote, self._remote_urls().values())) - {""}

    def branches(self) -> set[str]:
        """The names of the local branches."""
        if not self.is_git:
            return set()
        names = set(re.findall(r" refs/heads/(.+)", _read(self._common_dir, "packed-refs")))
        heads = os.path.join(self._common_dir, "refs", "heads")
        for folder, _, refs in os.walk(heads):
            names.update(os.path.relpath(os.path.join(folder, ref), heads).replace(os.sep, "/") for ref in refs)
        return names

    def first_commit(self) -> str:
        """A mark for the root commit, or "" if there is none that could tell repositories apart."""
        self._first_commit = self._first_commit or self._ask_first_commit()  # A try that timed out is made again.
        return self._first_commit

    def _ask_first_commit(self) -> str:
        if not self.is_git:
            return ""
        import subprocess

        command = ["git", "--git-dir", self._git_dir, "rev-list", "--max-parents=0", "--format=%T", "HEAD"]
        try:
            words = subprocess.run(command, capture_output=True, text=True, timeout=0.5).stdout.split()
        except (OSError, subprocess.TimeoutExpired):
            return ""
        if len(words) < 3:  # For each root, git prints "commit", its id and its tree's id.
            return ""
        commit, tree = words[-2:]
        return "" if tree == _EMPTY_TREE else f"commit:{commit}"

    def _origin(self) -> str:
        """The address of the remote named origin, else that of the first remote, else ""."""
        urls = self._remote_urls()
        return urls.get('[remote "origin"]') or next(iter(urls.values()), "")

    def _remote_urls(self) -> dict[str, str]:
        """Each remote's address, by the heading of its section in git's settings."""
        config = _read(self._common_dir, "config") if self._common_dir else ""
        urls: dict[str, str] = {}
        section = ""
        for line in map(str.strip, config.splitlines()):
            key, _, value = line.partition("=")
            if line.startswith("["):
                section = line
            elif section.startswith("[remote ") and key.strip() == "url":
                urls.setdefault(section, value.strip().strip('"'))
        return urls


def _env_value(text: str, name: str) -> str:
    """The last value that a `.env` file's text gives a variable, without quotes or a comment."""
    found = ""
    for line in text.splitlines():
        key, _, value = line.strip().removeprefix("export ").partition("=")
        if key.strip() != name:
            continue
        value = value.strip()
        is_quoted = value.startswith(("'", '"'))
        found = value[1:].partition(value[0])[0] if is_quoted else value.partition(" #")[0]
    return found.strip()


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
        link = _read(current, ".git")
        if link.startswith("gitdir:"):
            return current, os.path.realpath(os.path.join(current, link.removeprefix("gitdir:").strip()))
        parent = os.path.dirname(current)
        if parent == current:
            break
        current = parent
    return folder, ""


def network_remote(url: str) -> str:
    """A remote as `host/owner/name`, however it is spelt and without its credentials. A local path gives ""."""
    match = re.fullmatch(_REMOTE, url)
    if not match:
        return ""
    host = match["url_host"] or match["scp_host"]
    path = match["path"].partition("?")[0].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower()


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
    """A folder's time of creation, which `os.stat` does not give on Linux, or "" if the disk does not keep it."""
    import ctypes
    import struct

    result = ctypes.create_string_buffer(_STATX_BYTES)
    statx = getattr(ctypes.CDLL(None), "statx", None)
    if statx is None or statx(_AT_FDCWD, os.fsencode(folder), 0, _STATX_BTIME, result) != 0:
        return ""
    (filled_fields,) = struct.unpack_from("I", result)
    if not filled_fields & _STATX_BTIME:
        return ""
    seconds, nanoseconds = struct.unpack_from("qI", result, _STATX_BTIME_OFFSET)
    return f"{seconds}.{nanoseconds}"
