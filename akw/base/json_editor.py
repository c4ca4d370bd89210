"""Changing the values in a JSON text by the smallest edits, so that its comments and its layout stay."""

import difflib
import json
import re
from dataclasses import dataclass
from typing import Any

from akw.base import json_comments

_SPACE = " \t\r\n"


@dataclass(frozen=True)
class _Item:
    """Where a list's element or an object's member is in the text."""

    key: str | None
    start: int
    value_start: int
    end: int
    comma: int | None
    """The place of the comma that follows it."""


class Editor:
    """A valid JSON text, which may have comments and trailing commas. `indent` and `newline` are for what is added."""

    def __init__(self, text: str, indent: str = "  ", newline: str = "\n") -> None:
        self._indent = indent
        self._newline = newline
        self._set_text(text)

    def put(self, values: dict[str, Any]) -> None:
        """Make the text hold these values. The comments in a value that goes are left in its place."""
        if not self._bare.strip():
            self._set_text(f"{self.text}{self._newline}{{}}{self._newline}")
        self._update(self._skip_space(0), values)

    def comments_under(self, key: str) -> list[str]:
        """The comments inside the value of one of the outermost object's keys."""
        items, _ = self._items(self._skip_space(0))
        value = "".join(self.text[item.value_start : item.end] for item in items if item.key == key)
        return json_comments.comments_in(value)

    def _update(self, start: int, new: Any) -> None:
        old, end = self._value_at(start)
        if old == new:
            return
        if isinstance(old, dict) and isinstance(new, dict):
            self._update_object(start, list(old), new)
        elif isinstance(old, list) and isinstance(new, list):
            self._update_list(start, old, new)
        else:
            indent = self._indent_at(start)
            self._splice(start, end, self._comment_lines(start, end) + self._written(None, new, indent))

    def _update_object(self, start: int, old_keys: list[str], new: dict[str, Any]) -> None:
        items, _ = self._items(start)
        # From the end, so that an edit does not move the items that are still to come.
        for item in reversed(items):
            if item.key in new:
                self._update(item.value_start, new[item.key])
        for key in new:
            if key not in old_keys:
                self._append(start, key, new[key])
        for place, key in reversed(list(enumerate(old_keys))):
            if key not in new:
                self._remove(start, place)

    def _update_list(self, start: int, old: list[Any], new: list[Any]) -> None:
        old_texts, new_texts = ([json.dumps(value, sort_keys=True) for value in each] for each in (old, new))
        differences = difflib.SequenceMatcher(None, old_texts, new_texts, autojunk=False).get_opcodes()
        for action, first, last, new_first, new_last in reversed(differences):
            if action == "equal":
                continue
            for place, value in enumerate(new[new_first:new_last], first):
                items, _ = self._items(start)
                if place < last:
                    self._update(items[place].value_start, value)
                elif place < len(items):
                    self._insert_before(items[place], value)
                else:
                    self._append(start, None, value)
            for place in reversed(range(first + new_last - new_first, last)):
                self._remove(start, place)

    def _insert_before(self, item: _Item, value: Any) -> None:
        indent = self._indent_at(item.start)
        self._splice(item.start, item.start, f"{self._written(None, value, indent)},{self._newline}{indent}")

    def _append(self, start: int, key: str | None, value: Any) -> None:
        """Add a last item, after any comments. It gets a line of its own if the closing bracket has one."""
        items, close = self._items(start)
        spot = len(self.text[:close].rstrip(_SPACE))
        rest_of_line = re.split(r"[\r\n]", self.text[spot:close])
        outer_indent = self._indent_at(start)
        indent = outer_indent + self._indent
        if items and "\n" in self.text[start : items[0].start]:
            indent = self._indent_at(items[0].start)
        added = self._newline + indent + self._written(key, value, indent)
        if len(rest_of_line) > 1:
            spot += len(rest_of_line[0])
        elif spot == start + 1:
            added += self._newline + outer_indent
        else:
            added = " " + self._written(key, value, self._indent_at(spot))
        has_trailing_comma = bool(items) and items[-1].comma is not None
        self._splice(spot, spot, f"{added}," if has_trailing_comma else added)
        if items and not has_trailing_comma:
            self._splice(items[-1].end, items[-1].end, ",")

    def _remove(self, start: int, place: int) -> None:
        items, _ = self._items(start)
        item = items[place]
        if item.comma is not None:
            self._splice(item.comma, item.comma + 1, "")
        self._cut(item)
        if item.comma is None and place and (comma := items[place - 1].comma):
            self._splice(comma, comma + 1, "")
        _, close = self._items(start)
        if not self.text[start + 1 : close].strip(_SPACE):
            self._splice(start + 1, close, "")

    def _cut(self, item: _Item) -> None:
        """Take out an item's text but for its comments, and its lines if nothing else is on them."""
        kept = self._comment_lines(item.start, item.end)
        before = self.text[: item.start].rstrip(" \t")
        after = self.text[item.end :].lstrip(" \t")
        next_start = len(self.text) - len(after)
        ends_its_line = after.startswith(("\r", "\n"))
        if kept and ends_its_line:
            self._splice(item.start, next_start, kept.rpartition(self._newline)[0])
        elif ends_its_line:
            self._splice(len(before.removesuffix("\n").removesuffix("\r")), next_start, "")
        elif kept or before.endswith(("\r", "\n")):
            self._splice(item.start, next_start, kept)
        else:
            self._splice(len(before), item.end, "")

    def _items(self, start: int) -> tuple[list[_Item], int]:
        """The items of the object or list that starts here, and the place of its closing bracket."""
        items = []
        at = self._skip_space(start + 1)
        while self._bare[at] not in "]}":
            key, value_start = None, at
            if self._bare[start] == "{":
                key, key_end = self._value_at(at)
                value_start = self._skip_space(self._bare.index(":", key_end) + 1)
            _, end = self._value_at(value_start)
            following = self._skip_space(end)
            comma = following if self._bare[following] == "," else None
            items.append(_Item(key, at, value_start, end, comma))
            at = following if comma is None else self._skip_space(comma + 1)
        return items, at

    def _value_at(self, start: int) -> tuple[Any, int]:
        return json.JSONDecoder().raw_decode(self._strict, start)

    def _skip_space(self, at: int) -> int:
        return len(self._bare) - len(self._bare[at:].lstrip(_SPACE))

    def _indent_at(self, at: int) -> str:
        line = self.text[:at].rpartition("\n")[2]
        return line.removesuffix(line.lstrip(" \t"))

    def _comment_lines(self, start: int, end: int) -> str:
        line_break = self._newline + self._indent_at(start)
        return "".join(comment + line_break for comment in json_comments.comments_in(self.text[start:end]))

    def _written(self, key: str | None, value: Any, indent: str) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", self._newline + indent)
        return text if key is None else f"{json.dumps(key, ensure_ascii=False)}: {text}"

    def _splice(self, start: int, end: int, new: str) -> None:
        self._set_text(self.text[:start] + new + self.text[end:])

    def _set_text(self, text: str) -> None:
        """Keep the text, and two plainer forms of it in which everything is in the same place."""
        self.text = text
        self._bare = json_comments.without_comments(text)
        self._strict = json_comments.without_trailing_commas(self._bare)
