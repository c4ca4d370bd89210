"""Where Claude Code keeps the notes that its model writes for itself, and which project each folder of them is for."""

import contextlib
import glob
import json
import os
import re
from typing import Any

from akw.base import files
from akw.hosts import json_lines
from akw.hosts.claude import setup
from akw.hosts.contract import MemoryFolder

INDEX = "MEMORY.md"

_FOLDER = "memory"
_BELOW_A_GIVEN_FOLDER = ("", "memory", "*/memory", "projects/*/memory", ".claude/projects/*/memory")
_KEY_START = re.compile(r"-|[A-Za-z]--")
_WORKING_FOLDER = re.compile(r'"cwd": ?("(?:[^"\\]|\\.)*")')
_TRANSCRIPTS_READ = 20


def own_folders(known: list[str]) -> list[MemoryFolder]:
    found = folders_in(os.path.join(setup.folder(), "projects"), known)
    if shared := _chosen_folder(setup.hooks_file()):
        found.append(MemoryFolder(shared, is_global=True))
    for project in dict.fromkeys([*known, *_opened_folders()]):
        for name in ("settings.local.json", "settings.json"):
            chosen = _chosen_folder(os.path.join(project, ".claude", name))
            # A repository's settings may be a stranger's, and name any folder. Only the index shows that it is in use.
            is_in_use = bool(chosen) and os.path.isfile(os.path.join(chosen, INDEX))
            if is_in_use and all(chosen != each.path for each in found):
                found.append(MemoryFolder(chosen, project))
    return found


def folders_in(folder: str, known: list[str]) -> list[MemoryFolder]:
    patterns = [os.path.join(glob.escape(folder), below) for below in _BELOW_A_GIVEN_FOLDER]
    paths = sorted({os.path.normpath(path) for pattern in patterns for path in glob.glob(pattern)})
    paths = list(filter(_is_beside_history, paths))
    known = [*known, *_opened_folders()] if paths else known
    return [_with_its_project(path, known) for path in paths]


def _is_beside_history(path: str) -> bool:
    parent, name = os.path.split(path)
    if name != _FOLDER or not os.path.isdir(path):
        return False
    return bool(_KEY_START.match(os.path.basename(parent)) or _working_folders(_transcripts(parent)))


def _with_its_project(path: str, known: list[str]) -> MemoryFolder:
    """The folder's key cannot be turned back into a path, so the keys of likely paths are compared with it."""
    parent = os.path.dirname(path)
    key = os.path.basename(parent)
    transcripts = _transcripts(parent)
    sessions = tuple(os.path.basename(each).removesuffix(".jsonl") for each in transcripts)
    used = _working_folders(transcripts)
    for candidates in (used, known):
        matching = {folder for each in candidates for folder in _with_parents(each) if _key_of(folder) == key}
        if len(matching) == 1:
            return MemoryFolder(path, matching.pop(), sessions)
    return MemoryFolder(path, used[0] if used else "", sessions)


def _transcripts(folder: str) -> list[str]:
    return sorted(filter(os.path.isfile, glob.glob(os.path.join(glob.escape(folder), "*.jsonl"))))


def _working_folders(transcripts: list[str]) -> list[str]:
    found = []
    for path in transcripts[:_TRANSCRIPTS_READ]:
        with contextlib.suppress(OSError, ValueError):
            if written := _WORKING_FOLDER.search(json_lines.head(path)):
                found.append(json.loads(written[1]))
    return found


def _with_parents(folder: str) -> list[str]:
    return [folder[: end.start()] for end in re.finditer(r"(?<=.)[/\\]|$", folder)]


def _key_of(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def _opened_folders() -> list[str]:
    """The folders that Claude Code has run in. It still lists them after it has deleted their transcripts."""
    listed = _values(setup.mcp_file()).get("projects")
    return list(listed) if isinstance(listed, dict) else []


def _chosen_folder(settings_file: str) -> str:
    chosen = _values(settings_file).get("autoMemoryDirectory")
    folder = os.path.expanduser(chosen) if isinstance(chosen, str) else ""
    return os.path.normpath(folder) if os.path.isabs(folder) and os.path.isdir(folder) else ""


def _values(path: str) -> dict[str, Any]:
    try:
        return json_lines.parse(files.read_text(path)) or {}
    except (OSError, ValueError):
        return {}
