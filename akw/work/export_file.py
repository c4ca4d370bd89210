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
    """Write the file. `own_marks` are the strings by which an earlier file of the same kind is known.

    An agent may run these commands unasked, so only the curator may replace any other file, or write a special one.
    """
    earlier = files.read_text(path)
    is_foreign = bool(earlier) and not any(mark in earlier for mark in own_marks)
    if is_foreign or _is_special(space, path):
        space.actor.require_curator(f"write over or add {path}")
    files.write_atomic(path, f"{text}\n".encode(), mode=0o644)


def _is_special(space: Workspace, path: str) -> bool:
    """Whether a file is hidden, holds an agent's instructions, or is in the data folder or the vault."""
    target = Path(os.path.realpath(path))
    below_shared = target.relative_to(_shared_folder(target, space.folder))
    is_hidden = any(part.startswith(".") for part in below_shared.parts)
    is_akws = is_inside(path, space.locations.data) or is_inside(path, space.locations.vault)
    return is_hidden or target.name in tiers.INSTRUCTIONS or is_akws


def _shared_folder(target: Path, working_folder: str) -> Path:
    """The nearest folder that holds both the file and the working folder."""
    for folder in target.parents:
        if is_inside(working_folder, str(folder)):
            return folder
    return Path(target.anchor)
