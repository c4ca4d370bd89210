"""Cline's history: the folders of tasks that its editor extension wrote, and the sessions of its CLI and SDK."""

import os
from collections.abc import Iterator

from akw.base import locations
from akw.hosts.cline import sessions, tasks
from akw.hosts.contract import TranscriptFiles
from akw.hosts.file_search import application_folders, matching
from akw.hosts.json_lines import Skip
from akw.hosts.transcript import Step

FILES = TranscriptFiles(suffixes=(*tasks.FILE_NAMES, sessions.SUFFIX), title_of=sessions.title_of)

_EXTENSION = "saoudrizwan.claude-dev"
_OF_FLATPAKS = ".var/app/*/config"
# Below a folder of applications' data: VS Code and its forks, their profiles, and JetBrains' IDEs.
_IN_APP_DATA = ("*/User", "*/User/profiles/*", "JetBrains/*")
# Below the home folder: an editor's server on a remote machine or in a container.
_IN_HOME = (".*-server*/data/User", ".vscode-remote/data/User", ".local/share/code-server/User")


def places() -> list[str]:
    """One file for each task and each session."""
    root = locations.from_variable("CLINE_DIR", "~/.cline")
    data = locations.from_variable("CLINE_DATA_DIR", os.path.join(root, "data"))
    saved = locations.from_variable("CLINE_SESSION_DATA_DIR", os.path.join(data, "sessions"))
    task_folders = [folder for storage in [*_editors_storage(), data] for folder in matching(storage, "tasks/*")]
    found = [*map(tasks.main_file, task_folders), *map(sessions.main_file, matching(saved, "*"))]
    return list(dict.fromkeys(os.path.realpath(path) for path in found if path))


def recognises(path: str, head: str) -> bool:
    return tasks.recognises(path, head) or sessions.recognises(path, head)


def read(path: str, skip: Skip) -> Iterator[Step]:
    if path.lower().endswith(sessions.SUFFIX):
        return sessions.read(path, skip)
    return tasks.read(path, skip)


def _editors_storage() -> list[str]:
    """The extension's own folder in each editor."""
    home = os.path.expanduser("~")
    app_data = [*application_folders(), *matching(home, _OF_FLATPAKS)]
    editors = [editor for folder in app_data for pattern in _IN_APP_DATA for editor in matching(folder, pattern)]
    editors += [editor for pattern in _IN_HOME for editor in matching(home, pattern)]
    if portable := os.environ.get("VSCODE_PORTABLE"):
        editors.append(os.path.join(portable, "user-data", "User"))
    return [os.path.join(editor, "globalStorage", _EXTENSION) for editor in editors]
