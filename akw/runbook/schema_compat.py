"""Checking that one schema accepts all that another allows, as far as required properties, types and enums tell."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# Past these limits, the rest of a schema is not compared.
_MAX_DEPTH = 12
_MAX_CHOICES = 64
_MAX_STEPS = 20_000

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


class Located(NamedTuple):
    """A schema, and the resolver for its references."""

    schema: Any
    resolver: Any


@dataclass
class _Shape:
    """One way to satisfy a schema. For `types` and `values`, None means that anything is allowed."""

    types: set[str] | None = None
    values: list[Any] | None = None
    required: set[str] = field(default_factory=set)
    properties: dict[str, list[Located]] = field(default_factory=dict)
    items: list[Located] = field(default_factory=list)
    is_closed: bool = False
    """Whether an object may have only the listed properties."""

    @property
    def possible_types(self) -> set[str] | None:
        """The types that a value can have. A list of values says more than `types` does."""
        if self.values is None:
            return self.types
        return {_JSON_TYPES.get(type(value), "null") for value in self.values}

    def __and__(self, other: "_Shape") -> "_Shape":
        """The shape of what satisfies both."""
        keys = self.properties | other.properties
        return _Shape(
            types=_common_types(self.types, other.types),
            values=_common_values(self.values, other.values),
            required=self.required | other.required,
            properties={key: self.properties.get(key, []) + other.properties.get(key, []) for key in keys},
            items=self.items + other.items,
            is_closed=self.is_closed or other.is_closed,
        )


def gaps(produced: Located, wanted: Located) -> list[str]:
    """What the consumer needs and the producer does not promise, each with its JSON path."""
    return list(dict.fromkeys(_Comparison().gaps([produced], [wanted], "$", 0)))


class _Comparison:
    """One comparison of two schemas. It counts its steps, so that it ends however they refer to one another."""

    def __init__(self) -> None:
        self._steps = itertools.count()
        self._under_way: set[tuple[tuple[int, ...], ...]] = set()

    def gaps(self, produced: list[Located], wanted: list[Located], path: str, depth: int) -> list[str]:
        """The gaps at one path, where a value meets all of `produced` and must meet all of `wanted`."""
        pair = (_identities(produced), _identities(wanted))
        if pair in self._under_way or self._is_past_limit(depth):
            return []
        self._under_way.add(pair)
        accepted = self._shapes(wanted, 0)
        found = []
        for shape in self._shapes(produced, 0):
            # Each shape need fit only one that is accepted, so the nearest miss is the one to report.
            attempts = [list(self._shape_gaps(shape, each, path, depth)) for each in accepted]
            nearest = min(attempts, key=len, default=[f"{path} is not allowed"])
            found += nearest
        self._under_way.remove(pair)
        return found

    def _is_past_limit(self, depth: int) -> bool:
        """Count a step, and say whether to give up."""
        return depth > _MAX_DEPTH or next(self._steps) > _MAX_STEPS

    def _shape_gaps(self, produced: _Shape, wanted: _Shape, path: str, depth: int) -> Iterator[str]:
        types = produced.possible_types
        if wanted.types is not None and _common_types(types, wanted.types) != types:
            needed = " or ".join(sorted(wanted.types))
            possible = " or ".join(sorted(types)) if types else "anything"
            yield f"{path} must be {needed}, and may be {possible}"
            return
        if stray := _stray_value(produced, wanted):
            yield f"{path} must be one of the enum {wanted.values!r}, and may be {stray}"
        if types is None or "object" in types:
            yield from self._property_gaps(produced, wanted, path, depth)
        if wanted.items and (types is None or "array" in types):
            yield from self.gaps(produced.items, wanted.items, f"{path}[*]", depth + 1)

    def _property_gaps(self, produced: _Shape, wanted: _Shape, path: str, depth: int) -> Iterator[str]:
        for key in sorted(wanted.required - produced.required):
            yield f"{path}.{key} is required, and may be missing"
        mentioned = {*produced.properties, *produced.required}
        for key, schemas in wanted.properties.items():
            if key in mentioned:
                yield from self.gaps(produced.properties.get(key, []), schemas, f"{path}.{key}", depth + 1)
        if wanted.is_closed:
            for key in sorted(mentioned - wanted.properties.keys()):
                yield f"{path}.{key} is not allowed, and may be there"

    def _shapes(self, schemas: list[Located], depth: int) -> list[_Shape]:
        """The ways to satisfy all these schemas at once."""
        shapes = [_Shape()]
        for located in schemas:
            if located.schema is False:
                return []
            if located.schema is True or self._is_past_limit(depth):
                continue
            for choices in self._demands(located, depth):
                pairs = itertools.islice(itertools.product(shapes, choices), _MAX_CHOICES)
                shapes = [shape & choice for shape, choice in pairs]
        return shapes

    def _demands(self, located: Located, depth: int) -> Iterator[list[_Shape]]:
        """Each demand that a schema makes, as the ways to satisfy it."""
        schema, resolver = located
        yield [_own_shape(schema, resolver)]
        yield self._shapes([Located(part, resolver) for part in schema.get("allOf", [])], depth + 1)
        if "$ref" in schema:
            target = resolver.lookup(schema["$ref"])
            yield self._shapes([Located(target.contents, target.resolver)], depth + 1)
        for key in ("anyOf", "oneOf"):
            if key in schema:
                choices = []
                for option in schema[key]:
                    choices += self._shapes([Located(option, resolver)], depth + 1)
                yield choices


def _identities(schemas: list[Located]) -> tuple[int, ...]:
    return tuple(id(located.schema) for located in schemas)


def _own_shape(schema: dict[str, Any], resolver: Any) -> _Shape:
    """The shape that a schema's own keywords give, apart from those that bring in other schemas."""
    shape = _Shape()
    types = schema.get("type")
    if types is not None:
        shape.types = {types} if isinstance(types, str) else set(types)
    shape.values = [schema["const"]] if "const" in schema else schema.get("enum")
    if isinstance(schema.get("required"), list):
        shape.required = set(schema["required"])
    shape.properties = {key: [Located(part, resolver)] for key, part in schema.get("properties", {}).items()}
    if isinstance(schema.get("items"), dict) and "prefixItems" not in schema:
        shape.items = [Located(schema["items"], resolver)]
    shape.is_closed = schema.get("additionalProperties") is False and "patternProperties" not in schema
    return shape


def _stray_value(produced: _Shape, wanted: _Shape) -> str:
    """Words for a value that may be produced and is not in the wanted enum, or "" if there is none."""
    if wanted.values is None:
        return ""
    if produced.values is None:
        return "anything"
    for value in produced.values:
        if value not in wanted.values:
            return repr(value)
    return ""


def _common_types(first: set[str] | None, second: set[str] | None) -> set[str] | None:
    """The types that both allow. An integer is also a number."""
    if first is None:
        return second
    if second is None:
        return first
    common = first & second
    if ("integer" in first and "number" in second) or ("integer" in second and "number" in first):
        common.add("integer")
    return common


def _common_values(first: list[Any] | None, second: list[Any] | None) -> list[Any] | None:
    if first is None:
        return second
    if second is None:
        return first
    return [value for value in first if value in second]
