"""Checks a JSON file against a JSON Schema: python3 validate_schema.py DATA SCHEMA

It exits 0 if the data is valid, 1 if it is not, and 2 if it cannot tell. It needs no package, and knows the keywords of
drafts 4 to 2020-12, except for those in UNSUPPORTED. It never uses the network.
"""

from __future__ import annotations

import functools
import json
import operator
import os
import re
import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import Any
from urllib.parse import unquote

UNSUPPORTED = ("unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef")
TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}
SIZES = {"string": "Length", "array": "Items", "object": "Properties"}
BOUNDS = {
    "minimum": operator.ge,
    "maximum": operator.le,
    "exclusiveMinimum": operator.gt,
    "exclusiveMaximum": operator.lt,
}


@functools.lru_cache(None)
def load(path: str) -> Any:
    with open(path, encoding="utf-8-sig") as file:
        return json.load(file)


def faults(value: Any, schema: Any, file: str, at: str = "$") -> Iterator[str]:
    if isinstance(schema, bool):
        if not schema:
            yield f"{at}: is not allowed"
        return
    if any(key in schema for key in UNSUPPORTED):
        raise LookupError(f"{file} needs a full validator, such as check-jsonschema, for one of {UNSUPPORTED}")
    if "$ref" in schema:
        target, home = resolve(schema["$ref"], file)
        yield from faults(value, target, home, at)
        if "/draft-0" in load(file).get("$schema", ""):  # These drafts ignore what stands beside a reference.
            return
    yield from (f"{at}: {fault}" for fault in own_faults(value, schema))
    yield from combined_faults(value, schema, file, at)
    if isinstance(value, dict):
        yield from object_faults(value, schema, file, at)
    elif isinstance(value, list):
        yield from array_faults(value, schema, file, at)


def holds(value: Any, schema: Any, file: str) -> bool:
    return not any(faults(value, schema, file))


def own_faults(value: Any, schema: dict[str, Any]) -> Iterator[str]:
    kind = "integer" if isinstance(value, float) and value.is_integer() else TYPES.get(type(value), "null")
    types = [schema["type"]] if isinstance(schema.get("type"), str) else schema.get("type", [kind])
    if kind not in types and not (kind == "integer" and "number" in types):
        yield f"is {kind}, not {' or '.join(types)}"
    for allowed in ([schema["const"]] if "const" in schema else None, schema.get("enum")):
        if allowed is not None and canonical(value) not in map(canonical, allowed):
            yield f"is not one of {allowed}"
    if kind in SIZES and not schema.get(f"min{SIZES[kind]}", 0) <= len(value) <= schema.get(
        f"max{SIZES[kind]}", len(value)
    ):
        yield f"has a size of {len(value)}, which is out of bounds"
    if kind == "string" and not re.search(schema.get("pattern", ""), value):
        yield f"does not match {schema['pattern']}"
    if kind in ("integer", "number"):
        for key, test in BOUNDS.items():
            bound = schema.get(key)
            bound = schema.get(key[9:].lower()) if bound is True else None if bound is False else bound
            if bound is not None and not test(value, bound):
                yield f"breaks its {key} of {bound}"
        if "multipleOf" in schema and Fraction(str(value)) % Fraction(str(schema["multipleOf"])):
            yield f"is no multiple of {schema['multipleOf']}"


def combined_faults(value: Any, schema: dict[str, Any], file: str, at: str) -> Iterator[str]:
    for part in schema.get("allOf", []):
        yield from faults(value, part, file, at)
    for key in ("anyOf", "oneOf"):
        met = sum(holds(value, part, file) for part in schema.get(key, [True]))
        if not met or (key == "oneOf" and met > 1):
            yield f"{at}: meets {met} of the schemas in {key}"
    if "not" in schema and holds(value, schema["not"], file):
        yield f"{at}: meets a schema that it must not"
    if "if" in schema:
        yield from faults(value, schema.get("then" if holds(value, schema["if"], file) else "else", True), file, at)


def object_faults(value: dict[str, Any], schema: dict[str, Any], file: str, at: str) -> Iterator[str]:
    required = list(schema.get("required", []))
    is_old = "/draft-0" in load(file).get("$schema", "")
    for keyword in ["dependencies"] if is_old else ["dependentRequired", "dependentSchemas"]:
        for needed in (needed for key, needed in schema.get(keyword, {}).items() if key in value):
            required += needed if isinstance(needed, list) else []
            yield from () if isinstance(needed, list) else faults(value, needed, file, at)
    yield from (f"{at}: {key!r} is required" for key in required if key not in value)
    for key, item in value.items():
        parts = [part for pattern, part in schema.get("patternProperties", {}).items() if re.search(pattern, key)]
        if key in schema.get("properties", {}):
            parts.append(schema["properties"][key])
        for part in parts or [schema.get("additionalProperties", True)]:
            yield from faults(item, part, file, f"{at}.{key}")
        yield from faults(key, schema.get("propertyNames", True), file, f"{at}.{key}")


def array_faults(value: list[Any], schema: dict[str, Any], file: str, at: str) -> Iterator[str]:
    first, rest = schema.get("prefixItems", []), schema.get("items", True)
    if isinstance(rest, list):
        first, rest = rest, schema.get("additionalItems", True)
    for number, item in enumerate(value):
        yield from faults(item, first[number] if number < len(first) else rest, file, f"{at}[{number}]")
    if schema.get("uniqueItems") and len(set(map(canonical, value))) < len(value):
        yield f"{at}: has an item twice"
    if "contains" in schema:
        met = sum(holds(item, schema["contains"], file) for item in value)
        if not schema.get("minContains", 1) <= met <= schema.get("maxContains", met):
            yield f"{at}: has {met} items that meet `contains`"


def canonical(value: Any) -> object:
    """Equal for equal JSON: 1 is 1.0, and is not true."""
    if isinstance(value, dict):
        return frozenset((key, canonical(item)) for key, item in value.items())
    return ("array", *map(canonical, value)) if isinstance(value, list) else (isinstance(value, bool), value)


def resolve(reference: str, file: str) -> tuple[Any, str]:
    name, _, fragment = map(unquote, reference.partition("#"))
    if name and name != load(file).get("$id"):
        file = os.path.normpath(os.path.join(os.path.dirname(file), name))
    target = load(file)
    if fragment and not fragment.startswith("/"):
        parts = [*target.get("$defs", {}).values(), *target.get("definitions", {}).values()]
        return {each.get("$anchor") or each.get("$id", "")[1:]: each for each in parts}[fragment], file
    for part in fragment.split("/")[1:]:
        target = target[int(part) if isinstance(target, list) else part.replace("~1", "/").replace("~0", "~")]
    return target, file


def main(arguments: list[str]) -> int:
    if len(arguments) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    try:
        found = list(faults(load(arguments[0]), load(arguments[1]), arguments[1]))
    except (OSError, ValueError, LookupError, RecursionError, re.error) as error:
        print(f"Cannot tell: {error!r}", file=sys.stderr)
        return 2
    print("\n".join(found) or "valid")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
