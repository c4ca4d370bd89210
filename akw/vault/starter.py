"""The starter vault: its folders, and the files from `memory_template/`."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from akw.base import files, installation, json_files
from akw.vault import tiers
from akw.vault.store import Vault, digest

GUIDE = "0_configs/agent-guide.md"
# The hash of each starter file as it was installed. It lives in the vault, so that a copy of the vault has it too.
MANIFEST = "0_configs/.starter.json"


@dataclass
class Planted:
    """The paths that `plant` dealt with, by what became of each."""

    added: list[str] = field(default_factory=list)
    refreshed: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The files that have a newer version, but that someone edited."""


def plant(vault: Vault) -> Planted:
    """Add what is new, and refresh the starter files that nobody edited. One that was deleted stays deleted."""
    result = Planted()
    with vault.change("Starter files", by_rule=True):
        for folder in tiers.FOLDERS:
            os.makedirs(os.path.join(vault.root, folder), exist_ok=True)
        installed = _installed(vault.root)
        manifest = dict(installed)
        for path, content in _shipped().items():
            if _plant_file(vault.root, path, content, installed.get(path), result):
                manifest[path] = _hash(content)
        if manifest != installed:
            text = json.dumps(manifest, indent=2, sort_keys=True) + "\n"
            files.write_atomic(os.path.join(vault.root, MANIFEST), text.encode())
    return result


def pristine(root: str) -> Callable[[str, bytes], bool]:
    """Make a test of whether a path with a given content is a starter file that nobody edited."""
    known = set(_installed(root).items())
    known.update((path, _hash(content)) for path, content in _shipped().items())
    return lambda path, content: (path, _hash(content)) in known


def guide(root: str) -> str:
    """The guide for agents: the vault's own copy, which the curator may have adapted, else the one that ships."""
    content = files.read_bytes(os.path.join(root, GUIDE))
    if not content:
        content = (installation.shipped_folder("memory_template") / GUIDE).read_bytes()
    return files.decode(content).text


def _plant_file(root: str, path: str, content: bytes, installed_hash: str | None, result: Planted) -> bool:
    """Add or refresh one file, and note that in `result`. Returns whether the vault now has the shipped version."""
    full = os.path.join(root, path)
    present = files.read_bytes(full) if os.path.isfile(full) else None
    if present is None:
        if installed_hash is not None or os.path.lexists(full):  # It was deleted, or something else has its name.
            return False
        result.added.append(path)
    elif _hash(present) == _hash(content):
        return True
    elif _hash(present) == installed_hash:
        result.refreshed.append(path)
    else:
        if installed_hash != _hash(content):
            result.kept.append(path)
        return False
    os.makedirs(os.path.dirname(full), exist_ok=True)
    files.write_atomic(full, content)
    return True


def _shipped() -> dict[str, bytes]:
    """The content of each starter file, by its path in the vault."""
    template = installation.shipped_folder("memory_template")
    found = sorted(path for path in template.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(template).as_posix(): path.read_bytes() for path in found}


def _installed(root: str) -> dict[str, str]:
    """The hash that each starter file had when it was installed, by path."""
    return {path: str(held) for path, held in json_files.read_note(os.path.join(root, MANIFEST)).items()}


def _hash(content: bytes) -> str:
    return digest(content.replace(b"\r\n", b"\n"))  # git may have changed the line ends.
