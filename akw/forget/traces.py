"""Finding the files that `akw forget` does not rewrite, and that still hold or cite what is to go."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from akw.base import files
from akw.base.text import clean
from akw.blackboard import run_log
from akw.current_project import project_named
from akw.vault import tiers, tombstones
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


def of_project(space: Workspace, project: str) -> list[str]:
    folder = run_log.project_folder(space.locations, project_named(space, project))
    return [folder] if project and os.path.isdir(folder) else []


def remove(folders: list[str]) -> None:
    for folder in folders:
        shutil.rmtree(folder)


def rewritten(space: Workspace, pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """The path and new content of each file that holds the text."""

    def without(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: without(each) for key, each in value.items()}
        if isinstance(value, list):
            return list(map(without, value))
        return pattern.sub(tombstones.MARK, value) if isinstance(value, str) else value

    walked = [*os.walk(space.locations.analyses), *os.walk(space.locations.runs)]
    paths = [os.path.join(folder, name) for folder, _, names in walked for name in names]
    for path in (x for x in paths if x.startswith(space.locations.analyses) or os.path.basename(x) == "state.json"):
        held: Any = files.read_text(path)
        try:
            held = json.loads(held) if path.endswith(".json") else held
        except ValueError:
            pass  # Cut short by a kill, and so taken as text.
        if (cleaned := without(held)) != held:
            yield path, cleaned if isinstance(cleaned, str) else json.dumps(cleaned, ensure_ascii=False)
