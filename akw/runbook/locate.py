"""Finding a runbook by its path, or by the name of the skill that was compiled from it."""

import os

from akw import skills
from akw.workspace import Workspace


def locate(space: Workspace, path_or_name: str) -> str:
    """The runbook's file or folder. A path that exists, or that ends as YAML does, is never taken for a skill."""
    if os.path.exists(path_or_name) or path_or_name.endswith((".yaml", ".yml")):
        return path_or_name
    skill = skills.find(space, skills.SKILL, path_or_name)
    return os.path.join(space.locations.vault, skill.source)
