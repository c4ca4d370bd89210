"""Whether all that one schema allows, another accepts, as far as required properties, types and enums can tell."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_MAX_DEPTH, _MAX_CHOICES, _MAX_STEPS = 12, 64, 20_000
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}

Located = tuple[Any, Any]
"""A schema, and the resolver for its references."""


@dataclass
class _Shape:
    """One way to satisfy a schema. None means that anything is allowed."""

    types: set[str] | None = None
    values: list[Any] | None = None
    required: set[str] = field(default_factory=set)
    properties: dict[str, list[Located]] = field(default_factory=dict)
    items: list[Located] = field(default_factory=list)
    is_closed: bool = False

    def __and__(self, other: "_Shape") -> "_Shape":
        types = self.types if other.types is None else other.types
        if self.types is not None and other.types is not None:
            types = _common(self.types, other.types)
        values = other.values
        if self.values is not None:
            values = [value for value in self.values if other.values is None or value in other.values]
        return _Shape(
            types,
            values,
            self.required | other.required,
            {
                key: self.properties.get(key, []) + other.properties.get(key, [])
                for key in self.properties | other.properties
            },
            self.items + other.items,
            self.is_closed or other.is_closed,
        )


def gaps(produced: Located, wanted: Located) -> list[str]:
    """What the consumer needs and the producer does not promise, each with its JSON path."""
    return list(dict.fromkeys(_Comparison().gaps([produced], [wanted], "$", 0)))


class _Comparison:
    def __init__(self) -> None:
        self._steps = itertools.count()
        self._open: set[tuple[int, ...]] = set()

    def gaps(self, produced: list[Located], wanted: list[Located], path: str, depth: int) -> list[str]:
        pair = (*(id(schema) for schema, _ in produced), 0, *(id(schema) for schema, _ in wanted))
        if depth > _MAX_DEPTH or pair in self._open or next(self._steps) > _MAX_STEPS:
            return []
        self._open.add(pair)
        accepted, found = self._shapes(wanted, 0), []
        for shape in self._shapes(produced, 0):
            tries = (list(self._between(shape, each, path, depth)) for each in accepted)
            fewest = min(list(tries) or [[f"{path} is not allowed"]], key=len)
            found += fewest
        self._open.remove(pair)
        return found

    def _between(self, ours: _Shape, theirs: _Shape, path: str, depth: int) -> Iterator[str]:
        types = ours.types if ours.values is None else {_TYPES.get(type(value), "null") for value in ours.values}
        if theirs.types is not None and (types is None or _common(types, theirs.types) != types):
            yield (
                f"{path} must be {' or '.join(sorted(theirs.types))}, "
                f"and may be {' or '.join(sorted(types or ['anything']))}"
            )
            return
        if theirs.values is not None and (ours.values is None or any(x not in theirs.values for x in ours.values)):
            extra = "anything" if ours.values is None else next(repr(x) for x in ours.values if x not in theirs.values)
            yield f"{path} must be one of the enum {theirs.values!r}, and may be {extra}"
        if types is None or "object" in types:
            yield from (
                f"{path}.{key} is required, and may be missing" for key in sorted(theirs.required - ours.required)
            )
            for key, wanted in theirs.properties.items():
                if key in ours.properties or key in ours.required:
                    yield from self.gaps(ours.properties.get(key, []), wanted, f"{path}.{key}", depth + 1)
            unwanted = sorted({*ours.properties, *ours.required} - theirs.properties.keys()) if theirs.is_closed else []
            yield from (f"{path}.{key} is not allowed, and may be there" for key in unwanted)
        if theirs.items and (types is None or "array" in types):
            yield from self.gaps(ours.items, theirs.items, f"{path}[*]", depth + 1)

    def _shapes(self, every: list[Located], depth: int) -> list[_Shape]:
        """The ways to satisfy all these schemas at once."""
        shapes = [_Shape()]
        for schema, resolver in every:
            if schema is False:
                return []
            if schema is True or depth > _MAX_DEPTH or next(self._steps) > _MAX_STEPS:
                continue
            factors = [
                [_own(schema, resolver)],
                self._shapes([(each, resolver) for each in schema.get("allOf", [])], depth + 1),
            ]
            if "$ref" in schema:
                target = resolver.lookup(schema["$ref"])
                factors.append(self._shapes([(target.contents, target.resolver)], depth + 1))
            for key in ("anyOf", "oneOf"):
                if key in schema:
                    factors.append([x for each in schema[key] for x in self._shapes([(each, resolver)], depth + 1)])
            for factor in factors:
                shapes = [a & b for a, b in itertools.islice(itertools.product(shapes, factor), _MAX_CHOICES)]
        return shapes


def _own(schema: dict[str, Any], resolver: Any) -> _Shape:
    types = schema.get("type")
    return _Shape(
        None if types is None else {types} if isinstance(types, str) else set(types),
        [schema["const"]] if "const" in schema else schema.get("enum"),
        set(schema["required"]) if isinstance(schema.get("required"), list) else set(),
        {key: [(value, resolver)] for key, value in schema.get("properties", {}).items()},
        [(schema["items"], resolver)] if isinstance(schema.get("items"), dict) and "prefixItems" not in schema else [],
        schema.get("additionalProperties") is False and "patternProperties" not in schema,
    )


def _common(a: set[str], b: set[str]) -> set[str]:
    """An integer is also a number."""
    return a & b | {"integer"} & (a if "number" in b else set()) | {"integer"} & (b if "number" in a else set())
