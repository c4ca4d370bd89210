"""Whether a tool call matches a rule's triggers. This runs on every tool call, so each part is worked out on demand."""

from __future__ import annotations

import os

from akw.hosts.tool_use import ToolUse
from akw.rules.triggers import Triggers


class Subject:
    """A tool call, as rules see it. `project_folder` is any folder of the project that it is made in."""

    def __init__(self, use: ToolUse, project_folder: str) -> None:
        self._use = use
        self._project_folder = project_folder

    def matches(self, triggers: Triggers, *, is_global: bool = True) -> bool:
        """Whether each kind of trigger matches. Only a global rule reaches the files outside the project."""
        from fnmatch import fnmatchcase

        if triggers.commands and not any(self._use.command.startswith(each) for each in triggers.commands):
            return False
        if not (triggers.paths or triggers.texts):
            return bool(triggers.commands)
        for path, text in self._use.writes.items():
            is_the_place = not triggers.paths or any(fnmatchcase(self._relative(path), glob) for glob in triggers.paths)
            if is_the_place and (not triggers.texts or any(each in text for each in triggers.texts)):
                return True
        return False

    def files(self) -> list[str]:
        """The project's files that the call reads or writes, by their paths from its root, with `/`."""
        return list(map(self._relative, [*self._use.reads, *self._use.writes]))

    def _relative(self, path: str) -> str:
        from akw.base.checkout import Checkout

        return os.path.relpath(os.path.join(self._use.folder, path), Checkout(self._project_folder).top)
