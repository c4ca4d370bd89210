"""Reading YAML mappings field by field, so that each fault has its line and all are found in one pass."""

import re
from collections.abc import Collection

import yaml

from akw.base.text import clean, closest
from akw.markdown import yaml_limits
from akw.runbook.model import Runbook

_TAG = "tag:yaml.org,2002:"


def compose(text: str) -> yaml.Node | None:
    yaml_limits.check_limits(text)
    try:
        node: yaml.Node | None = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise yaml_limits.malformed(error) from None
    return node


def nearest(word: str, known: Collection[str], otherwise: str) -> str:
    close = closest(word, known)
    return f"Did you mean `{close}`?" if close else otherwise


class Record:
    """A mapping with known keys. A field that is wrong is reported, and read as if it were absent."""

    def __init__(self, book: Runbook, node: yaml.Node, what: str, keys: Collection[str]) -> None:
        self._book, self.what, self.line = book, what, node.start_mark.line + 1
        self.nodes: dict[str, yaml.Node] = {}
        self.lines = {"": self.line}
        self.is_mapping = isinstance(node, yaml.MappingNode)
        if not self.is_mapping:
            book.fault(self.line, f"{what} must be a mapping.", f"Give it keys such as {', '.join(list(keys)[:3])}.")
            return
        self._take(node)
        for key in self.nodes:
            if key not in keys and not key.startswith("x-"):
                listed = f"Its keys are {', '.join(keys)}."
                book.fault(self.lines[key], f"{what} has the unknown key `{key[:60]}`.", nearest(key, keys, listed))

    def __contains__(self, key: str) -> bool:
        return key in self.nodes and self.nodes[key].tag != f"{_TAG}null"

    def fault(self, key: str, message: str, suggestion: str) -> None:
        self._book.fault(self.lines.get(key, self.line), f"{self.what} {message}.", suggestion)

    def require(self, *keys: str) -> None:
        for key in keys:
            if self.is_mapping and key not in self:
                self.fault(
                    key,
                    f"has no `{key}`",
                    "Add `depends_on: []` if it waits for nothing." if key == "depends_on" else "Add it.",
                )

    def text(self, key: str, *, may_be_blank: bool = True) -> str:
        if key not in self:
            return ""
        if not isinstance(node := self.nodes[key], yaml.ScalarNode):
            self.fault(key, f"needs text for `{key}`", "Put it in quotes if it starts with `{` or `[`, or holds `: `.")
        elif not may_be_blank and not node.value.strip():
            self.fault(key, f"has an empty `{key}`", "Fill it in, or remove it.")
        else:
            return clean(node.value)
        return ""

    def flag(self, key: str, default: bool) -> bool:
        if key in self and self.nodes[key].tag == f"{_TAG}bool":
            return str(self.nodes[key].value).lower() in ("true", "yes", "on")
        if key in self:
            self.fault(key, f"needs true or false for `{key}`", "Write it without quotes.")
        return default

    def count(self, key: str, default: int) -> int:
        if key in self and re.fullmatch(r"[1-9]\d{0,8}", str(self.nodes[key].value)):
            return int(self.nodes[key].value)
        if key in self:
            self.fault(key, f"needs a whole number of at least 1 for `{key}`", f"Its default is {default}.")
        return default

    def texts(self, key: str) -> list[str]:
        items = self.items(key)
        if not all(isinstance(item, yaml.ScalarNode) for item in items):
            self.fault(key, f"needs a list of text for `{key}`", "Put an item in quotes if it holds `: `.")
        return [clean(item.value) for item in items if isinstance(item, yaml.ScalarNode)]

    def items(self, key: str) -> list[yaml.Node]:
        if key in self and isinstance(self.nodes[key], yaml.SequenceNode):
            return list(self.nodes[key].value)
        if key in self:
            self.fault(key, f"needs a list for `{key}`", "Write `[a, b]`, or start each item with `- `.")
        return []

    def records(self, key: str, what: str, keys: Collection[str]) -> list["Record"]:
        return [each for item in self.items(key) if (each := Record(self._book, item, what, keys)).is_mapping]

    def record(self, key: str, keys: Collection[str]) -> "Record | None":
        if key not in self:
            return None
        found = Record(self._book, self.nodes[key], f"The `{key}` of {self.what[0].lower()}{self.what[1:]}", keys)
        return found if found.is_mapping else None

    def _take(self, node: yaml.Node, *, is_merged: bool = False) -> None:
        merges = [value for key, value in node.value if key.tag == f"{_TAG}merge"]
        for key, value in (pair for pair in node.value if pair[0].tag != f"{_TAG}merge"):
            name, line = clean(key.value) if isinstance(key.value, str) else "?", key.start_mark.line + 1
            if name not in self.nodes:
                self.nodes[name], self.lines[name] = value, line
            elif not is_merged:
                self._book.fault(line, f"{self.what} has `{name}` twice.", "Keep one.")
        for merged in merges:
            for each in merged.value if isinstance(merged, yaml.SequenceNode) else [merged]:
                if isinstance(each, yaml.MappingNode):
                    self._take(each, is_merged=True)
                else:
                    self._book.fault(self.line, f"{self.what} merges something that is no mapping.", "Check its `<<`.")
