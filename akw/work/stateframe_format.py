"""Stateframe's `task.ledger.json` and `candidates.json`: their shapes, and the rules beyond those."""

import json
from collections import Counter
from typing import Any

from akw.base import clock, graph, json_files
from akw.base.errors import Invalid
from akw.base.text import clean, shorten
from akw.work import ledger_page

Json = dict[str, Any]

_TEXT = {"type": "string", "minLength": 1}
_UUID = {"type": "string", "pattern": r"^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\Z"}
_TIME = {
    "type": "string",
    "pattern": r"^\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?([Zz]|[+-]\d\d:\d\d)\Z",
    "format": "time",
}


def _record(**properties: object) -> Json:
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
    **{key: ITEM["properties"][key] for key in ("type", "content", "rationale", "provenance")},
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


def only(shape: Json, value: object) -> Json:
    """A commit or an item without the fields that akw adds."""
    return {key: getattr(value, key) for key in shape["properties"]}


def parse(text: str, name: str) -> Any:
    try:
        value = json_files.loads_strictly(text)
        json.dumps(value, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise Invalid(f"{clean(name)} is not valid JSON: {error}.", hint="Correct the file.") from None
    return value


def shape_faults(shape: Json, value: object, at: str = "") -> list[str]:
    """Each starts with its dotted path."""
    import jsonschema

    formats = jsonschema.FormatChecker([])
    formats.checks("time")(lambda text: not isinstance(text, str) or bool(clock.normalise(text.upper())))
    faults = {}
    for error in jsonschema.Draft202012Validator(shape, format_checker=formats).iter_errors(value):
        path = ".".join(filter(None, [at, *map(str, error.absolute_path)])) or "the file"
        is_form = error.validator in ("pattern", "format")
        said = (
            f"is not a {'time such as 2026-05-20T16:30:00Z' if 'format' in error.schema else 'UUID'}"
            if is_form
            else shorten(error.message, 200)
        )
        faults[f"{path}: {clean(said)}"] = True
    return list(faults)


def faults(ledger: Any) -> tuple[list[str], list[str]]:
    """Errors and warnings. If the shape is wrong, nothing else is checked."""
    if errors := shape_faults(LEDGER, ledger):
        return errors, []
    warnings = []
    ids = {name: Counter(each["id"] for each in ledger[name]) for name in ("commits", "state_items")}
    targets = dict.fromkeys(("parent_commit_id", "introduced_in_commit", "superseded_in_commit"), "commits")
    for name, known in ids.items():
        for at, each in enumerate(ledger[name]):
            if known[each["id"]] > 1:
                errors.append(f"{name}.{at}.id: is used twice")
            if each["task_id"] != ledger["task"]["id"]:
                errors.append(f"{name}.{at}.task_id: is not the task's id")
            for key, target in (targets | {"correction_of": "state_items"}).items():
                if each.get(key) and each[key] not in ids[target]:
                    errors.append(f"{name}.{at}.{key}: names nothing in {target}")
            if each.get("status") == ledger_page.DEPRECATED and not each["superseded_in_commit"]:
                errors.append(f"{name}.{at}.superseded_in_commit: is null, though the item is deprecated")
            elif each.get("superseded_in_commit") and each["status"] != ledger_page.DEPRECATED:
                warnings.append(f"{name}.{at}.status: is {each['status']}, though the item is superseded")
    for name, key in (("commits", "parent_commit_id"), ("state_items", "correction_of")):
        if ring := graph.cycle({each["id"]: [each[key]] if each[key] else [] for each in ledger[name]}):
            errors.append(f"{name}: {key} makes a cycle through {ring[0]}")
    if (roots := sum(not each["parent_commit_id"] for each in ledger["commits"])) > 1:
        errors.append(f"commits: {roots} have no parent, and only the first may")
    return errors, warnings


def refuse(name: str, faults: list[str]) -> None:
    if faults:
        listed = "".join(f"\n  {fault}" for fault in faults[:20])
        raise Invalid(f"{clean(name)} is not valid, so nothing was changed:{listed}", hint="Correct the file.")
