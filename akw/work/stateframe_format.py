"""Stateframe's `task.ledger.json` and `candidates.json`: their shapes, and the rules beyond those."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from akw.base import clock, graph, json_files
from akw.base.errors import Invalid
from akw.base.text import clean, shorten
from akw.work import ledger_page
from akw.work.ledger_page import Commit, Item

Json = dict[str, Any]

_MAX_FAULTS_LISTED = 20
_REFERENCES = {
    "parent_commit_id": "commits",
    "introduced_in_commit": "commits",
    "superseded_in_commit": "commits",
    "correction_of": "state_items",
}
"""Each field that holds the id of another record, and the list that this record is in."""

_TEXT = {"type": "string", "minLength": 1}
_UUID = {"type": "string", "pattern": r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\Z"}
_TIME = {
    "type": "string",
    "pattern": r"^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)\Z",
    "format": "time",
}


def _record(**properties: object) -> Json:
    """The JSON Schema of an object that has exactly these properties."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def _or_null(shape: Json) -> Json:
    return shape | {"type": ["string", "null"]}


TASK = _record(
    id=_UUID,
    title=_TEXT,
    objective=_TEXT,
    domain={"enum": list(ledger_page.DOMAINS)},
    status={"enum": ["active", "paused", "complete", "abandoned"]},
    created_at=_TIME,
    updated_at=_TIME,
    tags={"type": "array", "items": {"type": "string"}},
)
COMMIT = _record(
    id=_UUID,
    task_id=_UUID,
    parent_commit_id=_or_null(_UUID),
    author_type={"enum": list(ledger_page.AUTHORS)},
    author_id=_TEXT,
    session_tool=_TEXT,
    timestamp=_TIME,
    summary=_TEXT,
    requested_next_action=_or_null(_TEXT),
    raw_context_ref=_or_null(_TEXT),
)
ITEM = _record(
    id=_UUID,
    task_id=_UUID,
    introduced_in_commit=_UUID,
    superseded_in_commit=_or_null(_UUID),
    type={"enum": list(ledger_page.TYPES)},
    content=_TEXT,
    rationale=_or_null(_TEXT),
    confidence={"type": "number", "minimum": 0, "maximum": 1},
    provenance=_TEXT,
    status={"enum": list(ledger_page.STATUSES)},
    correction_of=_or_null(_UUID),
    created_at=_TIME,
)
LEDGER = _record(task=TASK, commits={"type": "array", "items": COMMIT}, state_items={"type": "array", "items": ITEM})
CANDIDATE = _record(
    client_id=_TEXT,
    type={"enum": list(ledger_page.TYPES)},
    content=_TEXT,
    rationale=_or_null(_TEXT),
    provenance=_TEXT,
    confidence={"type": "number", "minimum": 0.5, "maximum": 1},
)
CANDIDATES = _record(
    task_id=_UUID,
    created_at=_TIME,
    session_tool=_TEXT,
    session_summary=_TEXT,
    requested_next_action=_or_null(_TEXT),
    items={"type": "array"},
)


@dataclass
class Faults:
    """What is wrong with a ledger. Each fault starts with its dotted path. Warnings alone leave it valid."""

    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def commit_row(commit: Commit) -> Json:
    """A commit without the fields that akw adds."""
    return {key: getattr(commit, key) for key in COMMIT["properties"]}


def item_row(item: Item) -> Json:
    """An item without the fields that akw adds."""
    return {key: getattr(item, key) for key in ITEM["properties"]}


def parse(text: str, name: str) -> Any:
    """Read strict JSON. `name` is what an error calls the file."""
    try:
        value = json_files.loads_strictly(text)
        json.dumps(value, ensure_ascii=False).encode()  # This fails on half a surrogate pair, which no page can hold.
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{clean(name)} is not valid JSON: {error}.", hint="Correct the file.") from None
    return value


def shape_faults(shape: Json, value: object, at: str = "") -> list[str]:
    """The ways in which a value breaks one of the shapes above. Each starts with its dotted path, below `at`."""
    import jsonschema  # It is slow to load, and most commands check no file.

    formats = jsonschema.FormatChecker([])
    formats.checks("time")(_is_time)
    faults = []
    for error in jsonschema.Draft202012Validator(shape, format_checker=formats).iter_errors(value):
        path = ".".join(filter(None, [at, *map(str, error.absolute_path)])) or "the file"
        if error.validator not in ("pattern", "format"):
            problem = shorten(error.message, 200)
        elif "format" in error.schema:
            problem = "is not a time such as 2026-05-20T16:30:00Z"
        else:
            problem = "is not a UUID"
        faults.append(f"{path}: {clean(problem)}")
    return list(dict.fromkeys(faults))


def ledger_faults(ledger: Any) -> Faults:
    """Check the content of a `task.ledger.json`. If its shape is wrong, nothing else is checked."""
    faults = Faults(errors=shape_faults(LEDGER, ledger))
    if not faults.errors:
        _check_records(ledger, faults)
        _check_chains(ledger, faults)
    return faults


def require_no_faults(name: str, faults: list[str]) -> None:
    """Refuse a file that has faults, and list the first of them."""
    if faults:
        listed = "".join(f"\n  {fault}" for fault in faults[:_MAX_FAULTS_LISTED])
        raise Invalid(f"{clean(name)} is not valid, so nothing was changed:{listed}", hint="Correct the file.")


def _is_time(value: object) -> bool:
    """The check for the format `time`. A value that is not text passes, since the check of its type reports it."""
    return not isinstance(value, str) or bool(clock.normalise(value.upper()))


def _check_records(ledger: Json, faults: Faults) -> None:
    """Check each commit and item: its id, what it refers to, and its status."""
    ids = {name: Counter(record["id"] for record in ledger[name]) for name in ("commits", "state_items")}
    for name, uses in ids.items():
        for index, record in enumerate(ledger[name]):
            path = f"{name}.{index}"
            if uses[record["id"]] > 1:
                faults.errors.append(f"{path}.id: is used twice")
            if record["task_id"] != ledger["task"]["id"]:
                faults.errors.append(f"{path}.task_id: is not the task's id")
            for key, target in _REFERENCES.items():
                if record.get(key) and record[key] not in ids[target]:
                    faults.errors.append(f"{path}.{key}: names nothing in {target}")
            is_deprecated = record.get("status") == ledger_page.DEPRECATED
            is_superseded = bool(record.get("superseded_in_commit"))
            if is_deprecated and not is_superseded:
                faults.errors.append(f"{path}.superseded_in_commit: is null, though the item is deprecated")
            elif is_superseded and not is_deprecated:
                faults.warnings.append(f"{path}.status: is {record['status']}, though the item is superseded")


def _check_chains(ledger: Json, faults: Faults) -> None:
    """Check that neither commits nor corrections go round in a cycle, and that the commits have one root."""
    for name, key in (("commits", "parent_commit_id"), ("state_items", "correction_of")):
        earlier = {record["id"]: [record[key]] if record[key] else [] for record in ledger[name]}
        if ring := graph.cycle(earlier):
            faults.errors.append(f"{name}: {key} makes a cycle through {ring[0]}")
    roots = [commit for commit in ledger["commits"] if not commit["parent_commit_id"]]
    if len(roots) > 1:
        faults.errors.append(f"commits: {len(roots)} have no parent, and only the first may")
