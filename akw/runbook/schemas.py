"""A runbook's JSON Schemas. A `$ref` resolves within its folder, and never over the network."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote, urldefrag, urljoin

import jsonschema
import referencing
import referencing.exceptions
import referencing.jsonschema

from akw.base.text import clean, shorten
from akw.runbook.files import decode_source, include_file, normal_path, shown_path
from akw.runbook.model import Runbook
from akw.runbook.schema_compat import Located

_DEFAULT_VALIDATOR = jsonschema.Draft202012Validator
_ABSOLUTE_URL = re.compile(r"[a-z][\w+.-]*:|//")


class Schemas:
    """The schemas of one runbook, each known by its path in the runbook's folder."""

    def __init__(self, book: Runbook) -> None:
        self._book = book
        self._is_sound: dict[str, bool] = {}
        self._contents: dict[str, Any] = {}
        self._registry: referencing.Registry[Any] = referencing.Registry()

    def load(self, name: str) -> bool:
        """Load a schema and all that it refers to, and say whether they are sound. Each fault is reported once."""
        if name not in self._is_sound:
            self._is_sound[name] = True  # For now, since schemas may refer to one another.
            try:
                self._is_sound[name] = (
                    name in self._book.files
                    and self._parse(name)
                    and self._load_referenced_files(name)
                    and self._check_references(name)
                )
            except RecursionError:
                self._fault(name, "", "nests too deeply", "Flatten it.")
                self._is_sound[name] = False
        return self._is_sound[name]

    def located(self, name: str) -> Located:
        """A loaded schema, with the resolver for its references."""
        resolved = self._registry.resolver().lookup(_uri(name))
        return Located(resolved.contents, resolved.resolver)

    def violations(self, name: str, data: object) -> list[str]:
        """The ways in which data breaks a loaded schema. Each starts with its JSON path."""
        validator_class = _validator_for(self._contents[name])
        validator = validator_class({"$ref": _uri(name)}, registry=self._registry)
        try:
            errors = [jsonschema.exceptions.best_match([error]) for error in validator.iter_errors(data)]
        except RecursionError:
            return ["$: it nests too deeply, or the schema refers to itself without end"]
        return sorted(f"{error.json_path}: {shorten(clean(error.message), 200)}" for error in errors)

    def _parse(self, name: str) -> bool:
        """Parse a schema and register it. Returns False, with a fault, if it is not a valid one."""
        file = shown_path(self._book, name)
        text = decode_source(self._book, self._book.files[name], "schema", file=file)
        if text is None:
            return False
        try:
            contents = json.loads(text)
            if not isinstance(contents, dict | bool):
                self._fault(name, "", "is not an object", 'Start from {"type": "object"}.')
                return False
            _validator_for(contents).check_schema(contents)
        except ValueError as error:
            # Only a syntax error has `msg` and `lineno`. A number that is too long, for one, has neither.
            message = f"The schema is not valid JSON: {getattr(error, 'msg', error)}."
            line = getattr(error, "lineno", 1)
            self._book.fault(line, message, "Check its commas and quotes.", file=file)
            return False
        except jsonschema.SchemaError as error:
            keys = [part for part in error.absolute_path if isinstance(part, str)]
            problem = f"is not valid at {error.json_path}: {shorten(error.message, 160)}"
            self._fault(name, keys[-1] if keys else "", problem, "Correct it.")
            return False
        self._contents[name] = contents
        resource = referencing.Resource.from_contents(contents, referencing.jsonschema.DRAFT202012)
        self._registry = self._registry.with_resource(_uri(name), resource).crawl()
        return True

    def _load_referenced_files(self, name: str) -> bool:
        """Load the files that a schema refers to, and say whether all are sound.

        A relative reference means the file beside it, also where `$id` gives the schema a web address.
        """
        schema = self.located(name).schema
        own_id = schema.get("$id", "") if isinstance(schema, dict) else ""
        is_sound = True
        for reference, _ in self._references(name):
            target = urldefrag(reference).url
            if not target or _ABSOLUTE_URL.match(target) or urljoin(own_id, target) in self._registry:
                continue
            other = normal_path(os.path.join(os.path.dirname(name), unquote(target)))
            line = self._line_of(name, reference)
            include_file(self._book, other, line, "schema", named_in=shown_path(self._book, name))
            if not self.load(other):
                is_sound = False
            elif own_id:
                self._registry = self._registry.with_resource(urljoin(own_id, target), self._registry[_uri(other)])
        return is_sound

    def _check_references(self, name: str) -> bool:
        """Report each `$ref` of a schema that does not resolve, and say whether all do."""
        is_sound = True
        for reference, resolver in self._references(name):
            try:
                resolver.lookup(reference)
            except (referencing.exceptions.Unresolvable, ValueError, TypeError):
                advice = "Point it to a part of this file or to a file beside it. Nothing is fetched from the network."
                self._fault(name, reference, f"has the $ref {reference[:200]}, which does not resolve", advice)
                is_sound = False
        return is_sound

    def _references(self, name: str) -> list[tuple[str, Any]]:
        return list(_references_in(self._registry[_uri(name)], self.located(name).resolver))

    def _fault(self, name: str, near: str, problem: str, suggestion: str) -> None:
        line = self._line_of(name, near)
        self._book.fault(line, f"The schema {clean(problem)}.", suggestion, file=shown_path(self._book, name))

    def _line_of(self, name: str, string: str) -> int:
        """The first line of a schema's file that holds this JSON string, or else 1."""
        data = self._book.files[name]
        offset = max(data.find(json.dumps(string).encode()), 0)
        return data.count(b"\n", 0, offset) + 1


def _uri(name: str) -> str:
    """The address under which a schema is registered. No file is read from it."""
    return f"file:///runbook/{quote(name)}"


def _validator_for(contents: Any) -> Any:
    """The validator class for the draft that a schema names in `$schema`, or else the default."""
    if isinstance(contents, dict) and isinstance(contents.get("$schema"), str):
        return jsonschema.validators.validator_for(contents, default=_DEFAULT_VALIDATOR)
    return _DEFAULT_VALIDATOR


def _references_in(resource: Any, resolver: Any) -> Iterator[tuple[str, Any]]:
    """Each `$ref` in a schema and its parts, with the resolver that holds where it stands."""
    resolver = resolver.in_subresource(resource)
    reference = resource.contents.get("$ref") if isinstance(resource.contents, dict) else None
    if isinstance(reference, str):
        yield reference, resolver
    for part in resource.subresources():
        yield from _references_in(part, resolver)
