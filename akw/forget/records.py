"""Forgetting in the records that analyses and runbook runs keep outside the vault."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from akw.base import files
from akw.base.locations import Locations
from akw.blackboard import run_log
from akw.current_project import project_named
from akw.vault import tombstones
from akw.workspace import Workspace


def folders_of_project(space: Workspace, project: str) -> list[str]:
    """The folders that go when a project is forgotten: that of its analyses, if it has any."""
    folder = run_log.project_folder(space.locations, project_named(space, project))
    return [folder] if os.path.isdir(folder) else []


def holding(space: Workspace, pattern: re.Pattern[str]) -> list[str]:
    """The paths of the records that hold the text."""
    return [path for path, _ in _cleaned_records(space.locations, pattern)]


def replace_text(space: Workspace, pattern: re.Pattern[str]) -> None:
    """Replace the text in every record that holds it."""
    for path, content in _cleaned_records(space.locations, pattern):
        files.write_atomic(path, content.encode(errors="replace"))


def _cleaned_records(locations: Locations, pattern: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """The path and new content of each record that holds the text."""
    for path in _record_paths(locations):
        held = _read(path)
        cleaned = _without(pattern, held)
        if cleaned != held:
            content = cleaned if isinstance(cleaned, str) else json.dumps(cleaned, ensure_ascii=False)
            yield path, content


def _record_paths(locations: Locations) -> list[str]:
    """Every file of an analysis, and the state of each runbook run."""
    paths = []
    for folder, _, names in os.walk(locations.analyses):
        paths += [os.path.join(folder, name) for name in names]
    for folder, _, names in os.walk(locations.runs):
        if "state.json" in names:
            paths.append(os.path.join(folder, "state.json"))
    return paths


def _read(path: str) -> Any:
    """A JSON file's value, or any other file's text."""
    text = files.read_text(path)
    if not path.endswith(".json"):
        return text
    try:
        return json.loads(text)
    except ValueError:
        return text  # Cut short by a kill, and so taken as text.


def _without(pattern: re.Pattern[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without(pattern, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without(pattern, item) for item in value]
    if isinstance(value, str):
        return pattern.sub(tombstones.MARK, value)
    return value
