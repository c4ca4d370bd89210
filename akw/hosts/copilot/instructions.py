"""Which of a project's files Copilot CLI loads: its own, and those of the other hosts."""

import os

from akw.hosts import instruction_files

ADVICE = "Add a line that points to `{name}` to AGENTS.md."

_NAMES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", os.path.join(".github", "copilot-instructions.md"))


def loaded(folder: str, agent_type: str = "") -> dict[str, str]:
    if agent_type:  # Some of its subagents get none of them.
        return {}
    folders = instruction_files.folders_in_checkout(folder)
    return instruction_files.read(os.path.join(each, name) for each in (folders[0], folders[-1]) for name in _NAMES)
