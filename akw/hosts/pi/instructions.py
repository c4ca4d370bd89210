"""Which of a project's files pi loads: one from each folder down to the session's."""

import os

from akw.hosts import instruction_files

ADVICE = "pi reads one file in a folder: AGENTS.override.md, else AGENTS.md, else CLAUDE.md. Make {name} that one."

_NAMES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    paths = []
    for each in instruction_files.folders_down_to(folder):
        candidates = [os.path.join(each, name) for name in _NAMES]
        paths += [path for path in candidates if os.path.isfile(path)][:1]
    return instruction_files.read(paths)
