"""Keeping a folder's copies of skills up to date. A list in the folder says which files akw put there."""

import contextlib
import hashlib
import json
import os

from akw.base import files
from akw.base.errors import Conflict, Invalid
from akw.base.text import clean
from akw.export import places
from akw.export.skill_files import File
from akw.workspace import Workspace

LIST = ".akw-export.json"


class Plan:
    """What it takes to make a folder hold these files, which are given by their paths in it."""

    def __init__(self, space: Workspace, folder: str, wanted: dict[str, File]) -> None:
        self._folder = os.path.realpath(folder)
        self._name = places.shown(space, folder)
        self._wanted = wanted
        if os.path.exists(folder) and not os.path.isdir(folder):
            raise Invalid(f"{self._name} is not a folder.", hint="Give --skills a folder such as .agents/skills.")
        self._listed = self._read_list()
        self._to_write: list[str] = []
        self._to_remove: list[str] = []
        self._in_the_way: list[str] = []
        self.differences: list[str] = []
        own_skills = {_skill_of(name) for name in self._listed}
        for skill in sorted({_skill_of(name) for name in wanted} - own_skills):
            if os.path.lexists(self._path(skill)):
                self._note(self._in_the_way, "not akw's", skill)
        for name in sorted(wanted.keys() | self._listed.keys()):
            if _skill_of(name) not in self._in_the_way:
                self._compare(name)
        if not self.differences and self._listed != self._digests():
            self.differences.append(f"{self._name}: changed: {LIST}")

    def _compare(self, name: str) -> None:
        path = self._path(name)
        wanted = self._wanted.get(name)
        is_plain = os.path.realpath(path) == path and (os.path.isfile(path) or _can_be_made(path))
        data = files.read_bytes(path) if is_plain else None
        is_untouched = data is not None and _digest(data) == self._listed.get(name)
        if wanted is None:
            if is_untouched:
                self._note(self._to_remove, "removed", name)
        elif not is_plain or (data is not None and name not in self._listed):
            self._note(self._in_the_way, "not akw's", name)
        elif data is None:
            self._note(self._to_write, "added", name)
        elif _digest(data) != _digest(wanted.data):
            self._note(*((self._to_write, "changed") if is_untouched else (self._in_the_way, "edited here")), name)
        elif os.name != "nt" and wanted.is_program and not os.stat(path).st_mode & 0o100:
            self._note(self._to_write, "changed", name)

    def _note(self, names: list[str], what: str, name: str) -> None:
        names.append(name)
        self.differences.append(f"{self._name}: {what}: {clean(name)}")

    def require_no_conflict(self) -> None:
        if self._in_the_way:
            raise Conflict(
                f"akw did not write what is now at {clean(', '.join(self._in_the_way))} in {self._name}.",
                hint="Nothing was changed. Keep what you need of it in the vault, move it away, and export again.",
            )

    def carry_out(self) -> None:
        if not self.differences:
            return
        self._save_list(self._digests() | self._listed)  # First, so that a kill leaves no file of akw's unlisted.
        for name in self._to_remove:
            files.remove(self._path(name))
            self._remove_empty_folders(name)
        for name in self._to_write:
            path = self._path(name)
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.write_atomic(path, self._wanted[name].data, mode=0o644)
            if self._wanted[name].is_program:
                os.chmod(path, 0o755)
        self._save_list(self._digests())

    def _remove_empty_folders(self, name: str) -> None:
        with contextlib.suppress(OSError):
            while name := name.rpartition("/")[0]:
                os.rmdir(self._path(name))

    def _path(self, name: str) -> str:
        return os.path.join(self._folder, *name.split("/"))

    def _digests(self) -> dict[str, str]:
        return {name: _digest(file.data) for name, file in self._wanted.items()}

    def _read_list(self) -> dict[str, str]:
        path = self._path(LIST)
        if not os.path.lexists(path):
            return {}
        listed = None
        if os.path.isfile(path) and not os.path.islink(path):
            with contextlib.suppress(ValueError, RecursionError):
                listed = json.loads(files.read_text(path))
        if not isinstance(listed, dict) or not all(map(_is_in_a_skill, listed)):
            raise Invalid(f"{LIST} in {self._name} is damaged.", hint="Restore it, or delete it and the copied skills.")
        return listed

    def _save_list(self, digests: dict[str, str]) -> None:
        if not digests:
            files.remove(self._path(LIST))
            return
        os.makedirs(self._folder, exist_ok=True)
        files.write_atomic(self._path(LIST), f"{json.dumps(digests, indent=2, sort_keys=True)}\n".encode(), mode=0o644)


def _skill_of(name: str) -> str:
    return name.partition("/")[0]


def _is_in_a_skill(name: str) -> bool:
    parts = name.replace("\\", "/").split("/")
    return len(parts) > 1 and "\0" not in name and all(part and part[0] != "." for part in parts)


def _can_be_made(path: str) -> bool:
    """Whether nothing is at a path, and no file stands where it needs a folder."""
    parent = os.path.dirname(path)
    return not os.path.lexists(path) and (os.path.isdir(parent) or _can_be_made(parent))


def _digest(data: bytes) -> str:
    """A hash that git's conversion of line ends does not change."""
    return hashlib.sha256(data if b"\0" in data else data.replace(b"\r\n", b"\n")).hexdigest()
