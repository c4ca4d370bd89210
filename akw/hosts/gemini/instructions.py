"""Which of a project's files Gemini CLI loads: GEMINI.md or the names in its settings, with their imports."""

import os

from akw.base import json_files
from akw.hosts import instruction_files
from akw.hosts.gemini import setup

ADVICE = "Add the line `@./{name}` to GEMINI.md."


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    folders = instruction_files.folders_in_checkout(folder)
    names = _names_in(os.path.join(folder, ".gemini", "settings.json")) or _names_in(setup.hooks_file())
    paths = [os.path.join(each, name) for each in folders for name in names or ["GEMINI.md"]]
    return instruction_files.with_imports(instruction_files.read(paths), folders[0])


def _names_in(settings_file: str) -> list[str]:
    settings = json_files.read_leniently(settings_file)
    context = settings.get("context")
    names = (context.get("fileName") if isinstance(context, dict) else None) or settings.get("contextFileName")
    return [name for name in (names if isinstance(names, list) else [names]) if name and isinstance(name, str)]
