"""Reading YAML mappings field by field, so that each fault has its line and all are found in one pass."""

import re
from collections.abc import Collection

import yaml

from akw.base.text import clean, closest
from akw.markdown import yaml_limits
from akw.runbook.model import Runbook

_NULL = "tag:yaml.org,2002:null"
_BOOL = "tag:yaml.org,2002:bool"
_MERGE = "tag:yaml.org,2002:merge"


def compose(text: str) -> yaml.Node | None:
    """Parse YAML into nodes, which know their lines. Raises `Malformed`, or `Invalid` if it is past a limit."""
    yaml_limits.check_limits(text)
    try:
        node: yaml.Node | None = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except yaml.YAMLError as error:
        raise yaml_limits.malformed(error) from None
    return node


def did_you_mean(word: str, known: Collection[str], otherwise: str) -> str:
    """A suggestion of the known word that this one is close to, or `otherwise` if there is none."""
    close = closest(word, known)
    return f"Did you mean `{close}`?" if close else otherwise


class Record:
    """A mapping with known keys. A field that is wrong is reported, and read as if it were absent.

    `what` starts each fault's sentence, as in "A parameter". Keys that start with `x-` are the author's own.
    """

    def __init__(self, book: Runbook, node: yaml.Node, what: str, keys: Collection[str]) -> None:
        self._book = book
        self.what = what
        self.line = _line_of(node)
        self.nodes: dict[str, yaml.Node] = {}
        self.lines = {"": self.line}
        self.is_mapping = isinstance(node, yaml.MappingNode)
        if not self.is_mapping:
            book.fault(self.line, f"{what} must be a mapping.", f"Give it keys such as {', '.join(list(keys)[:3])}.")
            return
        self._add_fields(node)
        for key in self.nodes:
            if key not in keys and not key.startswith("x-"):
                suggestion = did_you_mean(key, keys, f"Its keys are {', '.join(keys)}.")
                self.fault(key, f"has the unknown key `{key[:60]}`", suggestion)

    def __contains__(self, key: str) -> bool:
        """Whether the key is there, with a value other than null."""
        return key in self.nodes and self.nodes[key].tag != _NULL

    def fault(self, key: str, message: str, suggestion: str) -> None:
        """Report a fault at a key's line. `message` is what follows the record's name in the sentence."""
        self._book.fault(self.lines.get(key, self.line), f"{self.what} {message}.", suggestion)

    def require(self, *keys: str) -> None:
        for key in keys:
            if self.is_mapping and key not in self:
                suggestion = "Add `depends_on: []` if it waits for nothing." if key == "depends_on" else "Add it."
                self.fault(key, f"has no `{key}`", suggestion)

    def text(self, key: str, *, may_be_blank: bool = True) -> str:
        if key not in self:
            return ""
        node = self.nodes[key]
        if not isinstance(node, yaml.ScalarNode):
            self.fault(key, f"needs text for `{key}`", "Put it in quotes if it starts with `{` or `[`, or holds `: `.")
            return ""
        if not may_be_blank and not node.value.strip():
            self.fault(key, f"has an empty `{key}`", "Fill it in, or remove it.")
            return ""
        return clean(node.value)

    def flag(self, key: str, default: bool) -> bool:
        if key not in self:
            return default
        node = self.nodes[key]
        if node.tag != _BOOL:
            self.fault(key, f"needs true or false for `{key}`", "Write it without quotes.")
            return default
        return str(node.value).lower() in ("true", "yes", "on")

    def count(self, key: str, default: int) -> int:
        """A field that is a whole number of at least 1."""
        if key not in self:
            return default
        value = str(self.nodes[key].value)
        if not re.fullmatch(r"[1-9]\d{0,8}", value):
            self.fault(key, f"needs a whole number of at least 1 for `{key}`", f"Its default is {default}.")
            return default
        return int(value)

    def items(self, key: str) -> list[yaml.Node]:
        """The nodes of a field that is a list."""
        if key not in self:
            return []
        node = self.nodes[key]
        if not isinstance(node, yaml.SequenceNode):
            self.fault(key, f"needs a list for `{key}`", "Write `[a, b]`, or start each item with `- `.")
            return []
        return list(node.value)

    def texts(self, key: str) -> list[str]:
        items = self.items(key)
        scalars = [item for item in items if isinstance(item, yaml.ScalarNode)]
        if len(scalars) < len(items):
            self.fault(key, f"needs a list of text for `{key}`", "Put an item in quotes if it holds `: `.")
        return [clean(item.value) for item in scalars]

    def records(self, key: str, what: str, keys: Collection[str]) -> list["Record"]:
        """A field that is a list of mappings with these keys."""
        records = [Record(self._book, item, what, keys) for item in self.items(key)]
        return [record for record in records if record.is_mapping]

    def record(self, key: str, keys: Collection[str]) -> "Record | None":
        """A field that is a mapping with these keys."""
        if key not in self:
            return None
        owner = self.what[0].lower() + self.what[1:]
        record = Record(self._book, self.nodes[key], f"The `{key}` of {owner}", keys)
        return record if record.is_mapping else None

    def _add_fields(self, mapping: yaml.Node, *, is_merged: bool = False) -> None:
        """Note a mapping's fields, then those that it merges with `<<`. The first value of a key wins."""
        merged: list[yaml.Node] = []
        for key, value in mapping.value:
            if key.tag == _MERGE:
                merged += value.value if isinstance(value, yaml.SequenceNode) else [value]
                continue
            name = clean(key.value) if isinstance(key.value, str) else "?"
            if name not in self.nodes:
                self.nodes[name] = value
                self.lines[name] = _line_of(key)
            elif not is_merged:
                self._book.fault(_line_of(key), f"{self.what} has `{name}` twice.", "Keep one.")
        for node in merged:
            if isinstance(node, yaml.MappingNode):
                self._add_fields(node, is_merged=True)
            else:
                self._book.fault(self.line, f"{self.what} merges something that is no mapping.", "Check its `<<`.")


def _line_of(node: yaml.Node) -> int:
    line: int = node.start_mark.line + 1
    return line
