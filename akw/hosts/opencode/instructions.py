"""Which of a project's files OpenCode loads: AGENTS.md, and those that its settings list.

Without an AGENTS.md, version 1 loads CLAUDE.md. akw's plugin says when it runs in version 2, which does not.
"""

import glob
import os

from akw.base import json_files
from akw.hosts import instruction_files
from akw.hosts.opencode import setup

ADVICE = 'Add "{name}" to `instructions` in opencode.json.'

_WITHOUT_PROJECT = ("OPENCODE_DISABLE_PROJECT_CONFIG", "OPENCODE_CONFIG_PROJECT_DISABLE")
_WITHOUT_CLAUDE = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    if any(map(os.environ.get, _WITHOUT_PROJECT)):
        return {}
    folders = instruction_files.folders_in_checkout(folder)
    paths = _present(folders, "AGENTS.md")
    is_version_2 = os.environ.get("AKW_OPENCODE_VERSION") == "2"
    if not paths and not is_version_2 and not any(map(os.environ.get, _WITHOUT_CLAUDE)):
        paths = _present(folders, "CLAUDE.md")
    for settings_file in (setup.mcp_file(), *_present(folders, "opencode.json"), *_present(folders, "opencode.jsonc")):
        listed = json_files.read_leniently(settings_file).get("instructions")
        for pattern in listed if isinstance(listed, list) else []:
            paths += _present(folders, str(pattern))
    return instruction_files.read(paths)


def _present(folders: list[str], pattern: str) -> list[str]:
    return [path for each in folders for path in glob.glob(os.path.join(glob.escape(each), pattern))]
