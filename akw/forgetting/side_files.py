"""What `akw forget` does in the records of analyses and runbook runs."""

import json
import os
import re
import shutil
from collections.abc import Iterator
from typing import Any

from akw.base import files
from akw.blackboard import run_log
from akw.vault import tombstones
from akw.workspace import Workspace


def of_project(space: Workspace, project: str) -> list[str]:
    folder = run_log.project_folder(space.locations, space.project_named(project))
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
