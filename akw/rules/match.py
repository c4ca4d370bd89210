"""Whether a tool call matches a rule's triggers.

This runs on every tool call. So each part is loaded and worked out only when a rule needs it, and then once.
"""

from __future__ import annotations

import os

from akw.hosts.tool_use import ToolUse, patch_writes
from akw.rules.triggers import Triggers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from akw.rules.command_pattern import Commands
    from akw.rules.places import Places
    from akw.shell.file_use import FileUse
    from akw.shell.line import Command

_SIGNS_OF_WRITING = (">", "tee", "sed", "cp ", "mv ", "apply_patch", "applypatch")
_SIGNS_OF_READING = ("cat", "head", "tail", "sed", "nl ", "bat ")
_WITHOUT_A_FILE = (">&1", ">&2", ">/dev/null", "> /dev/null", "| head -", "| tail -")


class Subject:
    """A tool call, as rules see it. `project_folder` is any folder of the project that it is made in."""

    def __init__(self, use: ToolUse, project_folder: str) -> None:
        self._use = use
        self._project_folder = project_folder
        self._bare_line = _without_quotes(use.command)
        self._split: list[Command] | None = None
        self._commands: Commands | None = None
        self._file_use: FileUse | None = None
        self._written: dict[str, list[str]] | None = None
        self._places: Places | None = None
        self._names_by_path: dict[str, list[str]] = {}
        if "$'" in use.command:  # Such quotes may spell a word in codes.
            self._bare_line += " " + " ".join(word for command in self._split_line() for word in command.words)

    def matches(self, triggers: Triggers, *, is_global: bool = True) -> bool:
        """Whether each kind of trigger matches. Only a global rule's text reaches the files outside the project."""
        if triggers.commands and not (self._bare_line and any(map(self._runs, triggers.commands))):
            return False
        if not (triggers.paths or triggers.texts):
            return bool(triggers.commands)
        for path, texts in self._writes().items():
            if triggers.texts and not _holds(texts, triggers.texts):
                continue
            if self._is_among(path, triggers.paths) if triggers.paths else (is_global or self._names(path)):
                return True
        return False

    def files(self) -> list[str]:
        """The project's files that the call reads or writes, by their paths from its root, with `/`."""
        paths = [*map(self._located, self._use.reads), *self._writes()]
        if self._may_use_files(_SIGNS_OF_READING):
            paths += self._shell_files().reads
        return list(dict.fromkeys(name for path in paths for name in self._names(path)))

    def text_for(self, part: str) -> str:
        """The text in which to look for the clues of a part, as `clues.py` names them. It is "" if there is none."""
        if part == "command":
            return self._bare_line
        if part == "text":
            return "\n".join(text for texts in self._writes().values() for text in texts)
        if not self._writes():
            return ""
        from akw.rules.places import spellings

        return "\n".join(spelling for path in self._writes() for spelling in spellings(path)).lower()

    def _runs(self, pattern: str) -> bool:
        from akw.rules import clues

        if clues.of_command(pattern) not in self._bare_line:
            return False
        if self._commands is None:
            from akw.rules.command_pattern import Commands

            self._commands = Commands(self._split_line())
        return self._commands.match(pattern)

    def _is_among(self, path: str, patterns: list[str]) -> bool:
        from akw.rules import path_pattern

        for name in self._names(path):
            for pattern in patterns:
                if path_pattern.matches(pattern, name):
                    return True
        return False

    def _writes(self) -> dict[str, list[str]]:
        """The texts that are about to be written, by the path of their file."""
        if self._written is None:
            self._written = {}
            if self._may_use_files(_SIGNS_OF_WRITING):
                self._written.update(self._shell_files().writes)
            for path, text in self._use.writes.items():
                self._written.setdefault(self._located(path), []).append(text)
        return self._written

    def _may_use_files(self, signs: tuple[str, ...]) -> bool:
        line = self._bare_line
        for phrase in _WITHOUT_A_FILE:
            line = line.replace(phrase, " ")
        return any(sign in line for sign in signs)

    def _shell_files(self) -> FileUse:
        if self._file_use is None:
            from akw.shell.file_use import FileUse

            self._file_use = FileUse(self._split_line(), self._located("."), patch_writes)
        return self._file_use

    def _split_line(self) -> list[Command]:
        if self._split is None:
            from akw.shell.line import split_leniently

            self._split = [command for command in split_leniently(self._use.command) if not command.is_quoted]
        return self._split

    def _located(self, path: str) -> str:
        if path.startswith("~/"):
            return os.path.expanduser("~") + path[1:]
        return os.path.join(self._use.folder or self._project_folder, path)

    def _names(self, path: str) -> list[str]:
        if path not in self._names_by_path:
            from akw.rules.places import Places

            self._places = self._places or Places(self._project_folder)
            self._names_by_path[path] = self._places.names(path)
        return self._names_by_path[path]


def _holds(texts: list[str], wanted: list[str]) -> bool:
    for text in texts:
        for each in wanted:
            if each in text:
                return True
    return False


def _without_quotes(line: str) -> str:
    """The line without whatever may stand inside a word and be no part of it."""
    for sign in ("\\\r\n", "\\\n", "\\", '$"', '"', "'"):
        line = line.replace(sign, "")
    return line
