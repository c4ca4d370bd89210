"""The list of what has been released, and the rules by which today's surface breaks it."""

import os

from support import FIXTURES

PATH = FIXTURES / "released-surface.txt"


def load():
    return set(PATH.read_text(encoding="utf-8").splitlines())


def add(items):
    """Put items in the list. All that it holds already stays."""
    beside = PATH.with_suffix(f".{os.getpid()}")
    beside.write_text("".join(f"{item}\n" for item in sorted(load() | items)), encoding="utf-8", newline="\n")
    beside.replace(PATH)


def owner(item):
    return item.partition(": ")[0]


def breaks(kind, today):
    """What a user of a release would trip over.

    A `requires` item counts the other way round: it may go, but a released owner may not gain one.
    """
    listed = {item for item in load() if item.startswith(f"{kind} ")}
    owners = set(map(owner, listed))
    gone = [item for item in listed - today if not _is_requirement(item)]
    demanded = [item for item in today - listed if _is_requirement(item) and owner(item) in owners]
    return sorted([f"Gone: {item}" for item in gone] + [f"Newly required: {item}" for item in demanded])


def _is_requirement(item):
    return item.partition(": ")[2].startswith("requires ")


def key_paths(value, path=""):
    """Every key in a JSON value, written as jq would: `.hits[].path`."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from key_paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        elements = f"{path or '.'}[]"
        if not path:
            yield elements
        for inner in value:
            yield from key_paths(inner, elements)
