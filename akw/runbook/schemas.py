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

from akw.base import files
from akw.base.text import clean, shorten
from akw.runbook.files import normal, take
from akw.runbook.model import Runbook

_BASE = "file:///runbook/"
_DEFAULT = jsonschema.Draft202012Validator


class Schemas:
    def __init__(self, book: Runbook) -> None:
        self._book = book
        self._sound: dict[str, bool] = {}
        self._contents: dict[str, Any] = {}
        self._registry: referencing.Registry[Any] = referencing.Registry()

    def load(self, name: str) -> bool:
        """Whether it and all that it refers to are sound. Each fault is reported once."""
        if name not in self._sound:
            self._sound[name] = True
            try:
                self._sound[name] = name in self._book.files and self._parse(name) and self._resolve(name)
            except RecursionError:
                self._sound[name] = self._fault(name, "", "nests too deeply", "Flatten it.")
        return self._sound[name]

    def root(self, name: str) -> Any:
        """Its contents, and the resolver for the references in them."""
        return self._registry.resolver().lookup(_BASE + quote(name))

    def violations(self, name: str, data: object) -> list[str]:
        """Each starts with its JSON path."""
        validator = _validator_for(self._contents[name])({"$ref": _BASE + quote(name)}, registry=self._registry)
        try:
            errors = [jsonschema.exceptions.best_match([error]) for error in validator.iter_errors(data)]
        except RecursionError:
            return ["$: it nests too deeply, or the schema refers to itself without end"]
        return sorted(f"{error.json_path}: {shorten(clean(error.message), 200)}" for error in errors)

    def _parse(self, name: str) -> bool:
        try:
            contents = json.loads(files.decode(self._book.files[name]).text)
            if not isinstance(contents, dict | bool):
                return self._fault(name, "", "is not an object", 'Start from {"type": "object"}.')
            _validator_for(contents).check_schema(contents)
        except ValueError as error:
            message = f"The schema is not valid JSON: {getattr(error, 'msg', error)}."
            self._book.fault(
                getattr(error, "lineno", 1), message, "Check its commas and quotes.", file=self._shown(name)
            )
            return False
        except jsonschema.SchemaError as error:
            key = next((part for part in reversed(error.absolute_path) if isinstance(part, str)), "")
            return self._fault(
                name, key, f"is not valid at {error.json_path}: {shorten(error.message, 160)}", "Correct it."
            )
        self._contents[name] = contents
        resource = referencing.Resource.from_contents(contents, referencing.jsonschema.DRAFT202012)
        self._registry = self._registry.with_resource(_BASE + quote(name), resource).crawl()
        return True

    def _resolve(self, name: str) -> bool:
        """A relative reference means the file beside it, also where `$id` gives the schema a web address."""
        is_sound, root = True, self.root(name)
        own_id = root.contents.get("$id", "") if isinstance(root.contents, dict) else ""
        resource = self._registry[_BASE + quote(name)]
        for reference, _ in list(_references(resource, root.resolver)):
            target = urldefrag(reference).url
            if not target or re.match(r"[a-z][\w+.-]*:|//", target) or urljoin(own_id, target) in self._registry:
                continue
            other = normal(os.path.join(os.path.dirname(name), unquote(target)))
            take(self._book, other, self._line(name, reference), "schema", file=self._shown(name))
            if not self.load(other):
                is_sound = False
            elif own_id:
                self._registry = self._registry.with_resource(
                    urljoin(own_id, target), self._registry[_BASE + quote(other)]
                )
        for reference, resolver in _references(resource, self.root(name).resolver) if is_sound else ():
            try:
                resolver.lookup(reference)
            except (referencing.exceptions.Unresolvable, ValueError, TypeError):
                advice = "Point it to a part of this file or to a file beside it. Nothing is fetched from the network."
                is_sound = self._fault(
                    name, reference, f"has the $ref {reference[:200]}, which does not resolve", advice
                )
        return is_sound

    def _fault(self, name: str, near: str, problem: str, suggestion: str) -> bool:
        self._book.fault(self._line(name, near), f"The schema {clean(problem)}.", suggestion, file=self._shown(name))
        return False

    def _line(self, name: str, near: str) -> int:
        data = self._book.files[name]
        return data.count(b"\n", 0, max(data.find(json.dumps(near).encode()), 0)) + 1

    def _shown(self, name: str) -> str:
        return os.path.join(os.path.dirname(self._book.path), name)


def _validator_for(contents: Any) -> Any:
    is_named = isinstance(contents, dict) and isinstance(contents.get("$schema"), str)
    return jsonschema.validators.validator_for(contents, default=_DEFAULT) if is_named else _DEFAULT


def _references(resource: Any, resolver: Any) -> Iterator[tuple[str, Any]]:
    resolver = resolver.in_subresource(resource)
    if isinstance(resource.contents, dict) and isinstance(reference := resource.contents.get("$ref"), str):
        yield reference, resolver
    for part in resource.subresources():
        yield from _references(part, resolver)
