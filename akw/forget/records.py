"""Forgetting in the records that analyses and runbook runs keep outside the vault."""

import json
import os
from collections.abc import Iterator
from typing import Any

from akw.base import files
from akw.base.locations import Locations
from akw.blackboard import run_log
from akw.current_project import Scope
from akw.forget.prose import Cleaner
from akw.workspace import Workspace

# The keys under which a record has ids, times, keywords, and the folders by which it is found again.
_STRUCTURAL = frozenset(
    "commit ended_at folder id items model name outcome project provider ready role runbook section source_hash "
    "started_at status stop_reason target tool tool_call_id type uncommitted updated_at".split()
)
_FREE_FORM = ("parameters", "arguments", "input")  # Below these, the keys are not akw's.


def folders_of_project(space: Workspace, project: Scope) -> list[str]:
    """The folders that go when a project is forgotten: that of its analyses, if it has any."""
    folder = run_log.project_folder(space.locations, project)
    return [folder] if os.path.isdir(folder) else []


def holding(space: Workspace, cleaner: Cleaner) -> list[str]:
    """The paths of the records that hold the text."""
    return [path for path, _ in _cleaned_records(space.locations, cleaner)]


def replace_text(space: Workspace, cleaner: Cleaner) -> None:
    """Replace the text in every record that holds it."""
    for path, content in _cleaned_records(space.locations, cleaner):
        files.write_atomic(path, content.encode(errors="replace"))


def _cleaned_records(locations: Locations, cleaner: Cleaner) -> Iterator[tuple[str, str]]:
    """The path and new content of each record that holds the text."""
    for path in _record_paths(locations):
        held = _read(path)
        cleaner.where = path
        cleaned = _without(cleaner, held, _STRUCTURAL)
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


def _without(cleaner: Cleaner, value: Any, structural: frozenset[str], key: str = "") -> Any:
    """A JSON value without the text. `key` is the one that it stands under."""
    if key in structural:
        return value
    if key in _FREE_FORM:
        structural = frozenset()
    if isinstance(value, dict):
        if key == "steps":  # Its keys are the names of steps, which may be any word.
            return {name: _without(cleaner, item, structural) for name, item in value.items()}
        return {name: _without(cleaner, item, structural, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_without(cleaner, item, structural) for item in value]
    return cleaner.plain(value) if isinstance(value, str) else value
