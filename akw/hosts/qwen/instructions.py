"""Which of a project's files Qwen Code loads: QWEN.md and AGENTS.md or the names in its settings, with imports."""

import os

from akw.base import json_files
from akw.hosts import instruction_files, json_lines
from akw.hosts.qwen import setup

ADVICE = "Add the line `@./{name}` to QWEN.md."


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    folders = instruction_files.folders_in_checkout(folder)
    settings_files = (os.path.join(folder, ".qwen", "settings.json"), setup.hooks_file())
    names = next(filter(None, map(_names_in, settings_files)), ["QWEN.md", "AGENTS.md"])
    paths = [os.path.join(each, name) for each in folders for name in names]
    return instruction_files.with_imports(instruction_files.read(paths), folders[0])


def _names_in(settings_file: str) -> list[str]:
    names = json_lines.mapping(json_files.read_leniently(settings_file), "context").get("fileName")
    return [name for name in (names if isinstance(names, list) else [names]) if name and isinstance(name, str)]
