"""Finding the files that `akw forget` does not rewrite, and that still hold or cite what is to go."""

import os
import re
from dataclasses import dataclass

from akw.base import files
from akw.base.text import clean
from akw.vault import tiers
from akw.workspace import Workspace

_CHUNK = 1 << 22
_OVERLAP = 1 << 14


@dataclass(frozen=True)
class Trace:
    path: str
    what: str


def find(space: Workspace, pattern: re.Pattern[str], *, except_for: set[str]) -> list[Trace]:
    places = space.locations
    wiped = (
        places.index,
        places.models,
        places.spool,
        places.failures,
        places.journal,
        f"{places.journal}-wal",
        f"{places.journal}-shm",
    )
    found = []
    for folder, subfolders, names in os.walk(places.data):
        if ".git" in subfolders:
            found.append(Trace(os.path.join(folder, ".git"), "git history, which keeps whatever was committed"))
        subfolders[:] = sorted(
            name for name in subfolders if name != ".git" and os.path.join(folder, name) not in wiped
        )
        for path in (os.path.join(folder, name) for name in sorted(names)):
            inside = os.path.relpath(path, places.vault).replace(os.sep, "/")
            if (
                path not in wiped
                and except_for.isdisjoint((inside, path))
                and (pattern.search(os.path.basename(path)) or holds(path, pattern))
            ):
                found.append(Trace(clean(path if inside.startswith("../") else inside), _kind(inside)))
    return found


def holds(path: str, pattern: re.Pattern[str]) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        held = b""
        while chunk := file.read(_CHUNK):
            held = held[-_OVERLAP:] + chunk
            if pattern.search(files.decode(held).text if path.endswith(".md") else held.decode(errors="replace")):
                return True
    return False


def _kind(inside: str) -> str:
    if inside.startswith(("../db/sessions.db", "../turn_buffer.jsonl", "../pending_prompt.txt")):
        return "agent-knowledge's old file"
    if inside.startswith("../"):
        return "a backup" if "backup" in inside else "a file"
    return "a curated page" if tiers.tier_of(inside) in tiers.CURATED else "a page"
