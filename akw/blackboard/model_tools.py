"""The four tools that a model gets. Each result has a cap, and says when it was cut."""

import functools
import os
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from akw.base.errors import AkwError, Invalid, NotFound
from akw.base.text import Budget, clean
from akw.blackboard import board
from akw.blackboard.visible_files import Tree
from akw.providers.messages import Call, Tool
from akw.workspace import Workspace

RESULT_BYTES = 12_000
WRITE = "update_blackboard"

_LINE_CHARS = 300
_PER_FOLDER, _PER_FILE = 40, 8
_TEXT, _NUMBER = {"type": "string"}, {"type": "integer"}
_TYPES = {"string": str, "integer": int, "boolean": bool}


def _tool(name: str, description: str, required: list[str], **properties: object) -> Tool:
    return Tool(name, description, {"type": "object", "properties": properties, "required": required})


TOOLS = [
    _tool(
        "list_dir",
        "List a folder's files with their sizes. max_depth is 3 unless given, and 5 at most.",
        [],
        path=_TEXT,
        max_depth=_NUMBER,
    ),
    _tool(
        "file_read",
        "Read a file's numbered lines. Lines count from 1.",
        ["path"],
        path=_TEXT,
        start_line=_NUMBER,
        end_line=_NUMBER,
    ),
    _tool(
        "grep_search",
        "Find lines that match a regular expression, in any case.",
        ["pattern"],
        pattern=_TEXT,
        path=_TEXT,
        max_results=_NUMBER,
    ),
    _tool(
        WRITE,
        "Add findings to a section, citing file paths. With replace, they take the place of what is there.",
        ["section", "content"],
        section={"type": "string", "enum": list(board.SECTIONS)},
        content=_TEXT,
        replace={"type": "boolean"},
    ),
]


class Tools:
    def __init__(self, space: Workspace, tree: Tree) -> None:
        self._space, self._tree = space, tree

    def run(self, call: Call) -> None:
        """A failure becomes the call's result, so that the model can try something else."""
        try:
            arguments = _arguments(call)
            call.result = clean(getattr(self, call.name)(**arguments))
        except AkwError as error:
            call.result, call.failed = clean(f"Error: {error.message} {error.hint}".strip())[:1000], True
        except (OSError, ValueError) as error:
            call.result, call.failed = clean(f"Error: {getattr(error, 'strerror', None) or error}.")[:1000], True

    def list_dir(self, path: str = ".", max_depth: int = 3) -> str:
        """Shallow folders come first, so that a cut still leaves the outline."""
        prefix = f"{self._tree.relative(path)}/".lstrip("/")
        by_folder: dict[str, list[str]] = {}
        for folder, _, name in (each.rpartition("/") for each in self._tree.paths if each.startswith(prefix)):
            by_folder.setdefault(f"{folder}/".lstrip("/"), []).append(name)
        if not by_folder:
            raise NotFound(f"{path} is no folder with files that you may see.")
        below = Counter[str]()
        for folder, names in by_folder.items():
            for end in (match.end() for match in re.finditer("/", folder) if match.end() > len(prefix)):
                below[folder[:end]] += len(names)
        children: dict[str, list[str]] = {}
        for folder in sorted(below):
            children.setdefault(folder[: folder.rfind("/", 0, -1) + 1], []).append(folder)

        def described(folder: str) -> str:
            inner = [f"{each[len(folder) :]} ({below[each]} files)" for each in children.get(folder, [])[:_PER_FOLDER]]
            own = [f"{name} ({self._size(folder + name)})" for name in by_folder.get(folder, [])[:_PER_FOLDER]]
            more = len(children.get(folder, [])) + len(by_folder.get(folder, [])) - len(inner) - len(own)
            return f"{folder or './'}: {', '.join([*inner, *own])}" + (f", and {more} more" if more else "")

        shown = [each for each in (prefix, *below) if each.count("/") - prefix.count("/") < min(max(max_depth, 1), 5)]
        return _capped(map(described, sorted(shown, key=lambda each: (each.count("/"), each))), "List a subfolder.")

    def file_read(self, path: str, start_line: int = 1, end_line: int = 10**9) -> str:
        lines = self._tree.text(path).removesuffix("\n").split("\n")
        if not 1 <= (first := max(start_line, 1)) <= min(end_line, len(lines)):
            raise Invalid(f"{path} has lines 1 to {len(lines)}.")
        numbered = (f"{number}: {_short(line)}" for number, line in enumerate(lines[first - 1 : end_line], first))
        return _capped(numbered, f"The file has {len(lines)} lines. Read on with start_line.")

    def grep_search(self, pattern: str, path: str = ".", max_results: int = 50) -> str:
        lines_of = functools.lru_cache(4)(lambda each: self._tree.text(each).split("\n"))
        found, per_file = list[str](), Counter[str]()
        for each, number in self._tree.matches(pattern, self._tree.relative(path)):
            per_file[each] += 1
            if len(found) >= min(max(max_results, 1), 100) or len(per_file) > 500:
                return _capped([*found, "[Cut: there are more. Narrow the pattern or the path.]"], "Narrow the search.")
            try:
                line = _short(lines_of(each)[number - 1].strip()) if per_file[each] <= _PER_FILE else ""
                # A match inside a secret would let it be guessed a character at a time.
                is_hidden = not line or ("[REDACTED" in line and not re.search(pattern, line, re.IGNORECASE))
            except (AkwError, IndexError, re.error):
                continue
            if not is_hidden:
                found.append(f"{each}:{number}: {line}")
            if per_file[each] == _PER_FILE + 1:
                found.append(f"{each}: [more matches]")
        return _capped(found, "Narrow the search.") or "No matches."

    def update_blackboard(self, section: str, content: str, replace: bool = False) -> str:
        written, name = board.write(self._space, section, content, replace=replace), board.section_named(section)
        remarks, self._space.remarks[:] = list(self._space.remarks), []
        return " ".join([f"Saved. {name} has room for {written.room_in(name)} more tokens.", *remarks])

    def _size(self, path: str) -> str:
        size = os.lstat(full).st_size if os.path.lexists(full := os.path.join(self._tree.target, path)) else 0
        return f"{size} B" if size < 1000 else f"{size // 1000} kB"


def _arguments(call: Call) -> dict[str, Any]:
    if not (tool := next((tool for tool in TOOLS if tool.name == call.name), None)):
        raise Invalid(f"There is no tool {call.name}.", hint=f"The tools are {', '.join(tool.name for tool in TOOLS)}.")
    if not isinstance(call.arguments, dict):
        raise Invalid("The arguments are not a JSON object.")
    known, given = tool.schema["properties"], {key: value for key, value in call.arguments.items() if value is not None}
    for key in (*tool.schema["required"], *given):
        if key not in known or type(given.get(key)) is not _TYPES[known[key]["type"]]:
            listed = ", ".join(f"{name} ({each['type']})" for name, each in known.items())
            raise Invalid(f"The argument {key} is missing, unknown or of the wrong type.", hint=f"It takes {listed}.")
    return given


def _short(line: str) -> str:
    return line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…"


def _capped(lines: Iterable[str], advice: str) -> str:
    room, kept = Budget(RESULT_BYTES - 200), list[str]()
    for line in lines:
        if not room.take(line := clean(line)):
            return "\n".join([*kept, f"[Cut here. {advice}]"])
        kept.append(line)
    return "\n".join(kept)
