"""The four tools that a model gets. Each result has a cap, and says when it was cut."""

import functools
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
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
_ERROR_CHARS = 1_000
_CUT_NOTE_BYTES = 200
_MAX_DEPTH = 5
_NAMES_PER_FOLDER = 40
_MATCHES_PER_FILE = 8
_MAX_MATCHES = 100
_MAX_MATCHING_FILES = 500

_TEXT = {"type": "string"}
_NUMBER = {"type": "integer"}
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
    """Runs a model's calls. Each tool in `TOOLS` is the method of the same name."""

    def __init__(self, space: Workspace, tree: Tree) -> None:
        self._space = space
        self._tree = tree

    def run(self, call: Call) -> None:
        """Give a call its result. A failure becomes the result, so that the model can try something else."""
        try:
            arguments = _checked_arguments(call)
            tool = getattr(self, call.name)
            call.result = clean(tool(**arguments))
        except AkwError as error:
            call.fail(clean(f"Error: {error.message} {error.hint}".strip())[:_ERROR_CHARS])
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            call.fail(clean(f"Error: {reason}.")[:_ERROR_CHARS])

    def list_dir(self, path: str = ".", max_depth: int = 3) -> str:
        """One line for each folder. Shallow folders come first, so that a cut still leaves the outline."""
        relative = self._tree.relative(path)
        top = f"{relative}/" if relative else ""
        paths = [file for file in self._tree.paths if file.startswith(top)]
        if not paths:
            raise NotFound(f"{path} is no folder with files that you may see.")
        outline = _Outline(self._tree.target, top, paths)
        depth = min(max(max_depth, 1), _MAX_DEPTH)
        return _capped(map(outline.describe, outline.folders(depth)), "List a subfolder.")

    def file_read(self, path: str, start_line: int = 1, end_line: int = 10**9) -> str:
        lines = self._tree.text(path).removesuffix("\n").split("\n")
        first = max(start_line, 1)
        if first > min(end_line, len(lines)):
            raise Invalid(f"{path} has lines 1 to {len(lines)}.")
        numbered = (f"{number}: {_short(line)}" for number, line in enumerate(lines[first - 1 : end_line], first))
        return _capped(numbered, f"The file has {len(lines)} lines. Read on with start_line.")

    def grep_search(self, pattern: str, path: str = ".", max_results: int = 50) -> str:
        @functools.lru_cache(4)
        def lines_of(file: str) -> list[str]:
            return self._tree.text(file).split("\n")

        limit = min(max(max_results, 1), _MAX_MATCHES)
        found: list[str] = []
        matches_in: Counter[str] = Counter()
        for file, number in self._tree.matches(pattern, self._tree.relative(path)):
            matches_in[file] += 1
            if len(found) >= limit or len(matches_in) > _MAX_MATCHING_FILES:
                found.append("[Cut: there are more. Narrow the pattern or the path.]")
                break
            if matches_in[file] <= _MATCHES_PER_FILE:
                if line := _visible_match(lines_of, file, number, pattern):
                    found.append(f"{file}:{number}: {line}")
            elif matches_in[file] == _MATCHES_PER_FILE + 1:
                found.append(f"{file}: [more matches]")
        return _capped(found, "Narrow the search.") or "No matches."

    def update_blackboard(self, section: str, content: str, replace: bool = False) -> str:
        earlier_remarks = len(self._space.remarks)
        written = board.write(self._space, section, content, replace=replace)
        name = board.section_named(section)
        remarks = self._space.remarks[earlier_remarks:]
        del self._space.remarks[earlier_remarks:]  # The model gets these, since it is the one that can act on them.
        return " ".join([f"Saved. {name} has room for {written.room_in(name)} more tokens.", *remarks])


class _Outline:
    """The folders at and below `top`, from the paths of their files. A folder ends in a slash, and the target is ""."""

    def __init__(self, target: str, top: str, paths: list[str]) -> None:
        self._target = target
        self._top = top
        self._names: dict[str, list[str]] = {}
        for path in paths:
            folder, slash, name = path.rpartition("/")
            self._names.setdefault(folder + slash, []).append(name)

        self._files_below: Counter[str] = Counter()
        for folder, names in self._names.items():
            while folder != top:
                self._files_below[folder] += len(names)
                folder = _parent(folder)

        self._subfolders: dict[str, list[str]] = {}
        for folder in sorted(self._files_below):
            self._subfolders.setdefault(_parent(folder), []).append(folder)

    def folders(self, depth: int) -> list[str]:
        """The folders of the first `depth` levels, shallowest first."""
        too_deep = self._top.count("/") + depth
        shown = [folder for folder in (self._top, *self._files_below) if folder.count("/") < too_deep]
        return sorted(shown, key=lambda folder: (folder.count("/"), folder))

    def describe(self, folder: str) -> str:
        """A folder on one line: its subfolders with their numbers of files, and its files with their sizes."""
        subfolders = self._subfolders.get(folder, [])
        names = self._names.get(folder, [])
        items = []
        for subfolder in subfolders[:_NAMES_PER_FOLDER]:
            items.append(f"{subfolder.removeprefix(folder)} ({self._files_below[subfolder]} files)")
        for name in names[:_NAMES_PER_FOLDER]:
            items.append(f"{name} ({self._size(folder + name)})")
        if left_out := len(subfolders) + len(names) - len(items):
            items.append(f"and {left_out} more")
        return f"{folder or './'}: {', '.join(items)}"

    def _size(self, path: str) -> str:
        full = os.path.join(self._target, path)
        size = os.lstat(full).st_size if os.path.lexists(full) else 0
        return f"{size} B" if size < 1000 else f"{size // 1000} kB"


def _parent(folder: str) -> str:
    parent, slash, _ = folder.removesuffix("/").rpartition("/")
    return parent + slash


def _visible_match(lines_of: Callable[[str], list[str]], file: str, number: int, pattern: str) -> str:
    """A matching line as the model may see it, or "" if it may not."""
    try:
        line = _short(lines_of(file)[number - 1].strip())
        # A match inside a secret would let it be guessed a character at a time.
        if "[REDACTED" in line and not re.search(pattern, line, re.IGNORECASE):
            return ""
    except (AkwError, IndexError, re.error):
        return ""
    return line


def _checked_arguments(call: Call) -> dict[str, Any]:
    """A call's arguments, without those that are null. Raises `Invalid` unless they fit one of the tools."""
    schemas = {tool.name: tool.schema for tool in TOOLS}
    if not isinstance(call.name, str) or call.name not in schemas:
        raise Invalid(f"There is no tool {call.name}.", hint=f"The tools are {', '.join(schemas)}.")
    if not isinstance(call.arguments, dict):
        raise Invalid("The arguments are not a JSON object.")
    schema = schemas[call.name]
    type_names = {name: parameter["type"] for name, parameter in schema["properties"].items()}
    given = {name: value for name, value in call.arguments.items() if value is not None}
    for name in (*schema["required"], *given):
        if name not in type_names or type(given.get(name)) is not _TYPES[type_names[name]]:
            listed = ", ".join(f"{parameter} ({type_name})" for parameter, type_name in type_names.items())
            raise Invalid(f"The argument {name} is missing, unknown or of the wrong type.", hint=f"It takes {listed}.")
    return given


def _short(line: str) -> str:
    return line if len(line) <= _LINE_CHARS else f"{line[:_LINE_CHARS]}…"


def _capped(lines: Iterable[str], advice: str) -> str:
    """As many of the lines as fit in a result. If some do not, a last line says so and gives the advice."""
    room = Budget(RESULT_BYTES - _CUT_NOTE_BYTES)
    kept = []
    for line in map(clean, lines):
        if not room.take(line):
            kept.append(f"[Cut here. {advice}]")
            break
        kept.append(line)
    return "\n".join(kept)
