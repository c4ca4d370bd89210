"""Reading JSON strictly, and changing another program's settings without changing how they are laid out."""

from __future__ import annotations

import json
import os
import re
from collections import Counter

from akw.base import files
from akw.base.errors import Invalid

TYPE_CHECKING = False  # A hook reads the settings.
if TYPE_CHECKING:
    from typing import Any


class JsonFile:
    """A file that holds a JSON object. Change its `values`, then `save` it. A missing file is an empty object.

    With `is_lenient`, it may have comments and trailing commas, and it keeps them.
    """

    def __init__(self, path: str, *, is_lenient: bool = False) -> None:
        self.path = path
        self.original = files.read_bytes(path)
        self._decoded = files.decode_whole(self.original or b"", path)
        self.text = self._decoded.text
        self._plain_text = _as_plain_json(self.text) if is_lenient else self.text
        self.values = parse(path, self._plain_text)

    @property
    def is_changed(self) -> bool:
        return self.values != parse(self.path, self._plain_text)

    def save(self, *, by_edits: bool = False) -> None:
        """Write the values with the file's own indent, line ends and encoding.

        With `by_edits`, or if the file has comments, only the text of the values that changed is touched.
        """
        indented = re.search(r'[\r\n]([ \t]+)"', self._plain_text)
        indent = indented[1] if indented else "  "
        keeps_text = self._plain_text != self.text or (by_edits and bool(self.text.strip()))
        written = self._edited(indent) if keeps_text else self._written_anew(indent)
        os.makedirs(os.path.dirname(os.path.realpath(self.path)), exist_ok=True)
        files.write_atomic(self.path, self._decoded.encode(written))

    def _edited(self, indent: str) -> str:
        from akw.base.json_editor import Editor  # Too slow to load in a hook.

        editor = Editor(self.text, indent, self._decoded.newline)
        editor.put(self.values)
        return editor.text

    def _written_anew(self, indent: str) -> str:
        written = json.dumps(self.values, indent=indent, ensure_ascii=False)
        if re.search("[\ud800-\udfff]", written):  # Half of a surrogate pair can only be saved as an escape.
            written = json.dumps(self.values, indent=indent)
        was_empty = not self.text.strip("{} ")
        if was_empty or self.text.endswith(("\n", "\r")):
            written += "\n"
        return written.replace("\n", self._decoded.newline)

    def section(self, key: str, kind: type, within: dict[str, Any] | None = None) -> Any:
        """The object or list under `key`, added if it is missing."""
        parent = self.values if within is None else within
        value = parent.setdefault(key, kind())
        if not isinstance(value, kind):
            wanted = "an object" if kind is dict else "a list"
            raise _refusal(self.path, f"has a {key!r} that is not {wanted}")
        return value


def parse(path: str, text: str) -> dict[str, Any]:
    """The object in a file's text. Raises `Invalid`, naming `path`, if the text holds anything else."""
    try:
        values = loads_strictly(text) if text.strip() else {}
    except ValueError as error:
        raise _refusal(path, f"is not valid JSON ({error})") from None
    if not isinstance(values, dict):
        raise _refusal(path, "does not hold a JSON object")
    return values


def read_note(path: str) -> dict[str, Any]:
    """Read a small file of akw's own that it can do without. One that is missing or damaged is empty."""
    try:
        values = json.loads(files.read_bytes(path) or b"{}")
    except (ValueError, RecursionError, IsADirectoryError):
        return {}
    return values if isinstance(values, dict) else {}


def read_leniently(path: str) -> dict[str, Any]:
    """Read another program's settings, which may have comments. A file that cannot be read is empty."""
    try:
        values = json.loads(_as_plain_json(files.read_text(path)))
    except (OSError, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}


def as_plain_data(value: object) -> object:
    """An object's fields as a dict, for `json.dumps(default=…)`."""
    import dataclasses  # Too slow to load in a hook.

    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return vars(value)


def loads_strictly(text: str) -> Any:
    """Parse JSON. Raises ValueError, also for a key that is there twice, NaN, and nesting too deep to read."""
    try:
        return json.loads(text, object_pairs_hook=_unique, parse_constant=_no_number)
    except RecursionError:
        raise ValueError("it nests too deeply") from None


def _as_plain_json(text: str) -> str:
    from akw.base import json_comments  # Few hooks need it.

    return json_comments.as_plain_json(text)


def _refusal(path: str, fault: str) -> Invalid:
    return Invalid(f"{path} {fault}, so it was left alone.", hint="Correct the file, then run the command again.")


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        repeated, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ValueError(f"the key {repeated!r} is there twice")
    return values


def _no_number(word: str) -> None:
    raise ValueError(f"{word} is no number")
