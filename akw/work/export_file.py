"""Writing a handoff or candidates to a file that the caller names."""

import os
from pathlib import Path

from akw.base import files
from akw.base.locations import is_inside
from akw.vault import tiers
from akw.workspace import Workspace

HANDOFF_MARKS = ("**Generated for:**", '"generated_for"')
CANDIDATES_MARKS = ('"session_tool"',)


def write(space: Workspace, path: str, text: str, own_marks: tuple[str, ...]) -> None:
    """An agent may run these commands unasked, so it replaces only a file that has one of the marks."""
    earlier, target = files.read_text(path), Path(os.path.realpath(path))
    shared = next((folder for folder in target.parents if is_inside(space.folder, str(folder))), target.anchor)
    is_hidden = any(part.startswith(".") for part in target.relative_to(shared).parts)
    is_special = is_hidden or target.name in tiers.INSTRUCTIONS or is_inside(path, space.locations.data)
    if is_special or (earlier and not any(mark in earlier for mark in own_marks)):
        space.actor.require_curator(f"write over or add {path}")
    files.write_atomic(path, f"{text}\n".encode(), mode=0o644)
